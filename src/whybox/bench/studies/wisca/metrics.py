"""How well scores pick out the expected features. Ties get their expected value."""

import numpy as np
from scipy.stats import rankdata

from whybox.attributions.vectors import leveled, min_max


def _expected_gain(scores: np.ndarray, expected: np.ndarray, gains: np.ndarray) -> float:
    """The sum of `gains[rank]` over the expected features, averaged over the orders of ties."""
    first, last = (
        rankdata(-leveled(scores), method).astype(int)[expected] for method in ("min", "max")
    )
    totals = np.r_[0, gains.cumsum()]
    return float(((totals[last] - totals[first - 1]) / (last - first + 1)).sum())


def hit_rate(scores: np.ndarray, expected: np.ndarray) -> float:
    """The sum of 1/rank over the expected features, over the most that it could be."""
    gains = 1 / np.arange(1, len(scores) + 1)
    return _expected_gain(scores, expected, gains) / gains[: expected.sum()].sum()


def precision_at_k(scores: np.ndarray, expected: np.ndarray) -> float:
    """The share of the k expected features that are in the top k."""
    k = int(expected.sum())
    return _expected_gain(scores, expected, np.arange(len(scores)) < k) / k


def separation(scores: np.ndarray, expected: np.ndarray) -> float:
    """The lowest expected feature less the highest other, in [-1, 1]. NaN without any other."""
    scaled = min_max(scores)
    return np.nan if expected.all() else float(scaled[expected].min() - scaled[~expected].max())


def spearman(a: np.ndarray, b: np.ndarray) -> float:
    """NaN if either is constant."""
    a, b = leveled(a), leveled(b)
    return float(np.corrcoef(rankdata(a), rankdata(b))[0, 1]) if np.ptp(a) and np.ptp(b) else np.nan
