"""Intervals for means and shares, the same way in every study."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import betaincinv

_RESAMPLES = 2000


class Estimate(NamedTuple):
    mean: float
    low: float
    high: float
    n: int  # the defined values behind it


def bootstrap_mean(values: Any, strata: Any = None) -> Estimate:
    """The mean of the defined values, with a 95% percentile interval.

    With `strata`, each stratum weighs the same and is resampled apart. Under two values there
    is no interval. The order of the values does not matter.
    """
    frame = pd.DataFrame({"value": pd.Series(values).to_numpy(dtype=float, na_value=np.nan)})
    frame["stratum"] = 0 if strata is None else np.asarray(strata)
    frame = frame.dropna(subset="value")
    if frame.empty:
        return Estimate(np.nan, np.nan, np.nan, 0)
    groups = [np.sort(group.to_numpy()) for _, group in frame.groupby("stratum")["value"]]
    mean = float(np.mean([group.mean() for group in groups]))
    if len(frame) == len(groups):
        return Estimate(mean, np.nan, np.nan, len(frame))
    rng = np.random.default_rng(0)
    low, high = np.quantile(
        np.mean([_resampled_means(g, rng) for g in groups], axis=0), [0.025, 0.975]
    )
    return Estimate(mean, float(low), float(high), len(frame))


def exact_share(values: Any) -> Estimate:
    """The share of ones among the defined values, with a 95% Clopper-Pearson interval.

    A bootstrap of a few values that are all one would claim certainty.
    """
    defined = pd.Series(values, dtype=float).dropna()
    ones, n = int(defined.sum()), len(defined)
    if not n:
        return Estimate(np.nan, np.nan, np.nan, 0)
    low = betaincinv(ones, n - ones + 1, 0.025) if ones else 0.0
    high = betaincinv(ones + 1, n - ones, 0.975) if ones < n else 1.0
    return Estimate(ones / n, float(low), float(high), n)


def _resampled_means(values: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    step = max(1, 2_000_000 // len(values))  # bounds the memory
    sizes = [min(step, _RESAMPLES - done) for done in range(0, _RESAMPLES, step)]
    return np.concatenate(
        [values[rng.integers(len(values), size=(n, len(values)))].mean(axis=1) for n in sizes]
    )
