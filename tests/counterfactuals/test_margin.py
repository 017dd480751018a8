"""What each `margin` promises, checked against models whose boundary is known."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.tree import DecisionTreeClassifier

import whybox
from whybox import CounterfactualExplainer

X = pd.DataFrame(np.random.default_rng(0).normal(size=(1000, 4)).round(2), columns=list("abcd"))
LOW = {"a": -1.0, "b": -0.5, "c": 0.0, "d": 0.0}


@pytest.fixture(scope="module")
def logistic():
    noise = np.random.default_rng(1).logistic(size=len(X))
    return LogisticRegression().fit(X, 2 * X["a"] + X["b"] + noise > 0)


def first(model, data, row, **options):
    return CounterfactualExplainer(model, data, **options).explain(row).counterfactuals[0]


def test_a_ripple_is_passed_over_with_labels_only():
    def model(f):
        return f["a"].between(-0.92, -0.8) | (f["a"] > 0.5)

    assert first(model, X, LOW, margin=0).changes["a"].after == pytest.approx(-0.92, abs=0.01)
    found = CounterfactualExplainer(model, X).explain(LOW)
    assert 0.8 < found.counterfactuals[0].changes["a"].after < 1.2  # half a deviation past it
    assert (found.notes, found.counterfactuals[0].score) == ((), None)


def test_more_survive_retraining_than_the_nearest_do():
    rng = np.random.default_rng(2)
    y = X["a"] + X["b"] + 0.6 * rng.normal(size=len(X)) > 0
    model, *refits = (
        DecisionTreeClassifier(random_state=0).fit(X.iloc[part], y.iloc[part])
        for part in [slice(None), *(rng.permutation(len(X))[:600] for _ in range(8))]
    )
    rows = X[~model.predict(X)][:20]

    def survival(margin):
        batch = CounterfactualExplainer(model, X, margin=margin).explain_many(rows)
        changed = pd.concat([r.counterfactuals[0].row for r in batch])
        return np.mean([refit.predict(changed) for refit in refits])

    assert survival("auto") > 0.85 > 0.6 > survival(0)


def test_where_nothing_is_sturdy_the_nearest_comes_with_a_note(lender, loans, applicant):
    found = CounterfactualExplainer(lender, loans, ranges={"income": (0, 905)}).explain(applicant)
    assert 900 < found.counterfactuals[0].changes["income"].after < 902
    assert "No sturdy change" in found.notes[0] and "the nearest" in str(found)


def test_a_row_on_the_edge_in_a_frozen_column_still_survives_a_miss(lender, loans, applicant):
    found = CounterfactualExplainer(lender, loans, immutable=["age"]).explain(
        applicant | {"age": 26}
    )
    assert 1000 < found.counterfactuals[0].changes["income"].after < 1200
    assert "survives a small miss" in found.notes[0]


def test_an_outlier_does_not_stretch_the_margin(lender, loans, applicant):
    data = loans.assign(income=np.append(loans["income"][:-1], 1e9))
    assert first(lender, data, applicant).changes["income"].after < 3000


@pytest.mark.parametrize(
    ("options", "score"),
    [
        ({"margin": 0.3}, 0.8),
        ({"margin": 0.1, "threshold": 0.3}, 0.4),
        ({"margin": 0}, 0.5),
    ],
)
def test_a_number_is_how_far_past_the_boundary_the_score_is(logistic, options, score):
    c = first(logistic, X, LOW, **options)
    assert c.score == pytest.approx(logistic.predict_proba(c.row)[0, 1])
    assert score - 1e-6 <= c.score < score + 0.01
    assert f"{c.score:.3g}" in str(c) and str(c).startswith("Raise a from -1 to ")


@pytest.mark.parametrize(
    ("options", "prediction"),
    [({"threshold": 1}, 1.5), ({"threshold": -4}, -4.5), ({"tolerance": 1, "target": "lower"}, -4)],
)
def test_a_regressors_margin_is_in_its_own_units(options, prediction):
    model = LinearRegression().fit(X, 2 * X["a"] + X["b"])
    assert first(model, X, LOW, margin=0.5, **options).score == pytest.approx(prediction, abs=0.02)


def test_a_margin_out_of_reach_gives_the_nearest_with_a_note(logistic):
    limits = {"immutable": list("bcd"), "ranges": {"a": (None, 0.6)}}
    found = CounterfactualExplainer(logistic, X, margin=0.4, **limits).explain(LOW)
    assert found.counterfactuals[0].score == pytest.approx(0.5, abs=0.01)
    assert "by 0.4" in found.notes[0]


def test_a_bad_margin_names_its_cause(logistic):
    for margin in ("big", -0.1, True, np.nan, None):
        with pytest.raises(whybox.InputError, match='margin must be "auto" or a number'):
            CounterfactualExplainer(logistic, X, margin=margin)
    with pytest.raises(whybox.InputError, match=r"at most 0\.5"):
        CounterfactualExplainer(logistic, X, margin=0.7)
    with pytest.raises(whybox.InputError, match="labels only"):
        CounterfactualExplainer(logistic.predict, X, margin=0.1)


@pytest.mark.parametrize("max_queries", [50, 300, 10_000])
def test_scores_count_as_queries(logistic, max_queries):
    class Counting:
        classes_, rows = logistic.classes_, 0

        def predict(self, f):
            return self.predict_proba(f)[:, 1] > 0.5

        def predict_proba(self, f):
            self.rows += len(f)
            return logistic.predict_proba(f)

    model = Counting()
    explainer = CounterfactualExplainer(model, X, max_queries=max_queries)
    explainer.explain(LOW)  # labels the reference rows, if it needs them
    model.rows = 0
    found = explainer.explain(LOW)
    assert found.queries <= max_queries and (
        found.counterfactuals or "max_queries" in found.notes[0]
    )
    # Beside the queries: that the model is unchanged, the row and its index, and the scores.
    assert model.rows - found.queries == 100 + 4 + len(found.counterfactuals)


def test_a_batch_gives_each_row_its_own_answer(logistic):
    explainer = CounterfactualExplainer(logistic, X)
    batch = explainer.explain_many(X[:6])
    assert [explainer.explain(X.iloc[i]) for i in (5, 2)] == [batch[5], batch[2]]
    assert whybox.Recourse.from_json(batch[0].to_json()) == batch[0]
    assert whybox.RuleExplainer(logistic, X).explain(X.iloc[2]).counterfactuals[0].changes == (
        batch[2].counterfactuals[0].changes
    )
