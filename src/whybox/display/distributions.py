"""The geometry of the small charts that show a condition or a change against a column's values."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types

from whybox.data.conditions import Categories, Condition, Interval, value_text, value_words
from whybox.data.dates import Date, Duration, as_days
from whybox.data.frames import Value, plain
from whybox.data.set_aside import reason_to_set_aside

_BINS = 40
_TAIL = 0.005  # of the rows at each end may lie off the axis, so that outliers don't flatten it
_MOST_CATEGORIES = 8
_LEAST_HEIGHT = 4.0  # a bin that has any rows stays visible


class HistogramBar(NamedTuple):
    """Positions and sizes here are percentages of the chart."""

    left: float
    width: float
    height: float
    met: float  # the height of the rows that meet the condition


class Mark(NamedTuple):
    at: float
    label: str


@dataclass(frozen=True)
class Histogram:
    bars: list[HistogramBar]
    band: tuple[float, float] | None  # the condition's left edge and width
    ticks: list[Mark]
    marks: list[Mark | None]  # one for each value given; None for a missing value
    missing: float  # the share of rows that have no value
    missing_met: bool


class CategoryBar(NamedTuple):
    label: str
    share: float
    met: bool
    mark: int | None  # which of the given values this is


def chart(
    column: pd.Series, values: list[Value], condition: Condition | None = None
) -> Histogram | list[CategoryBar]:
    """The column's distribution, with `values` marked and the part that meets `condition`."""
    on_dates = isinstance(condition, Interval) and condition.on_dates
    periods, durations = isinstance(column.dtype, pd.PeriodDtype), column.dtype.kind == "m"
    timed = periods or durations or column.dtype.kind == "M"
    if on_dates or (timed and not isinstance(condition, Categories)):
        kind = Duration if durations else Date
        days = as_days(pd.Series(values, dtype=column.dtype if periods else object)).tolist()
        marked = [None if v is None else kind(day) for v, day in zip(values, days, strict=True)]
        label = _duration_label if durations else _date_label
        return _histogram(column, as_days(column), marked, condition, label)
    numeric = types.is_numeric_dtype(column) and not types.is_bool_dtype(column)
    by_value = isinstance(condition, Categories) and bool(condition.values)
    if numeric and not by_value and column.notna().any():
        numbers = column.to_numpy(dtype=float, na_value=np.nan)
        return _histogram(column, numbers, values, condition, _number_label)
    return _shares(column, values, condition)


def _number_label(number: float, whole: bool) -> str:
    return value_text(float(number if whole else f"{number:.4g}"))


def _date_label(days: float, whole: bool) -> str:
    return value_text(Date(np.floor(days)))


def _duration_label(days: float, whole: bool) -> str:
    return value_text(Duration(round(days * 86_400) / 86_400))


def _histogram(
    column: pd.Series,
    numbers: np.ndarray,
    values: Sequence[Value],
    condition: Condition | None,
    end_label: Callable[[float, bool], str],
) -> Histogram:
    present = ~np.isnan(numbers)
    met = condition.covers(column.to_frame()) if condition else np.zeros(len(column), bool)
    ends = [condition.low, condition.high] if isinstance(condition, Interval) else []
    limits = [end for end in ends if np.isfinite(end)]
    bulk = np.quantile(numbers[present], [_TAIL, 1 - _TAIL], method="nearest")
    shown = [*bulk, *limits, *(float(value) for value in values if value is not None)]
    low, high = min(shown), max(shown)
    if whole := not (numbers[present] % 1).any():  # each bin takes equally many whole numbers
        edges = np.floor(low) - 0.5 + np.ceil((high - low + 1) / _BINS) * np.arange(_BINS + 1)
        edges = edges[: np.searchsorted(edges, high, "right") + 1]
    else:
        edges = np.histogram_bin_edges([low, high], _BINS)

    def at(number: float) -> float:
        return round(float(np.clip((number - edges[0]) / np.ptp(edges), 0, 1)) * 100, 2)

    inside = np.clip(numbers, low, high)
    counts, met_counts = (np.histogram(inside[rows], edges)[0] for rows in (present, present & met))
    heights = np.maximum(100 * counts / counts.max(), _LEAST_HEIGHT)
    slot = 100 / len(counts)
    bars = [
        HistogramBar(*np.round([(i + 0.08) * slot, 0.84 * slot, h, h * hits / count], 2).tolist())
        for i, (h, count, hits) in enumerate(zip(heights, counts, met_counts, strict=True))
        if count
    ]
    band = None
    if isinstance(condition, Interval):
        start, stop = condition.low, condition.high
        if whole:  # to the edges of the bars of the first and last whole number inside
            start = np.floor(start) + 0.5 if condition.low_open else np.ceil(start) - 0.5
            stop = np.ceil(stop) - 0.5 if condition.high_open else np.floor(stop) + 0.5
        band = (at(start), round(at(stop) - at(start), 2))
    ticks = [Mark(at(limit), value_words(limit)) for limit in dict.fromkeys(limits)]
    if len(ticks) == 2 and ticks[1].at - ticks[0].at < 16:
        ticks = [Mark((ticks[0].at + ticks[1].at) / 2, f"{ticks[0].label} to {ticks[1].label}")]
    others_ids = reason_to_set_aside(column.dropna()) == "identifiers"  # as the ends would be
    for end, beyond, more in (
        (low, np.nanmin(numbers) < low, " or less"),
        (high, np.nanmax(numbers) > high, " or more"),
    ):
        if not others_ids and all(abs(tick.at - at(end)) > 28 for tick in ticks):
            label = end_label(end, whole)
            ticks.append(Mark(at(end), label + more * bool(beyond)))
    holds = condition.holds if isinstance(condition, Interval) else np.isfinite
    marks = [None if v is None else Mark(at(float(v)), value_words(v, same=holds)) for v in values]
    return Histogram(
        bars, band, ticks, marks, 1 - present.mean(), bool(condition and condition.missing)
    )


def _shares(
    column: pd.Series, values: list[Value], condition: Condition | None
) -> list[CategoryBar]:
    """The marked values and the commonest others. The rest are pooled, met apart from unmet."""
    counts = column.value_counts(normalize=True, dropna=False)
    shares = {plain(value): share for value, share in counts.items() if share}
    shares |= {value: 0.0 for value in values if value not in shares}
    met = np.zeros(len(shares), bool)
    if condition:
        met = condition.covers(pd.DataFrame({condition.feature: list(shares)}, dtype=object))
    # The other values of an identifier or a text are other people's.
    most = _MOST_CATEGORIES if condition and not reason_to_set_aside(column.dropna()) else 0
    rows = []
    pooled: dict[bool, list[float]] = {True: [], False: []}
    for rank, ((value, share), meets) in enumerate(zip(shares.items(), met.tolist(), strict=True)):
        mark = values.index(value) if value in values else None
        if mark is not None or rank < most - 2 or len(shares) <= most:
            rows.append(CategoryBar(value_words(value), share, meets, mark))
        elif condition:
            pooled[meets].append(share)
    rows += [CategoryBar(f"{len(p)} more", sum(p), meets, None) for meets, p in pooled.items() if p]
    return sorted(rows, key=lambda row: not row.met if condition else row.mark or 0)
