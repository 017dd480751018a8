"""Measurements with their intervals."""

import math
from collections.abc import Sequence
from typing import Annotated, NamedTuple

import numpy as np
from scipy.special import stdtrit

from whybox.core.declared import AS_OBJECT
from whybox.core.shares import ALPHA, Share, effective_size

# Rates and proxies can each raise a false alarm, so each gets half of the level.
ALPHA_OF_A_KIND = ALPHA / 2


class Measurement(NamedTuple):
    value: float
    low: float
    high: float


Measured = Annotated[Measurement, AS_OBJECT]


def share_of(flags: np.ndarray, records: np.ndarray) -> Measurement | None:
    share = Share.of(flags, records)
    return None if share.value is None else Measurement(share.value, *share.interval())


def mean_of(sizes: Sequence[float], records: np.ndarray) -> Measurement | None:
    """Of numbers that cannot be negative, with a t interval. It takes two independent ones."""
    if (freedom := effective_size(records) - 1) < 1:
        return None
    mean = float(np.mean(sizes))
    reach = float(stdtrit(freedom, 1 - ALPHA / 2) * np.sqrt(np.var(sizes) / freedom))
    return Measurement(mean, max(mean - reach, 0.0), mean + reach)


def ratios_to_best(shares: Sequence[Share]) -> list[Measurement | None]:
    """Each rate over the highest, with intervals that hold together.

    The group that looks best may not be, so every pair is bounded. The ratio to the best is the
    least of a group's ratios to all groups, and its limits are the least of theirs.
    """
    rates, pairs = np.array([s.hits / s.rows for s in shares]), math.comb(len(shares), 2)
    if not (pairs and rates.any()):
        return [None] * len(shares)
    low, high = np.transpose([share.interval(ALPHA_OF_A_KIND / pairs) for share in shares])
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
        Measurement(float(rate / rates.max()), float(least[g].min()), float(1 / least[:, g].max()))
        for g, rate in enumerate(rates)
    ]
