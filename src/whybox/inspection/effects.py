"""One column's effect on the score, and its values in a form that is nobody's own."""

import math
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from whybox.attributions.table import ReadTable, TableGame
from whybox.data.column import Column
from whybox.data.dates import Duration
from whybox.data.frames import Value
from whybox.inspection.scored import Numbers, rounded

_QUANTILES, _MOST_STEPS = 25, 10_000
_MOST_CATEGORIES, _MOST_ASKED = 1000, 50
_TAIL, _RESOLUTION = 0.005, 50  # of a plot's axis: the rows beyond each end, and its fewest marks

Kind = Literal["categories", "numbers", "dates", "durations"]


@dataclass(frozen=True, eq=False)
class Effect:
    """The mean score at each value. `None` is a missing value, and comes last."""

    column: Hashable
    kind: Kind
    steps: bool  # each score holds from its value up to the next
    values: tuple[Value, ...]
    scores: Numbers
    errors: Numbers | None

    def __post_init__(self) -> None:
        errors = self.scores if self.errors is None else self.errors
        if not self.scores.shape == errors.shape == (len(self.values),):
            raise ValueError("an effect's scores do not fit its values")

    def series(self, numbers: np.ndarray, name: str) -> pd.Series:
        values = [np.nan if value is None else value for value in self.values]
        return pd.Series(numbers, pd.Index(values, name=self.column), name=name, copy=True)


@dataclass(frozen=True, eq=False)
class Spread:
    """A column's rounded values, with the count of rows of each. Dates are in days."""

    column: Hashable
    kind: Kind
    values: tuple[Value, ...]
    counts: Numbers
    of_point: Numbers  # for each row that plots show, its value's position

    def __post_init__(self) -> None:
        if len(self.counts) != len(self.values) or not set(self.of_point.tolist()) <= {
            *range(len(self.values))
        }:
            raise ValueError("a column's counts do not fit its values")


def effect_of(game: TableGame, j: int, column: Column) -> Effect:
    codes, cuts, kind = game.reference[:, j], np.empty(0), _kind(column)
    if read := isinstance(game, ReadTable):
        cuts = np.unique(game.terms.splits.cut[game.terms.splits.column == j])
    looked_up = isinstance(game, ReadTable) and not game.terms.ordered[j]
    held, counts = np.unique(codes[~np.isnan(codes)], return_counts=True)
    steps = bool(len(cuts) and len(held)) and kind != "categories" and not looked_up
    if kind == "categories" or looked_up:
        commonest = np.argsort(-counts, kind="stable")[: _MOST_CATEGORIES if read else _MOST_ASKED]
        values = held[np.sort(commonest)]
    elif steps:
        values = _steps(column, held, cuts)
    elif len(held) <= 2 * _QUANTILES:
        values = held
    else:
        marks = np.nanquantile(codes, np.linspace(_TAIL, 1 - _TAIL, _QUANTILES), method="nearest")
        values = np.unique(column.valid(rounded(marks, np.ptp(marks) / 1000)))
    values = np.append(values, [np.nan] * bool(np.isnan(codes).any()))
    scores, errors = game.dependence(j, values)
    name = str(column.name) if isinstance(column.name, str) else column.name
    return Effect(name, kind, steps, tuple(map(column.value, values.tolist())), scores, errors)


def _steps(column: Column, held: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """The least value, then a short one past each cut, with no value of X between the two."""
    cuts = cuts[(held[0] <= cuts) & (cuts < held[-1])]
    cuts = cuts[:: 1 + len(cuts) // _MOST_STEPS]
    starts = held[held.searchsorted(cuts, "right")]
    if column.integer:
        starts = np.floor(cuts) + 1
    elif not column.calendar:
        limits, coarsest = np.minimum(starts, np.append(cuts[1:], np.inf)), np.abs(held).max() or 1
        for digits in np.arange(12, 0, -1) - math.ceil(math.log10(coarsest)):
            short = column.stored(np.round(limits, digits))
            lower = column.stored(np.round(limits - 0.5 * 10.0**-digits, digits))
            for candidate in (lower, short):
                starts = np.where((cuts < candidate) & (candidate <= limits), candidate, starts)
    return np.unique([held[0], *starts])


def spread_of(name: Hashable, column: Column, codes: np.ndarray, shown: np.ndarray) -> Spread:
    kind, present = _kind(column), codes[~np.isnan(codes)]
    if kind != "categories" and len(present):
        low, high = np.quantile(present, [_TAIL, 1 - _TAIL], method="nearest")
        if low == high:
            low, high = present.min(), present.max()
        codes = rounded(codes.clip(low, high), (high - low) / _RESOLUTION)
    held, of_row, counts = np.unique(codes, return_inverse=True, return_counts=True)
    values = (
        column.value(code) if kind == "categories" or math.isnan(code) else code
        for code in held.tolist()
    )
    return Spread(name, kind, tuple(values), counts, of_row[shown])


def _kind(column: Column) -> Kind:
    if not column.numeric or column.flag or column.codes is not None:
        return "categories"
    if column.calendar:
        return "durations" if isinstance(column.end(column.low), Duration) else "dates"
    return "numbers"
