import math

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import PolynomialFeatures, StandardScaler

import whybox
from whybox import InputError
from whybox.bench.studies.geometry import closed_forms as ellipse


@pytest.fixture
def X():
    return pd.DataFrame(np.random.default_rng(0).standard_normal((200, 3)), columns=list("abc"))


def linear(X):
    return np.where(3 * X["a"] + 2 * X["b"] + 0.1 * X["c"] > 0, "yes", "no")


ROW = {"a": 0.5, "b": 0.5, "c": 0.0}


def test_an_approximation_averages_the_other_features_out(X):
    placement = whybox.approximation(linear, X, ROW, ["a"])
    (interval,) = placement.intervals
    rest = np.sort(-(2 * X["b"] + 0.1 * X["c"]) / 3)
    assert rest[99] - 1e-3 <= interval.low <= rest[100] + 1e-3
    assert interval.high == math.inf
    assert (placement.kind, placement.notes) == ("approximation", ())


def test_a_count_keeps_the_heaviest_and_all_of_them_is_the_trace(X):
    assert set(whybox.approximation(linear, X, ROW, 2).features) == {"a", "b"}
    assert whybox.approximation(linear, X, ROW, 3) == whybox.trace(linear, X, ROW)


def test_features_that_meet_no_boundary_are_ordered_by_what_they_tell(X):
    row = {"a": 9, "b": 9, "c": 0}
    assert not whybox.trace(linear, X, row).rule.conditions
    assert whybox.approximation(linear, X[["c", "b", "a"]], row, 1).features == ("a",)


def test_features_that_point_to_another_class_say_so(X):
    row = {"a": 2.0, "b": -1.0, "c": 0.0}
    placement = whybox.approximation(linear, X, row, "b")
    assert placement.prediction == "yes"
    assert placement.covers(row)[0]
    assert placement.agreement < 0.5
    assert "do not account" in str(placement)


@pytest.mark.parametrize("row", [ellipse.ROW, {"x1": 3.5, "x2": 1.0}, {"x1": 2.9999, "x2": 0.0}])
def test_the_ellipse_becomes_its_plane(row):
    X, fresh = ellipse.draw_points(500, 0), ellipse.draw_points(20_000, 1)
    placement = whybox.interpretation(ellipse.model, X, row, ellipse.mapping)
    (plane,) = placement.inequalities
    found = np.array([*plane.coefficients.values(), plane.threshold])
    assert found / found[0] == pytest.approx([1, -2, 4, 3], rel=0.01)
    assert placement.covers(row)[0]
    same = ellipse.model(fresh) == placement.prediction
    assert placement.covers(fresh)[same].mean() >= 0.99
    assert placement.covers(fresh)[~same].mean() <= 0.01


def test_a_printed_plane_means_what_it_does_far_from_the_origin(X):
    X = X + 1e6
    placement = whybox.interpretation(lambda X: linear(X - 1e6), X, X.iloc[0], ["a", "b", "c"])
    assert placement.agreement > 0.99
    assert (X.eval(str(placement.plane), engine="python") == placement.covers(X)).all()


def test_where_no_plane_fits_the_image_is_traced(X):
    placement = whybox.interpretation(
        lambda X: (X["a"] + X["b"]).abs() < 1, X, ROW | {"b": 0}, lambda X: X["a"] + X["b"]
    )
    assert placement.plane is None
    (interval,) = placement.inequalities
    assert (interval.feature, interval.low, interval.high) == pytest.approx(("m0", -1, 1), abs=0.02)
    assert placement.agreement > 0.99


def test_a_transformer_is_used_as_fitted_or_fitted_as_a_copy(X):
    unfitted = PolynomialFeatures(2, include_bias=True)
    placement = whybox.interpretation(lambda X: X["a"] * X["b"] > 0.2, X, ROW, unfitted, size=3000)
    assert placement.features[0] in ("a b", "b")
    assert placement.plane.coefficients["a b"] == -1
    assert placement.agreement > 0.99
    assert not hasattr(unfitted, "n_features_in_")
    fitted = PCA(2).fit(X[:20])
    placement = whybox.interpretation(linear, X, ROW, fitted, size=500)
    values = {e.interval.feature: e.value for e in placement.extents}
    expected = fitted.transform(pd.DataFrame([ROW]))[0]
    assert [values["pca0"], values["pca1"]] == pytest.approx(expected)


@pytest.mark.parametrize("form", ["frame", "array", "function"])
def test_a_model_is_interpreted_in_columns_that_it_never_saw(X, form):
    noise = np.random.default_rng(1).standard_normal(X.shape)
    both = X.join((2 * X + 0.02 * noise).add_prefix("twin_"))
    twins, options = ["twin_a", "twin_b", "twin_c"], {}
    model = LogisticRegression().fit(X.to_numpy() if form == "array" else X, linear(X))
    if form == "array":
        both, twins = both.to_numpy(), ["x3", "x4", "x5"]
    else:
        both["unread"] = np.nan
    if form == "function":
        model, options = model.predict, {"inputs": list(X)}
    placement = whybox.interpretation(model, both, np.asarray(both)[0], twins, **options)
    assert (placement.kind, set(placement.features)) == ("interpretation", set(twins))
    assert placement.plane
    assert placement.agreement > 0.98


def test_a_categorical_column_that_nothing_reads_is_left_out(X):
    X, options = X.assign(zone=np.arange(200) % 3), {"inputs": list("abc"), "size": 200}
    placement = whybox.interpretation(linear, X, ROW, ["a", "b"], categorical="zone", **options)
    assert placement == whybox.interpretation(linear, X[list("abc")], ROW, ["a", "b"], **options)
    with pytest.raises(InputError, match="Did you mean 'zone'"):
        whybox.interpretation(linear, X, ROW, ["a", "b"], categorical="zon", **options)


def test_one_class_among_three():
    iris = whybox.load_dataset("iris")
    model = LogisticRegression(max_iter=500).fit(iris.X, iris.y)
    placement = whybox.interpretation(model, iris.X, iris.X.iloc[0], PCA(2), size=2000)
    assert placement.prediction == "setosa"
    assert (placement.covers(iris.X) == (iris.y == "setosa")).all()


def test_every_explanation_has_a_kind(X):
    kind = whybox.explanation_kind
    assert kind(whybox.trace(linear, X, ROW)) == "trace"
    assert kind(whybox.decision_boundary(linear, X, size=100), X) == "trace"
    assert kind(whybox.interpretation(linear, X, ROW, ["a"], size=200)) == "approximation"
    assert kind(whybox.interpretation(linear, X, ROW, StandardScaler()), X) == "interpretation"
    rule = whybox.Rule((whybox.Interval("a", 0),), "yes")
    assert [kind(rule, known) for known in (["a"], X, ["b"])] == [
        "trace",
        "approximation",
        "interpretation",
    ]
    for table in (X, X.to_numpy(), X.set_axis([0, 1, 2], axis=1)):
        assert kind(whybox.SpEx(n_leaves=2).fit(table, linear(X))) == "approximation"
    assert (
        kind(whybox.Lore(linear, X.assign(d=1), size=100).explain(ROW | {"d": 1}))
        == "approximation"
    )
    with pytest.raises(InputError, match="pass the model's data"):
        kind(rule)
    with pytest.raises(InputError, match="got int"):
        kind(3, X)


@pytest.mark.parametrize(
    ("function", "argument", "message"),
    [
        ("approximation", ["aa"], "Did you mean 'a'"),
        ("approximation", [], "empty"),
        ("approximation", 4, "3 numeric columns"),
        ("approximation", 1.5, "whole number"),
        ("approximation", ["kind"], "categorical"),
        ("interpretation", ["bb"], "Did you mean 'b'"),
        ("interpretation", ["kind"], "categorical"),
        ("interpretation", 3, "must be a function"),
        ("interpretation", lambda X: [X["a"], X["b"]], r"shape \(2, 10001\)"),
        ("interpretation", lambda X: X[["a"]][:5], r"shape \(5, 1\)"),
        ("interpretation", lambda X: X["a"].where(X["a"] > 0), "missing or infinite"),
        ("interpretation", lambda X: X["kind"], "table of numbers"),
        ("interpretation", lambda X: X["nope"], "mapping raised"),
        ("interpretation", lambda X: 0 * X["a"], "to one point"),
        ("interpretation", PCA(), "could not be fitted"),
    ],
)
@pytest.mark.filterwarnings("ignore::whybox.Notice")
def test_bad_input_names_its_cause(X, function, argument, message):
    with pytest.raises(InputError, match=message):
        getattr(whybox, function)(linear, X.assign(kind="k"), ROW | {"kind": "k"}, argument)


def test_a_sample_with_one_class_is_refused(X):
    for row, message in ((ROW, "one class"), (ROW | {"a": 99}, "for none of")):
        with pytest.raises(InputError, match=message):
            whybox.interpretation(lambda X: X["a"] > 50, X, row, ["b"])


def test_every_result_is_placed_or_refused_by_name(loans, lender, applicant):
    explainer = whybox.Explainer(lender, loans)
    answer = explainer.explain(applicant)
    for placed in (answer, answer.explanation, answer.counterfactuals[0], explainer.rulebook(3)):
        assert whybox.explanation_kind(placed) == "approximation"
    for ruleless in (answer.attribution, explainer.explain(applicant, ["reasons"])):
        with pytest.raises(whybox.InputError, match="has a rule or scores"):
            whybox.explanation_kind(ruleless)
