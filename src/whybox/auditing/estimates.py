"""Measurements with their intervals."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from whybox.core.shares import RISK, Share

# Rates and proxies can each raise a false alarm, so each gets half of the risk.
RISK_OF_A_KIND = RISK / 2


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


def share_of(flags: Sequence[bool] | np.ndarray) -> Estimate | None:
    share = Share(int(np.sum(flags)), len(flags))
    return None if share.value is None else Estimate(share.value, *share.interval())


def mean_of(sizes: Sequence[float]) -> Estimate | None:
    """Of numbers that cannot be negative, with a t interval. One number gives none."""
    if len(sizes) < 2:
        return None
    mean, error = float(np.mean(sizes)), np.std(sizes, ddof=1) / math.sqrt(len(sizes))
    reach = float(stdtrit(len(sizes) - 1, 1 - RISK / 2) * error)
    return Estimate(mean, max(mean - reach, 0.0), mean + reach)


def ratios_to_best(shares: Sequence[Share]) -> list[Estimate | None]:
    """Each rate over the highest, with intervals that hold together.

    The group that looks best may not be, so every pair is bounded. The ratio to the best is the
    least of a group's ratios to all groups, and its limits are the least of theirs.
    """
    rates, pairs = np.array([s.hits / s.rows for s in shares]), math.comb(len(shares), 2)
    if not (pairs and rates.any()):
        return [None] * len(shares)
    low, high = np.transpose([share.interval(RISK_OF_A_KIND / pairs) for share in shares])
    # MOVER-R (Donner and Zou 2012) recovers the limits of a ratio from those of its parts.
    products, above, below = (
        np.outer(rates, rates),
        low * (2 * rates - low),
        high * (2 * rates - high),
    )
    divisors = products + np.sqrt(np.maximum(products**2 - np.outer(above, below), 0))
    least = np.divide(above[:, None], divisors, out=np.zeros_like(products), where=divisors > 0)
    np.fill_diagonal(least, 1)
    return [
        Estimate(float(rate / rates.max()), float(least[g].min()), float(1 / least[:, g].max()))
        for g, rate in enumerate(rates)
    ]
