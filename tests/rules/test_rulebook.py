import itertools
import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LinearRegression, LogisticRegression

from whybox import InputError, Rulebook
from whybox.rules.rulebook import learning, search
from whybox.rules.rulebook.bins import MISSING, WIDTH
from whybox.rules.rulebook.boxes import BinnedRows, climb, inside, price_of


@pytest.fixture(autouse=True)
def small_search(monkeypatch):
    monkeypatch.setattr(learning, "_GENERATED_ROWS", 4000)
    monkeypatch.setattr(search, "_SWAPS", 4)


@pytest.fixture(scope="module")
def book(loans, lender):
    return Rulebook(lender).fit(loans)


def test_it_recovers_a_known_rule(book):
    (rule,) = book.rules_
    assert str(rule) == 'if age >= 26 and income > 900 and job != "none" then "grant"'
    assert (book.default_, book.fidelity_, rule.precision) == ("deny", 1, 1)
    assert book.fidelity_lower_ == pytest.approx(0.05 ** (1 / 400))


def test_a_cut_on_whole_numbers_stays_round():
    X = pd.DataFrame({"amount": np.resize([1000, 3000, 7000, 9000], 100)})
    book = Rulebook(lambda X: X["amount"] > 8000).fit(X)
    assert book.rules_[0].premise == "amount > 8000"


def test_it_finds_a_rare_class_and_an_exclusive_or():
    rng = np.random.default_rng(0)
    X, fresh = rng.uniform(-1, 1, (1500, 6)), rng.uniform(-1, 1, (20_000, 6))

    def model(X):
        return np.where((X[:, 2] > 0.8) & (X[:, 3] > 0.7), 2, X[:, 0] * X[:, 1] > 0)

    said, truth = Rulebook(model).fit(X).predict(fresh), model(fresh)
    assert min(np.mean(said[truth == label] == label) for label in range(3)) > 0.9


def test_fidelity_is_measured_on_rows_that_the_list_never_saw():
    """On noise, a list fits the rows that it is built from, and no others."""
    X = pd.DataFrame(np.random.default_rng(0).random((200, 5)))

    def noise(X):
        return (pd.util.hash_pandas_object(X[[0]], index=False) % 2).to_numpy()

    book = Rulebook(noise, 20).fit(X)
    assert book.score(X) > book.fidelity_ + 0.1 and book.fidelity_lower_ < 0.55


def test_the_figures_add_up(loans):
    def model(X):
        return X["age"] * X["income"] > 90_000

    book = Rulebook(model, 3, max_conditions=2).fit(loans)
    table = book.to_frame()
    assert len(book.rules_) == 3 and all(len(rule.conditions) <= 2 for rule in book.rules_)
    assert list(table["share"]) == pytest.approx(np.bincount(book.apply(loans)) / len(loans))
    hits = round(table["precision"] @ table["held_out_rows"])
    assert table["held_out_rows"].sum() == 400 and book.fidelity_ == hits / 400 < 1
    exact = binomtest(hits, 400, alternative="greater").proportion_ci().low
    assert book.fidelity_lower_ == pytest.approx(exact)
    shares = pd.Series(model(loans)).value_counts(normalize=True)
    assert shares @ pd.Series(book.class_fidelity_) == pytest.approx(book.fidelity_, abs=0.002)
    assert book.score(loans) == np.mean(book.predict(loans) == model(loans))


def test_it_names_missing_values_and_places_new_ones(loans):
    X = loans.assign(income=loans["income"].mask(loans.index % 7 == 0))
    book = Rulebook(lambda X: X["income"].isna() | (X["job"] == "pilot")).fit(X)
    assert book.fidelity_ == 1
    rows = X[:3].assign(income=[np.nan, 5.0, 5.0], job=["astronaut", "astronaut", None], age=None)
    assert list(book.predict(rows)) == [True, False, False]


def test_it_speaks_of_dummies_as_one_column_and_may_name_a_derived_one(loans):
    X = pd.get_dummies(loans[["age", "income", "job"]]).assign(ratio=loans["income"] / loans["age"])

    def model(X):
        assert (X.filter(like="job_").sum(axis=1) == 1).all()
        assert np.allclose(X["ratio"], X["income"] / X["age"])
        return (X["ratio"] > 30) & ~X["job_none"]

    book = Rulebook(model, derived={"ratio": lambda f: f["income"] / f["age"]}).fit(X)
    assert {str(name) for rule in book.rules_ for name in rule.features} == {"job", "ratio"}
    assert np.mean(Rulebook.from_json(book.to_json()).predict(X) == model(X)) > 0.99


def test_the_model_gets_only_values_that_its_columns_hold(loans):
    X = loans.assign(plan=np.resize([10, 50, 90], len(loans)))

    def model(rows):
        assert all(rows[name].isin(X[name]).all() for name in X)
        return rows["plan"] == 50

    assert Rulebook(model).fit(X).fidelity_ == 1


def test_wide_data_and_many_categories():
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.random((2000, 60))).assign(shop=pd.Categorical(rng.zipf(1.3, 2000) % 300))
    book = Rulebook(lambda X: (X[57] > 0.5) & (X["shop"] != 2)).fit(X)
    assert book.fidelity_ > 0.99 and set(book.rules_[0].features) <= {57, "shop"}


def test_thresholds_and_regressors(loans):
    X = loans[["age", "income"]]
    regressor = LinearRegression().fit(X, X["income"] / 10)
    book = Rulebook(regressor, threshold=100).fit(X)
    assert set(book.classes_) == {"below 100", "at least 100"} and book.fidelity_ > 0.99
    with pytest.raises(InputError, match="threshold=100"):
        Rulebook(regressor).fit(X)
    model = LogisticRegression().fit(X, np.where(X["age"] + X.index % 30 > 70, "bad", "good"))
    said = Rulebook(model, threshold=0.1, positive="bad").fit(X).predict(X)
    assert np.mean((said == "bad") == (model.predict_proba(X)[:, 0] >= 0.1)) > 0.97


def test_a_constant_model_has_no_rules(loans):
    book = Rulebook(lambda X: np.zeros(len(X), int)).fit(loans)
    assert (book.rules_, book.default_) == ([], 0) and "same decision" in str(book)


def test_a_class_with_no_held_out_row_is_not_scored(loans):
    X = loans[:40]
    book = Rulebook(lambda rows: rows["income"] == X["income"].max()).fit(X)
    assert book.class_fidelity_[True] is book.class_fidelity_lower_[True] is None
    assert "no held-out row" in str(book)


def test_scikit_learns_conventions(loans):
    X = loans[["age", "income"]]
    book = Rulebook(LogisticRegression().fit(X, X["age"] > 40), max_rules=2)
    with pytest.raises(NotFittedError):
        book.predict(X)
    assert str(book).startswith("Rulebook(") and book._repr_html_() is None
    twin = clone(book).fit(X)
    assert book.fit(X) is book and twin.rules_ == book.rules_
    assert pickle.loads(pickle.dumps(book)).rules_ == book.rules_
    assert list(book.predict(X[["income", "age"]])) == list(book.predict(X.to_numpy()))
    assert list(book.feature_names_in_) == ["age", "income"] and book.n_features_in_ == 2


@pytest.mark.parametrize(
    ("options", "rows", "message"),
    [
        ({"max_rules": 0}, 100, "max_rules must be"),
        ({"max_rules": 101}, 100, "the limit is 100"),
        ({"max_conditions": 1.5}, 100, "max_conditions must be"),
        ({}, 19, "at least 20 rows"),
    ],
)
def test_bad_arguments(loans, lender, options, rows, message):
    with pytest.raises(InputError, match=message):
        Rulebook(lender, **options).fit(loans[:rows])


def test_json_gives_the_same_rulebook_without_its_model(book, loans):
    read = Rulebook.from_json(book.to_json())
    assert str(read) == str(book) and list(read.predict(loans)) == list(book.predict(loans))
    with pytest.raises(InputError, match="has no model"):
        read.score(loans)
    stored = json.loads(book.to_json())
    with pytest.raises(InputError, match="must be the default"):
        Rulebook.from_dict(stored | {"rules": stored["rules"][:1]})


def test_users_text_stays_text(loans):
    name = "<script>$x$[bold]"
    X = loans.rename(columns={"age": name})
    book = Rulebook(lambda X: np.where(X[name] > 40, "<b>", "no")).fit(X)
    for html in (book.to_html(), book._repr_html_()):
        assert "<script>" not in html and "&lt;script&gt;" in html and "&lt;b&gt;" in html
    assert name in str(book) and name in book.plot().axes[0].get_yticklabels()[0].get_text()


@given(st.integers(0, 10**6), st.booleans())
def test_a_climb_finds_the_best_single_condition(seed, numeric):
    rng = np.random.default_rng(seed)
    cells = rng.choice([0, 1, 2, 3, 4, MISSING], (60, 1)).astype(np.uint8)
    prices = np.full((1, WIDTH), 1.1 if numeric else 0.2)
    grid = BinnedRows(cells, cells.T.copy(), np.array([5]), np.array([numeric]), prices, 1)
    gains, everything = rng.normal(size=60), np.ones((1, WIDTH), bool)

    def value(box):
        return gains @ inside(grid, box) - price_of(grid, box)

    boxes = [everything]
    for *present, missing in itertools.product([False, True], repeat=6):
        if not numeric or np.count_nonzero(np.diff([0, *present, 0])) <= 2:
            boxes.append(np.array([[*present, *[False] * (MISSING - 5), missing]]))
    found = climb(grid, gains, everything, np.ones(1))
    assert value(found) == pytest.approx(max(map(value, boxes)))


def test_copies_give_the_bound_of_the_rows_that_they_repeat():
    X = pd.DataFrame(np.random.default_rng(0).random((100, 2)))
    book = Rulebook(lambda X: X[0] > 2).fit(pd.concat([X] * 30))
    assert book.fidelity_lower_ == pytest.approx(0.05 ** (1 / 20))
    assert "20 independent ones" in " ".join(str(book).split())
    assert Rulebook.from_json(book.to_json()).fidelity_lower_ == book.fidelity_lower_
    with pytest.raises(InputError, match="X has 10, apart from copies"):
        Rulebook(lambda X: X[0] > 2).fit(pd.concat([X[:10]] * 30))


def test_no_copy_of_a_held_out_row_is_built_from():
    X = pd.DataFrame(np.random.default_rng(0).random((60, 5)))

    def noise(X):
        return (pd.util.hash_pandas_object(X, index=False) % 2).to_numpy()

    assert Rulebook(noise, 20).fit(pd.concat([X] * 30)).fidelity_lower_ < 0.5


def test_ties_in_a_few_discrete_columns_are_independent_rows():
    X = pd.DataFrame(np.random.default_rng(0).random((2000, 3)) < [0.5, 0.2, 0.7])
    book = Rulebook(lambda X: X[0] & ~X[1]).fit(X)
    assert book.fidelity_ == 1 and book.fidelity_lower_ > 0.99


def test_a_file_of_version_2_opens_whole():
    text = (Path(__file__).parent / "rulebook_v2.json").read_text()
    stored = json.loads(text)
    stored["outcome"]["between"] = None
    assert Rulebook.from_json(text).to_dict() == stored
