import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from repeated_rows import audits
from scipy.stats import binomtest

from whybox.core.shares import Share, design_effect, records_of


@given(st.integers(0, 50), st.integers(1, 50), st.integers(1, 9))
def test_copies_leave_the_exact_interval_of_their_records(hits, misses, copies):
    records = np.arange(hits + misses).repeat(copies)
    exact = binomtest(hits, hits + misses).proportion_ci()
    assert Share.of(records < hits, records).interval() == pytest.approx(tuple(exact), abs=1e-9)


@pytest.mark.parametrize("columns", [1, 4])
def test_copies_of_measurements_are_found_exactly(columns):
    rng = np.random.default_rng(0)
    records = np.arange(200).repeat([500, *rng.geometric(0.2, 199)])
    X = rng.normal(size=(200, columns))
    X[0, 1:] = np.nan
    assert list(records_of(X[records])) == list(records)


@pytest.mark.parametrize("levels", [2, 5, 30])
@pytest.mark.parametrize("copies", [1, 7])
def test_ties_by_chance_are_independent(levels, copies):
    X = np.random.default_rng(0).integers(levels, size=(3000, 3)).repeat(copies, axis=0)
    assert design_effect(records_of(X)) == pytest.approx(copies, rel=0.1)


@pytest.mark.parametrize(
    ("table", "copies", "widest"),
    [
        ("continuous", "uneven", 0.25),
        ("compas", "12 each", 0.22),
        ("three flags", "none", 0.19),
        ("three flags and a key", "uneven", 0.25),
    ],
)
def test_an_audits_intervals_are_honest_and_of_use(table, copies, widest):
    alarms, coverage, width = audits(table, copies, 30)
    assert alarms <= 0.1 and coverage >= 0.9 and width < widest
