"""Thresholds that people can read, and retype."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whybox
from whybox.data.rounding import round_dates, round_numbers


@pytest.mark.parametrize(
    ("near", "low", "high", "roundest"),
    [(8877, 8400, 9100, 9000), (8877, 8400, 8990, 8500), (0.31, 0.305, 0.34, 0.31), (3, -1, 4, 0)],
)
def test_the_roundest_number_comes_first(near, low, high, roundest):
    assert next(round_numbers(near, low, high)) == roundest


@given(st.lists(st.floats(-1e300, 1e300), min_size=3, max_size=3))
def test_round_numbers_stay_between_the_ends(numbers):
    near, *ends = numbers
    assert all(min(ends) <= n <= max(ends) for n in round_numbers(near, *ends))


def test_round_dates_start_years_then_quarters_then_months():
    days = list(round_dates(np.datetime64("2021-05-20").astype(float)))[:6]
    assert np.array(days, int).astype("datetime64[D]").astype(str).tolist() == [
        *("2021-01-01", "2022-01-01", "2021-07-01", "2021-04-01", "2021-06-01", "2021-05-01")
    ]


@pytest.mark.parametrize("dtype", ["float64", "float32", "int64"])
@pytest.mark.parametrize("sign", [1, -1])
def test_a_threshold_moves_to_a_round_number_nearby(dtype, sign):
    X = pd.DataFrame({"x": sign * np.random.default_rng(0).uniform(0, 9000, 3000)}).astype(dtype)
    e = whybox.RuleExplainer(lambda rows: sign * rows["x"] > 4837, X).explain({"x": sign * 8000})
    (condition,) = e.rule.conditions
    assert e.certified and (condition.low if sign > 0 else -condition.high) in (4800, 4900, 5000)


def test_a_row_next_to_the_boundary_stays_inside_its_rule():
    X = pd.DataFrame({"x": np.random.default_rng(0).uniform(0, 9000, 3000).round(2)})
    e = whybox.RuleExplainer(lambda rows: rows["x"] > 4937, X).explain({"x": 4941.37})
    assert e.certified and e.rule.covers(e.row)[0] and e.rule.conditions[0].low % 1 == 0


def test_a_date_threshold_is_the_start_of_a_period():
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta(np.arange(3000), unit="D")
    X = pd.DataFrame({"opened": days, "idle": np.arange(3000) % 7})
    e = whybox.RuleExplainer(lambda rows: rows["opened"] > "2018-12-10", X).explain(X.iloc[2900])
    assert e.certified and str(e.rule.conditions[0]).endswith(('"2019-01-01"', '"2019-02-01"'))


@pytest.mark.parametrize("dtype", ["float32", "Float32", "float32[pyarrow]"])
def test_float32_values_print_as_they_were_typed(dtype):
    values = np.random.default_rng(0).uniform(0, 9, (500, 2)).round(1)
    values[0] = 4.1, 2.3
    X = pd.DataFrame(values, columns=["a", "b"]).astype(dtype)
    batch = whybox.RuleExplainer(lambda rows: rows["a"] > 5, X).explain_many(X[:1])
    (e,) = batch
    assert e.coverage == e.rule.covers(X).mean() == e.rule.covers(X.astype(float)).mean()
    for shown in (str(e), e.to_html(X), e.to_json(), batch.counterfactuals_frame().to_csv()):
        assert "4.1" in shown and "4.0999" not in shown and "2.2999" not in shown
