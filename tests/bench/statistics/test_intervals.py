"""Each interval against a closed form, and its coverage in a seeded simulation."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from whybox.bench.statistics.intervals import AMOUNT, CASES, Sampling, design_of

TRIALS = 1000


def estimate(values, bounds=None):
    return CASES.estimate(pd.DataFrame({"v": values}, dtype=float), "v", bounds)


def test_plain_values_get_students_interval_and_test():
    values = np.random.default_rng(0).normal(size=7)
    found, theirs = estimate([*values, np.nan]), stats.ttest_1samp(values, 0)
    assert found == pytest.approx((values.mean(), *theirs.confidence_interval(), 7, theirs.pvalue))


@pytest.mark.parametrize("ones", [0, 3, 19, 20])
def test_a_share_gets_about_the_exact_interval(ones):
    found = estimate(np.arange(20) < ones, (0, 1))
    assert found[1:3] == pytest.approx(stats.binomtest(ones, 20).proportion_ci(), abs=0.01)


def test_no_interval_has_zero_width():
    assert np.isnan(estimate([3, 3, 3]).low) and np.isnan(estimate([3]).low)
    assert estimate([0] * 7, (-1, 1)).high == pytest.approx(1 - 0.025 ** (1 / 7))


def test_datasets_weigh_the_same_and_so_do_their_classes():
    records = pd.DataFrame({"dataset": list("aaaab"), "class": list("xxxyx"), "v": [0, 0, 0, 1, 1]})
    assert Sampling(("dataset", "class")).estimate(records, "v").mean == 0.75


def test_a_row_under_many_models_counts_once():
    once = pd.DataFrame({"dataset": "d", "row": range(9), "v": np.arange(9.0) ** 2})
    many = pd.concat([once] * 5)
    assert design_of(many).estimate(many, "v")[:3] == pytest.approx(estimate(once["v"])[:3])


def explained_rows(datasets, splits, rows, models):
    levels = [range(datasets), range(splits), range(2 * rows), range(models)]
    records = pd.MultiIndex.from_product(
        levels, names=["dataset", "split", "row", "model"]
    ).to_frame(index=False)
    return records.assign(prediction=records["row"] % 2)


@pytest.mark.parametrize("shape", [(12, 1, 4, 2), (3, 1, 17, 3), (1, 3, 10, 2), (1, 1, 4, 1)])
def test_a_perfect_share_has_the_highest_lower_bound(shape):
    records, rng = explained_rows(*shape), np.random.default_rng(0)
    estimator = design_of(records, by_class=True).estimator(records)
    perfect = estimator(np.ones(len(records)), (0, 1)).low
    for _ in range(100):
        flaws = rng.permutation(len(records)) < rng.integers(1, 6)
        assert estimator(1 - flaws * rng.choice([1, 0.01]), (0, 1)).low <= perfect
    assert perfect > 0.93 or len(records) < 192


def test_an_interval_stays_in_the_measures_range():
    assert 0 < estimate([0.1, 0.2, 0.1, 90], AMOUNT).low < 22.6
    assert estimate([1, 1, 0.2], (-1, 1)).high == 1


@pytest.mark.parametrize("scale", ["difference", "amount", "share", "high share", "skewed share"])
@pytest.mark.parametrize(
    ("shape", "shared"),
    [
        ((7, 1, 3, 2), ["dataset"]),
        ((12, 1, 3, 2), ["dataset"]),
        ((12, 1, 17, 3), ["dataset"]),
        ((1, 3, 10, 2), ["dataset", "split"]),
        ((3, 5, 1, 7), ["dataset", "split"]),
        ((3, 1, 25, 3), ["dataset", "row"]),
        ((1, 1, 4, 1), ["dataset", "row"]),
    ],
)
def test_intervals_cover_at_the_sizes_in_use(shape, shared, scale):
    """Half of the variance is shared within the unit. Each scale is a function of a normal."""
    records, rng = explained_rows(*shape), np.random.default_rng(0)
    design = design_of(records, by_class=True)
    units = records.groupby(shared).ngroup().to_numpy()
    function, truth, bounds = {
        "difference": (lambda z: z, 0, None),
        "share": (lambda z: z < stats.norm.ppf(0.9), 0.9, (0, 1)),
        "high share": (lambda z: z < stats.norm.ppf(0.98), 0.98, (0, 1)),
        "amount": (lambda z: np.exp(z / 2), np.exp(1 / 8), AMOUNT),
        "skewed share": (lambda z: stats.norm.cdf(z) ** 4, 0.2, (0, 1)),
    }[scale]
    covered, estimator = 0, design.estimator(records)
    for _ in range(TRIALS):
        z = (rng.normal(size=units.max() + 1)[units] + rng.normal(size=len(units))) / np.sqrt(2)
        found = estimator(function(z).astype(float), bounds)
        covered += found.low <= truth <= found.high
    assert covered / TRIALS >= 0.93
