"""Move a rule's thresholds to round numbers. This comes before the rule is tested."""

import math
from dataclasses import replace

import numpy as np

from whybox.data.boxes import Box
from whybox.data.column import Column
from whybox.data.conditions import Interval
from whybox.data.rounding import round_numbers
from whybox.rules.certified.bins import Cuts
from whybox.search.instance import Instance

_INWARD = 0.06  # the share of a condition's rows that an end may give up
OUTWARD = 0.4  # the share that it may take in, as a multiple of the errors allowed


def rounded(
    box: Box, instance: Instance, cuts: dict[int, Cuts], flips: np.ndarray, outward: float
) -> Box:
    """The row stays inside each condition, and the values of `flips` that are outside stay so."""
    return {
        j: _rounded(c, instance.schema[j], cuts[j], instance.row[j], flips[:, j], outward)
        if isinstance(c, Interval)
        else c
        for j, c in box.items()
    }


def _rounded(
    interval: Interval, column: Column, cuts: Cuts, own: float, flips: np.ndarray, outward: float
) -> Interval:
    values, rows_below = cuts.values, cuts.rows_below
    inside = np.flatnonzero(interval.holds(values))
    if not len(inside):
        return interval
    first, last, flips = inside[0], inside[-1] + 1, flips[~interval.holds(flips)]
    rows = rows_below[last] - rows_below[first]
    gained, lost = outward * rows, _INWARD * rows

    def kept(at: int) -> float:
        return values[min(max(at, first), last - 1)]

    def readable(number: float) -> bool:
        # A float32 0.1 is above 0.1 or equal to it, depending on who compares them.
        stored = column.stored(np.array([number]))[0]
        if column.integer or stored == number:
            return not column.integer or number == int(number)
        return not (stored == own or stored in flips or stored in values)

    def roundest(end: str, inner: float, outer: float) -> Interval:
        """With the roundest such end that holds the value `inner` and not `outer`."""
        for number in round_numbers(getattr(interval, end), inner, outer):
            moved = (
                replace(interval, low=number) if end == "low" else replace(interval, high=number)
            )
            if moved.holds(np.array([inner, outer])).tolist() == [True, False] and readable(number):
                return moved
        return interval

    if interval.low > -math.inf:
        inner = kept(rows_below.searchsorted(rows_below[first] + lost, side="right") - 1)
        outer = values[max(rows_below.searchsorted(rows_below[first] - gained) - 1, 0)]
        interval = roundest("low", np.fmin(inner, own), max([outer, *flips[flips < inner]]))
    if interval.high < math.inf:
        inner = kept(rows_below.searchsorted(rows_below[last] - lost) - 1)
        beyond = rows_below.searchsorted(rows_below[last] + gained, side="right") - 1
        outer = values[min(beyond, len(values) - 1)]
        interval = roundest("high", np.fmax(inner, own), min([outer, *flips[flips > inner]]))
    return interval
