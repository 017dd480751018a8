"""Each column's values in a few dozen bins. A candidate condition is a set of bins."""

from typing import NamedTuple

import numpy as np

from whybox.core.compiled import compiled
from whybox.data.boxes import categories_condition, cut_condition
from whybox.data.conditions import Condition
from whybox.data.rounding import short_between, short_cut
from whybox.search.reference import Reference

_LEVELS = 28  # quantile cuts of a number, or common categories
_TAILS = (0.005, 0.015, 0.985, 0.995)
WIDTH = 40  # bins at most: the above, the missing value's, and those that the row's own value adds
MISSING = 0  # the bin of a missing value


class Cuts(NamedTuple):
    """A numeric column's distinct values, the rows below each, and the thresholds between some."""

    values: np.ndarray
    rows_below: np.ndarray
    thresholds: np.ndarray


def column_cuts(reference: Reference, j: int) -> Cuts:
    values, counts = reference.tally(j)
    present = values.searchsorted(np.nan)
    values, counts = values[:present], counts[:present]
    # Distinct values count too, so that the tail of a mostly-zero column gets cuts.
    mass = np.cumsum(0.7 * counts / counts.sum() + 0.3 / max(1, len(values)))
    if len(values) <= _LEVELS:
        first = last = np.arange(len(values) - 1)
    else:
        levels = np.concatenate([np.arange(1, _LEVELS) / _LEVELS, _TAILS])
        slack = np.minimum(1 / _LEVELS, np.minimum(levels, 1 - levels)) / 4
        first, last = np.minimum(
            np.searchsorted(mass, [levels - slack, levels + slack]), len(values) - 2
        )
    column, thresholds = reference.schema[j], {}
    for a, b in zip(first, last, strict=True):
        cut = short_between(values[a], values[b + 1])
        stored = column.stored(np.array([cut]))[0]
        below = min(values.searchsorted(stored, side="right") - 1, len(values) - 2)
        # A float32 0.1 is above 0.1 or equal to it, depending on who compares them.
        ambiguous = stored != cut and stored in values[below : below + 2]
        thresholds[below] = short_cut(values[below], values[below + 1]) if ambiguous else cut
    rows_below = np.cumsum(np.append(0, counts), dtype=np.int32)
    return Cuts(values, rows_below, np.sort(np.array([*thresholds.values()], float)))


class Bins:
    """The bins round one row: its own value always has a bin to itself."""

    def __init__(self, reference: Reference, cuts: dict[int, Cuts], row: np.ndarray) -> None:
        self._schema = schema = reference.schema
        self.thresholds = np.full((len(schema), WIDTH), np.inf)
        self.mass = np.zeros((len(schema), WIDTH))  # the share of reference rows in each bin
        self._lookups = [np.zeros(0, np.uint8)] * len(schema)
        for j in np.flatnonzero(schema.usable).tolist():
            if schema[j].numeric:
                self._bin_numbers(j, cuts[j], row[j], len(reference))
            else:
                self._bin_categories(j, *reference.tally(j), row[j])
        self._starts = np.cumsum([0, *map(len, self._lookups)])
        self._lookup = np.concatenate(self._lookups)
        self.own = self.of(row[None])[:, 0]
        columns = np.arange(len(schema))
        self.mass[columns, self.own] = np.maximum(self.mass[columns, self.own], 0.5)
        self.mass /= self.mass.sum(axis=1, keepdims=True)

    def of(self, codes: np.ndarray) -> np.ndarray:
        """The bins of the rows, a column of `codes` to a row of the result."""
        codes = np.ascontiguousarray(codes.T)
        return _assign(codes, self._schema.numeric, self.thresholds, self._lookup, self._starts)

    def condition(self, j: int, allowed: np.ndarray) -> Condition:
        column = self._schema[j]
        if not column.numeric:
            return categories_condition(column, allowed[self._lookups[j]], allowed[MISSING])
        edges = np.append(-np.inf, self.thresholds[j])
        kept = np.flatnonzero(allowed[1:])
        above, up_to = (edges[kept[0]], edges[kept[-1] + 1]) if len(kept) else (0, 0)
        return cut_condition(column, above, up_to, allowed[MISSING])

    def _bin_numbers(self, j: int, cuts: Cuts, own: float, rows: int) -> None:
        values, rows_below, thresholds = cuts
        if not np.isnan(own):
            i, k = values.searchsorted(own), values.searchsorted(own, side="right")
            before = values[i - 1] if i else -np.inf
            after = values[k] if k < len(values) else np.inf
            round_own = [short_cut(before, own)] if i else []
            round_own += [short_cut(own, after)] if k < len(values) else []
            thresholds = np.concatenate(
                [thresholds[thresholds < before], round_own, thresholds[thresholds >= after]]
            )
        self.thresholds[j, : len(thresholds)] = thresholds
        running = rows_below[values.searchsorted(self.thresholds[j, :-1], side="right")]
        self.mass[j, 1:] = np.diff(running, prepend=0)
        self.mass[j, MISSING] = rows - rows_below[-1]

    def _bin_categories(self, j: int, codes: np.ndarray, counts: np.ndarray, own: float) -> None:
        missing = np.isnan(codes)
        present = codes[~missing].astype(np.intp)
        common = present[np.argsort(-counts[~missing], kind="stable")[: WIDTH - 3]]
        lookup = np.full(len(self._schema[j].labels), len(common) + 1, np.uint8)  # the rare ones
        lookup[common] = np.arange(1, len(common) + 1)
        if not np.isnan(own) and own not in common:
            lookup[int(own)] = len(common) + 2
        self._lookups[j] = lookup
        self.mass[j] = np.bincount(lookup[present], counts[~missing], WIDTH)
        self.mass[j, MISSING] = counts[missing].sum()


@compiled
def _assign(
    columns: np.ndarray,
    numeric: np.ndarray,
    thresholds: np.ndarray,
    lookup: np.ndarray,
    starts: np.ndarray,
) -> np.ndarray:
    bins = np.zeros(columns.shape, np.uint8)
    for j in range(len(columns)):
        values, out = columns[j], bins[j]
        if numeric[j]:
            for i in range(len(values)):
                out[i] = values[i] == values[i]
            for threshold in thresholds[j]:  # a pass a threshold vectorizes; a search does not
                if threshold < np.inf:
                    for i in range(len(values)):
                        out[i] += values[i] > threshold
        elif starts[j + 1] > starts[j]:
            for i in range(len(values)):
                if values[i] == values[i]:
                    out[i] = lookup[starts[j] + int(values[i])]
    return bins
