"""Thresholds are chosen short, so that printing them needs no rounding."""

import math

_DIGITS_TRIED = 18


def short_between(low: float, high: float) -> float:
    """The number with the fewest digits strictly between the two; `low` if there is none."""
    low, high = float(low), float(high)
    if low < high:
        middle, coarsest = low / 2 + high / 2, -math.ceil(math.log10(high - low)) - 1
        for digits in range(coarsest, coarsest + _DIGITS_TRIED):
            if low < (rounded := round(middle, digits)) < high:
                return rounded + 0.0
    return low


def short_cut(below: float, above: float) -> float:
    """A threshold that parts two values, clear of both, so that float32 data reads it the same."""
    clearance = (above - below) / 8
    cut = short_between(below + clearance, above - clearance)
    return cut if cut < above else float(below)
