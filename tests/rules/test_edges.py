"""Tight budgets, odd dtypes and extreme numbers."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import whybox
from whybox.core.errors import Notice

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")
BOTH = pytest.mark.parametrize("kind", [whybox.Lore, whybox.RuleExplainer])


@pytest.mark.parametrize("dtype", ["float64", "Int64", "int32[pyarrow]"])
def test_a_missing_value_among_whole_numbers_is_filled_with_a_whole_number(dtype):
    X = pd.DataFrame({"n": pd.Series([*range(50), None], dtype=dtype)})

    def model(rows):
        assert (rows["n"].dropna().astype(float) % 1 == 0).all()
        return rows["n"].isna()

    (only,) = whybox.RuleExplainer(model, X).explain({"n": None}).counterfactuals
    assert isinstance(only.changes["n"].after, int)


@pytest.mark.parametrize("budget", [50, 100, 200, 400])
def test_a_tight_budget_keeps_the_flip_that_it_found(lender, loans, applicant, budget):
    row = applicant | {"income": 2000.0}
    e = whybox.RuleExplainer(lender, loans, max_queries=budget).explain(row)
    assert e.counterfactuals and e.queries <= budget
    for c in e.counterfactuals:
        assert len(c.changes) == 1 and lender(c.row)[0] == "deny" and c.rule.covers(c.row)[0]


def test_a_budget_that_ends_before_minimality_says_so():
    X = pd.DataFrame(np.random.default_rng(0).random((200, 40)) < 0.9)
    explainer = whybox.RuleExplainer(lambda rows: rows.sum(axis=1) > 30, X, max_queries=200)
    e = explainer.explain(dict.fromkeys(X, False))
    assert not e.counterfactuals and "ran out before it was shown to be minimal" in e.notes[-1]


@pytest.mark.parametrize(("count", "needed"), [(0, 376), (3, 752)])
def test_a_budget_too_small_for_any_certificate_names_one_that_is_enough(
    loans, applicant, count, needed
):
    def explain(budget):
        return whybox.RuleExplainer(
            lambda X: X["owner"], loans, max_queries=budget, n_counterfactuals=count
        ).explain(applicant)

    assert f"at least {needed}." in explain(375).notes[0]
    assert explain(needed).certified


@pytest.mark.parametrize("scale", [1, 1e18])
def test_a_range_beyond_the_data_gets_a_notice_and_is_not_broken(scale):
    X = pd.DataFrame({"x": np.arange(10.0) * scale})
    with pytest.warns(Notice, match="range for 'x' lies outside"):
        explainer = whybox.RuleExplainer(
            lambda rows: rows["x"] > 5 * scale, X, ranges={"x": (20 * scale, None)}
        )
    assert explainer.explain({"x": 0}).counterfactuals == ()


def test_a_row_far_from_the_data_gets_the_nearest_change(lender, loans, applicant):
    explainer = whybox.RuleExplainer(lender, loans, immutable=["age", "job"], margin=0)
    (only,) = explainer.explain(applicant | {"income": 1e30}).counterfactuals
    assert 890 < only.changes["income"].after <= 900


def test_a_list_is_no_target(lender, loans):
    with pytest.raises(whybox.InputError, match="one label"):
        whybox.RuleExplainer(lender, loans, target=["grant"])


@BOTH
@pytest.mark.parametrize("dtype", [object, pd.ArrowDtype(pa.decimal128(6, 2))])
def test_decimals_are_numbers_and_reach_the_model_as_decimals(kind, dtype):
    X = pd.DataFrame({"fee": pd.Series([Decimal(n) / 100 for n in range(300)], dtype=dtype)})

    def model(rows):
        assert rows["fee"].dtype == dtype
        return [fee * Decimal("2") > 3 for fee in rows["fee"]]

    just_past = {} if kind is whybox.Lore else {"margin": 0}
    e = whybox.Explanation.from_json(kind(model, X, **just_past).explain(X.iloc[20]).to_json())
    assert e.rule.covers(X).mean() == pytest.approx(0.5, abs=0.06)
    nearest = e.counterfactuals[0]
    assert model(nearest.row) == [nearest.prediction] and nearest.rule.covers(nearest.row)[0]
    assert nearest.changes["fee"].after < 1.55


@BOTH
def test_sparse_columns(kind):
    X = pd.DataFrame({"n": pd.arrays.SparseArray([0] * 20 + [*range(20)]), "x": 0.5})
    e = kind(lambda rows: np.asarray(rows["n"]) > 9, X).explain(X.iloc[0])
    assert e.counterfactuals[0].changes["n"].after in range(10, 12 if kind is whybox.Lore else 15)


def test_huge_numbers_print_short():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)) * 1e300, columns=["a", "b"])
    explainer = whybox.RuleExplainer(lambda rows: (rows["a"] > 0) & (rows["b"] > 0), X)
    e = explainer.explain({"a": -1e300, "b": -1e300})
    assert e.counterfactuals and "-1e+300" in str(e)


def test_an_arrow_dictionary_column_survives_json():
    kind = pd.ArrowDtype(pa.dictionary(pa.int32(), pa.string()))
    X = pd.DataFrame({"plan": pd.Series(["basic", "plus"] * 9, dtype=kind)})
    e = whybox.RuleExplainer(lambda rows: rows["plan"].astype(str) == "plus", X).explain(X[:1])
    assert whybox.Explanation.from_json(e.to_json()).counterfactuals[0].row["plan"][0] == "plus"
