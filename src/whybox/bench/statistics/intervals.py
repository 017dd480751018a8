"""95% intervals for means, the same way in every study. docs/statistics.md gives the reasons."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv, stdtr, stdtrit

_TAIL = 0.025
_ROUNDING = 1e-12


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    n: int  # the defined values behind it
    p: float = math.nan  # of a t test that the mean is 0


@dataclass(frozen=True)
class Design:
    """How records were sampled, by the names of their columns.

    `strata` weigh the same, and so do the later ones within each earlier one. Records that agree
    in `clusters` are one observation. With no clusters, each record is.
    """

    strata: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    unit: str = "cases"  # what an observation is, for a reader

    def estimate(
        self, records: pd.DataFrame, measure: str, bounds: tuple[float, float] | None = None
    ) -> Estimate:
        """The mean of the defined values. `bounds` are the least and most that a value can be."""
        defined = records[measure].notna()
        records = records if defined.all() else records[defined]
        if records.empty:
            return Estimate(math.nan, math.nan, math.nan, 0)
        values, weights = records[measure].to_numpy(float), self.weights(records)
        mean, n = math.fsum(weights * values), len(values)
        strata = _numbered(records, self.strata)
        clusters = _numbered(records, self.clusters) if self.clusters else np.arange(n)
        variance, count, freedom = _spread(values, weights, strata, clusters)
        if np.ptp(values) < _ROUNDING:
            mean = float(values[0])
        if clusters.max() == 0:
            return Estimate(mean, math.nan, math.nan, n)
        if variance < _ROUNDING**2:
            return Estimate(mean, *_unanimous(mean, count, bounds), n)
        error, t = math.sqrt(variance), stdtrit(freedom, 1 - _TAIL)
        p = float(2 * stdtr(freedom, -abs(mean) / error))
        if bounds != (0, 1):
            return Estimate(mean, mean - t * error, mean + t * error, n, p)
        # Korn and Graubard (1998): a Clopper-Pearson interval on the sample that is as informative.
        widest, binary = mean * (1 - mean), np.isin(values, (0, 1)).all()
        # A few skewed values understate their spread, so one more counts as a yes or no would.
        variance += 0 if binary else widest / n**2
        size = widest / variance * (stdtrit(max(n - 1, freedom), 1 - _TAIL) / t) ** 2
        size = min(size, n) if binary else size
        return Estimate(mean, *_clopper_pearson(mean * size, size), n, p)

    def weights(self, records: pd.DataFrame) -> np.ndarray:
        """Of each record, summing to 1."""
        weights, outer = np.ones(len(records)), np.zeros(len(records), int)
        for depth in range(len(self.strata)):
            inner = _numbered(records, self.strata[: depth + 1])
            weights /= _distinct(inner, outer)
            outer = inner
        return weights / np.bincount(outer)[outer]


CASES = Design()
DATASETS = Design(("dataset",), ("dataset",), "datasets")


def design_of(records: pd.DataFrame, by_class: bool = False, general: bool = False) -> Design:
    """For explained rows. A row's results under several models are one observation, and a split's
    rows are too, where there are several splits. A `general` statement has datasets as its units.
    """
    strata = ("dataset", "prediction") if by_class else ("dataset",)
    if general and records["dataset"].nunique() > 1:
        return Design(strata, ("dataset",), "datasets")
    if "split" in records and records["split"].nunique() > 1:
        return Design(strata, ("dataset", "split"), "splits")
    return Design(strata, ("dataset", "row"), "rows")


def _numbered(records: pd.DataFrame, columns: tuple[str, ...]) -> np.ndarray:
    """A number from 0 for each combination of the columns' values."""
    numbers = np.zeros(len(records), int)
    for column in columns:
        codes, values = pd.factorize(records[column], use_na_sentinel=False)
        numbers = pd.factorize(numbers * len(values) + codes)[0]
    return numbers


def _distinct(inner: np.ndarray, outer: np.ndarray) -> np.ndarray:
    """For each record, the count of `inner` groups in its `outer` one."""
    base = inner.max() + 1
    return np.bincount(np.unique(outer * base + inner) // base)[outer]


def _spread(
    values: np.ndarray, weights: np.ndarray, strata: np.ndarray, clusters: np.ndarray
) -> tuple[float, float, float]:
    """The mean's cluster-robust variance, the effective count of clusters, and its freedom."""
    # A stratum of one cluster shows no spread by itself, so it is measured from the overall mean.
    sizes = _distinct(clusters, strata)
    alone, total = sizes == 1, clusters.max() + 1
    means = (np.bincount(strata, weights * values) / np.bincount(strata, weights))[strata]
    residuals = values - np.where(alone, weights @ values, means)
    sizes = np.where(alone, max(total, 2), sizes)
    variance = (
        np.bincount(clusters, weights * residuals * np.sqrt(sizes / (sizes - 1))) ** 2
    ).sum()
    shares = np.bincount(clusters, weights)
    # Satterthwaite's rule: a cluster in a stratum of k has (k - 1) / k of a degree of freedom.
    own_freedom = np.bincount(clusters, weights * (sizes - 1) / sizes) / shares
    freedom = (shares**2).sum() ** 2 / (shares**4 / own_freedom).sum()
    return float(variance), float(1 / (shares**2).sum()), max(float(freedom), 1.0)


def _unanimous(
    mean: float, count: float, bounds: tuple[float, float] | None
) -> tuple[float, float]:
    """Equal values leave room for a share of others that were not met, which could be anything."""
    if bounds is None:
        return math.nan, math.nan
    unmet = 1 - _TAIL ** (1 / count)
    return mean + unmet * (bounds[0] - mean), mean + unmet * (bounds[1] - mean)


def _clopper_pearson(ones: float, size: float) -> tuple[float, float]:
    return (
        float(betaincinv(ones, size - ones + 1, _TAIL)),
        float(betaincinv(ones + 1, size - ones, 1 - _TAIL)),
    )
