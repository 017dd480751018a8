"""A date that decides is named, as a date; one that does not is set aside."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

import whybox
from whybox.display.distributions import Histogram, chart

rng = np.random.default_rng(0)
DAYS = pd.Series(pd.Timestamp("2020-01-01") + pd.to_timedelta(rng.integers(0, 1000, 600), "D"))
TIMES = DAYS + pd.to_timedelta(rng.integers(0, 86_400_000, 600), "ms")
BALANCE = rng.normal(size=600).round(2)
FORMS = {
    "days": DAYS,
    "nanoseconds": DAYS.astype("datetime64[ns]"),
    "times": TIMES,
    "zoned": TIMES.dt.tz_localize("UTC").dt.tz_convert("Europe/Rome"),
    "text": DAYS.dt.strftime("%Y-%m-%d"),
    "text with times": TIMES.dt.strftime("%Y-%m-%dT%H:%M:%S"),
    "objects": DAYS.dt.date,
    "arrow": DAYS.dt.date.astype("date32[pyarrow]"),
    "some missing": DAYS.mask(DAYS.index % 7 == 6),
}


def recent(frame):
    opened = pd.to_datetime(frame["opened"].astype(object), utc=True)
    return (opened > pd.Timestamp("2021-06-01", tz="UTC")).to_numpy()


@pytest.mark.parametrize(
    ("explainer", "form"),
    [*((whybox.RuleExplainer, form) for form in FORMS), (whybox.Lore, "times")],
)
@pytest.mark.filterwarnings("error::whybox.Notice")
def test_a_date_that_decides_is_named_as_a_date(explainer, form):
    X = pd.DataFrame({"opened": FORMS[form], "balance": BALANCE})

    def model(frame):
        assert frame.dtypes.equals(X.dtypes)
        assert isinstance(frame["opened"].dropna().iloc[0], type(X["opened"].iloc[0]))
        return recent(frame)

    e = explainer(model, X).explain(X.iloc[0])
    assert e.rule.features == ("opened",)
    assert '"2021-0' in str(e.rule)
    np.testing.assert_allclose(e.rule.covers(X).mean(), recent(X).mean(), atol=0.05)
    assert e.rule.covers(X.iloc[0]).all()
    assert e.counterfactuals
    for stored in (whybox.Explanation.from_json(e.to_json()), pickle.loads(pickle.dumps(e))):
        assert stored == e
        assert str(stored) == str(e)
        pd.testing.assert_frame_equal(stored.row, X[:1])
        for c in stored.counterfactuals:
            assert model(c.row)[0] == c.prediction
            assert c.confirmed or explainer is whybox.Lore
            assert c.changes["opened"].after.startswith(("2020-1", "2021-0"))
            assert c.rule.covers(c.row).all()
            assert '"202' in str(c.rule)


def test_a_retyped_condition_means_the_same_and_is_drawn_with_dates():
    condition = whybox.Interval("opened", low="2021-06-02")
    assert str(condition) == 'opened >= "2021-06-02"'
    for form in ("days", "text", "objects"):
        frame = pd.DataFrame({"opened": FORMS[form]})
        np.testing.assert_array_equal(condition.covers(frame), recent(frame))
    drawn = chart(DAYS.rename("opened"), ["2022-01-01"], condition)
    assert isinstance(drawn, Histogram)
    assert all(mark.label.startswith('"202') for mark in [*drawn.ticks, *drawn.marks])
    with pytest.raises(whybox.InputError, match="'opened' must hold dates; got 5"):
        condition.covers({"opened": 5})


def test_a_date_takes_constraints_and_refuses_what_is_no_date():
    X = pd.DataFrame({"opened": DAYS, "balance": BALANCE})
    explainer = whybox.RuleExplainer(recent, X, ranges={"opened": (None, "2021-01-01")}, margin=0)
    (c, *_) = explainer.explain({"opened": "2022-02-02", "balance": 0}).counterfactuals
    assert c.changes == {"opened": ("2022-02-02", "2021-01-01")}
    with pytest.raises(whybox.InputError, match="'opened', the value 'soon' is not a date"):
        explainer.explain({"opened": "soon", "balance": 0})


def test_a_polars_date_stays_one():
    X = pl.DataFrame({"opened": DAYS.dt.date.tolist(), "balance": BALANCE})
    e = whybox.RuleExplainer(lambda f: f["opened"] > pl.Series([X["opened"][1]]), X).explain(X[0])
    assert e.rule.features == ("opened",)


def test_an_ignored_date_changes_nothing():
    X = pd.DataFrame({"balance": BALANCE, "opened": DAYS})
    with pytest.warns(whybox.Notice, match="'opened' holds dates"):
        e = whybox.RuleExplainer(lambda f: f["balance"] > 0, X).explain(X.iloc[0])
    assert e.rule.features == ("balance",)
    assert e.certified
    assert all(list(c.changes) == ["balance"] for c in e.counterfactuals)


def test_dates_that_the_model_knows_only_as_words_stay_set_aside():
    X = pd.DataFrame({"balance": BALANCE, "opened": FORMS["text"]})
    columns = make_column_transformer((OneHotEncoder(), ["opened"]), remainder="passthrough")
    model = make_pipeline(columns, LogisticRegression()).fit(X, BALANCE > 0)
    with pytest.warns(whybox.Notice, match="'opened' holds dates"):
        assert whybox.RuleExplainer(model, X).explain(X.iloc[0]).rule.features == ("balance",)


def test_a_stored_rulebook_keeps_its_dates():
    X = pd.DataFrame({"opened": DAYS, "balance": BALANCE})
    book = whybox.Rulebook(recent, max_rules=1).fit(X)
    stored = whybox.Rulebook.from_json(book.to_json())
    assert '"2021-0' in str(stored.rules_[0])
    np.testing.assert_array_equal(stored.predict(X), book.predict(X))
