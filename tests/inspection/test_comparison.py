import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LinearRegression, LogisticRegression
from whole_models import brute_force, loans, piped

from whybox import Explainer, InputError, ModelComparison

pytestmark = pytest.mark.filterwarnings("ignore::whybox.Notice")
X, SIGNAL = loans(80)
Y, ROWS = np.where(SIGNAL > 0, "yes", "no"), loans(30, 1)[0]
OLD = piped(GradientBoostingClassifier(n_estimators=8, random_state=0)).fit(X, Y)
FEW = ["age", "income"]
LINE = LogisticRegression().fit(X[FEW], Y)


def test_models_on_other_columns_differ_exactly():
    change = Explainer(OLD, X).compare(LINE, ROWS)
    true = brute_force(lambda Z: LINE.decision_function(Z[FEW]) - OLD.decision_function(Z), X, ROWS)
    pd.testing.assert_frame_equal(change.contributions, true[0], atol=1e-7)
    moves = LINE.decision_function(ROWS[FEW]) - OLD.decision_function(ROWS)
    assert (
        change.exact and change.scale == "log-odds" and list(change.values) == pytest.approx(moves)
    )
    before, after = OLD.predict(ROWS), LINE.predict(ROWS[FEW])
    assert change.changed == np.mean(before != after) > 0
    assert (change.transitions.to_numpy() == pd.crosstab(before, after).to_numpy()).all()
    back = Explainer(LINE, X).compare(OLD, ROWS)
    pd.testing.assert_frame_equal(back.contributions, -change.contributions)


@pytest.mark.parametrize("before", [{}, {"threshold": 0.3, "positive": "yes"}])
def test_an_explainer_keeps_its_own_cut_off(before):
    stricter = Explainer(OLD, X, threshold=0.7, positive="yes")
    change, chances = Explainer(OLD, X, **before).compare(stricter, ROWS), OLD.predict_proba(ROWS)
    differ = (chances[:, 1] >= before.get("threshold", 0.5)) != (chances[:, 1] >= 0.7)
    assert change.changed == differ.mean() > 0
    assert not change.contributions.to_numpy().round(9).any()


def test_regressors_with_other_cut_offs_and_swapped_arguments_are_refused():
    low, high = (Explainer(lambda Z: Z.age / 7, X[FEW], threshold=t) for t in (4, 6))
    with pytest.raises(InputError, match="different decisions"):
        low.compare(high, ROWS)
    with pytest.raises(InputError, match="model first"):
        Explainer(OLD, X).compare(ROWS, LINE)


def test_two_scales_meet_on_the_probability():
    forest = piped(RandomForestClassifier(3, random_state=0)).fit(X, Y)
    change = Explainer(OLD, X, favourable="no").compare(forest, ROWS)
    true = brute_force(lambda Z: (forest.predict_proba(Z) - OLD.predict_proba(Z))[:, 0], X, ROWS)
    assert change.scale == "probability"
    pd.testing.assert_frame_equal(change.contributions, true[0], atol=1e-7)


@pytest.mark.parametrize("model", [OLD, lambda Z: np.sin(Z.income) * Z.age])
def test_a_model_against_itself_gives_zeros_and_no_rule(model):
    change = Explainer(model, X, max_queries=200).compare(model, ROWS)
    assert (change.changed, change.base, change.rules) == (0, 0, [])
    assert not change.contributions.to_numpy().any() and "the same scores" in str(change)


def test_a_moved_threshold_is_found_with_who_was_right():
    def model(least):
        return lambda Z: np.where(Z.income > np.where(Z.job == "none", least, 40), "yes", "no")

    rows = loans(2000, 2)[0]
    y = model(57)(rows)
    change = Explainer(model(45), X[:20], max_queries=100).compare(model(60), rows, y)
    (found,), changed = change.rules, model(45)(rows) != model(60)(rows)
    assert (found.before, found.after, set(found.rule.features)) == ("yes", "no", {"income", "job"})
    assert np.mean(found.rule.covers(rows) == changed) > 0.99 and found.precision_lower > 0.9
    won = int((changed & (model(60)(rows) == y)).sum())
    right = change.right
    assert (right.rows, right.new, right.old) == (changed.sum(), won, changed.sum() - won)
    assert (right.low, right.high) == pytest.approx(binomtest(won, right.rows).proportion_ci())
    assert set(change.importance.index[:2]) == {"income", "job"} and "new one is better" in str(
        change
    )
    again = ModelComparison.from_json(change.to_json())
    assert again.to_json() == change.to_json() and str(again) == str(change)
    assert "<img" in again._repr_html_() and len(again.rules_frame()) == 1


def test_regressors_need_no_cut_off():
    rows = loans(600, 2)[0]
    change = Explainer(lambda Z: Z.income / 7, X).compare(
        lambda Z: Z.income / 7 + (Z.age > 60), rows, rows.income / 7
    )
    assert change.changed == np.mean(rows.age > 60) and change.right.new == 0
    assert change.transitions.loc["the same", "higher"] == (rows.age > 60).sum()
    (found,) = change.rules
    assert found.rule.features == ("age",) and found.after - found.before == pytest.approx(1)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (LogisticRegression().fit(X[FEW], Y == "yes"), "different classes"),
        (lambda Z: np.where(Z.age > 30, "yes", "maybe"), "different classes"),
        (LinearRegression().fit(X[FEW], SIGNAL), "the new one a regressor"),
        (LogisticRegression().fit(X[FEW].assign(rent=1), Y), "new model.*'rent'"),
        ("model.pkl", "new model cannot be compared"),
    ],
)
def test_a_model_that_cannot_be_compared_says_why(model, message):
    with pytest.raises(InputError, match=message):
        Explainer(OLD, X).compare(model, ROWS)


def test_flags_are_not_taken_for_the_numbers_of_a_regressor():
    def asked(y, **decision):
        return Explainer(lambda Z: Z.income, X[FEW], **decision).compare(lambda Z: Z.age, ROWS, y)

    high = ROWS.income >= 50
    with pytest.raises(InputError, match=r"only 0 and 1.*'at least 50'"):
        asked(high, threshold=50)
    for y, positive in ((high, True), (np.where(high, "rich", "poor"), "rich")):
        right = asked(y, threshold=50, positive=positive).right
        assert (right.old_error, right.new_error) == (0, np.mean(high != (ROWS.age >= 50)))


def test_a_list_of_class_names_goes_by_the_classes_of_the_old_model():
    explainer = Explainer(LINE, X[FEW], class_names=["refused", "approved"])
    assert explainer.compare(lambda Z: LINE.predict(Z), ROWS).changed == 0
    with pytest.raises(InputError, match="different classes"):
        explainer.compare(LogisticRegression().fit(X[FEW], Y == "no"), ROWS)
