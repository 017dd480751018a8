"""95% intervals for means, the same way in every study. docs/statistics.md gives the reasons."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtr, stdtrit

from whybox.core.shares import Share

Bounds = tuple[float, float] | None
SHARE, AMOUNT = (0, 1), (0, math.inf)
FEWEST_DATASETS = 6  # on fewer, no signed-rank test can give p < 0.05
_LEAST_CORRELATION = 0.1  # within a cluster, which values that are nearly all alike cannot show
_TAIL = 0.025
_ROUNDING = 1e-12


class MeanEstimate(NamedTuple):
    mean: float
    low: float
    high: float
    n: int  # the defined values behind it
    p: float = math.nan  # of a t test that the mean is 0


@dataclass(frozen=True)
class Sampling:
    """How records were sampled, by the names of their columns.

    `strata` weigh the same, and so do the later ones within each earlier one. Records that agree
    in `clusters` are one observation. With no clusters, each record is.
    """

    strata: tuple[str, ...] = ()
    clusters: tuple[str, ...] = ()
    unit: str = "cases"  # what an observation is, for a reader

    def estimate(self, records: pd.DataFrame, measure: str, bounds: Bounds = None) -> MeanEstimate:
        """The mean of the defined values. `bounds` are the least and most that a value can be."""
        return self.estimator(records)(records[measure].to_numpy(float, na_value=np.nan), bounds)

    def estimator(self, records: pd.DataFrame) -> Callable[[np.ndarray, Bounds], MeanEstimate]:
        """`estimate`, for the values of any of the records' measures."""
        clusters = (
            _codes(records, self.clusters) if self.clusters else np.arange(len(records))[None]
        )
        return partial(_estimate, _codes(records, self.strata), clusters)


CASES = Sampling()
DATASETS = Sampling(("dataset",), ("dataset",), "datasets")


def design_of(records: pd.DataFrame, by_class: bool = False) -> Sampling:
    """For explained rows. A row's results under several models are one observation, and a split's
    rows are too, where there are several splits. With enough datasets, those are the units.
    """
    strata = ("dataset", "prediction") if by_class else ("dataset",)
    if records["dataset"].nunique() >= FEWEST_DATASETS:
        return Sampling(strata, ("dataset",), "datasets")
    if "split" in records and records["split"].nunique() > 1:
        return Sampling(strata, ("dataset", "split"), "splits")
    return Sampling(strata, ("dataset", "row"), "rows")


def _estimate(
    strata: np.ndarray, clusters: np.ndarray, values: np.ndarray, bounds: Bounds
) -> MeanEstimate:
    defined = ~np.isnan(values)
    if not defined.any():
        return MeanEstimate(math.nan, math.nan, math.nan, 0)
    values, weights = values[defined], _weights(strata[:, defined])
    mean, n = math.fsum(weights * values), len(values)
    strata, clusters = _numbered(strata[:, defined]), _numbered(clusters[:, defined])
    variance, count, freedom = _spread(values, weights, strata, clusters)
    if np.ptp(values) < _ROUNDING:
        mean = float(values[0])
    if clusters.max() == 0:
        return MeanEstimate(mean, math.nan, math.nan, n)
    error, t = math.sqrt(variance), stdtrit(freedom, 1 - _TAIL)
    p = float(2 * stdtr(freedom, -abs(mean) / error)) if error > _ROUNDING else math.nan
    # The most independent values that these can be worth, whatever their spread.
    worth = 1 / (weights**2).sum()
    worth /= 1 + max(worth / count - 1, 0) * _LEAST_CORRELATION
    for_freedom = (stdtrit(max(n - 1, freedom), 1 - _TAIL) / t) ** 2
    unmet = 1 - _TAIL ** (1 / (worth * for_freedom))  # the share of other values that could hide
    if error <= _ROUNDING:
        low, high = bounds if bounds and bounds != AMOUNT else (math.nan, math.nan)
        return MeanEstimate(mean, mean + unmet * (low - mean), mean + unmet * (high - mean), n)
    if bounds == AMOUNT:  # on the scale of logarithms, which suits a skewed and positive mean
        factor = math.exp(t * error / mean)
        return MeanEstimate(mean, mean / factor, mean * factor, n, p)
    if bounds != SHARE:
        low, high = np.clip([mean - t * error, mean + t * error], *bounds or (-math.inf, math.inf))
        return MeanEstimate(mean, float(low), float(high), n, p)
    # Korn and Graubard (1998): a Clopper-Pearson interval on the sample that is as informative.
    widest, binary = mean * (1 - mean), np.isin(values, (0, 1)).all()
    # A few skewed values understate their spread, so one more counts as a yes or no would.
    size = min(widest / variance, worth) if binary else widest / (variance + widest / n**2)
    size *= for_freedom
    low, high = Share(mean * size, size).interval()  # its counts are fractions
    return MeanEstimate(mean, min(low, 1 - unmet), max(high, unmet), n, p)


def _weights(strata: np.ndarray) -> np.ndarray:
    """Of each record, summing to 1."""
    weights, outer = np.ones(strata.shape[1]), np.zeros(strata.shape[1], int)
    for depth in range(len(strata)):
        inner = _numbered(strata[: depth + 1])
        weights /= _distinct(inner, outer)
        outer = inner
    return weights / np.bincount(outer)[outer]


def _codes(records: pd.DataFrame, columns: tuple[str, ...]) -> np.ndarray:
    """A row for each column, with a number for each of its values."""
    codes = [pd.factorize(records[column], use_na_sentinel=False)[0] for column in columns]
    return np.array(codes, int).reshape(len(columns), len(records))


def _numbered(codes: np.ndarray) -> np.ndarray:
    """A number from 0 for each combination of the codes."""
    numbers = np.zeros(codes.shape[1], int)
    for column in codes:
        numbers = pd.factorize(numbers * (column.max() + 1) + column)[0]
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
