"""The box of bins that holds the most gain, less the price of its conditions.

A box is a mask of columns by bins. `climb` replaces one condition at a time with the best one
given the others, which one histogram a column settles exactly. Gains and prices share a unit:
the price of one plain condition.
"""

from typing import NamedTuple

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.rulebook.bins import MISSING, WIDTH

_LEAST_RISE = 1e-6  # far above the rounding of a sum, so that every step is a true rise
_PRICE_OF_MISSING = 0.2  # of adding "or is missing"


class BinnedRows(NamedTuple):
    """Rows as bins, and what conditions on them cost."""

    cells: np.ndarray  # rows by columns
    by_column: np.ndarray  # the same, transposed
    sizes: np.ndarray  # the bins of each column, without that of missing values
    numeric: np.ndarray
    prices: np.ndarray  # columns by bins
    max_conditions: int


@compiled
def inside(grid: BinnedRows, box: np.ndarray) -> np.ndarray:
    held = np.ones(len(grid.cells), np.bool_)
    for j in range(len(box)):
        if not box[j].all():
            allowed, cells = box[j], grid.by_column[j]
            for i in range(len(cells)):
                held[i] &= allowed[cells[i]]
    return held


@compiled
def price_of(grid: BinnedRows, box: np.ndarray) -> float:
    total = 0.0
    for j in range(len(box)):
        total += _price(grid, j, box[j])
    return total


@compiled
def climb(
    grid: BinnedRows, gains: np.ndarray, start: np.ndarray, harshness: np.ndarray
) -> np.ndarray:
    """A local best, with losses multiplied by each `harshness` in turn.

    Mild losses first let a box find a broad region before it is trimmed to a pure one.
    """
    box, columns = start.copy(), len(start)
    rows = np.flatnonzero(gains)
    # A row's count of conditions that it fails, and the sum of their columns.
    fails, blame = np.zeros(len(rows), np.int32), np.zeros(len(rows), np.int32)
    free, best, trial = np.ones(WIDTH, np.bool_), np.ones(WIDTH, np.bool_), np.ones(WIDTH, np.bool_)
    named = np.zeros(columns, np.bool_)
    for j in range(columns):
        if not box[j].all():
            named[j] = True
            _recount(grid.by_column[j], rows, j, free, box[j], fails, blame)
    for factor in harshness:
        while True:
            sums, held = _histograms(grid, rows, gains, factor, fails, blame)
            chosen, most, full = -1, _LEAST_RISE, named.sum() >= grid.max_conditions
            for j in range(columns):
                if named[j] or not full:
                    rise = _best_condition(grid, j, sums[j], trial) - held
                    rise += _price(grid, j, box[j]) if named[j] else 0.0
                    if rise > most:
                        chosen, most, best, trial = j, rise, trial, best
            if chosen < 0:
                break
            _recount(grid.by_column[chosen], rows, chosen, box[chosen], best, fails, blame)
            named[chosen] = not best.all()
            for b in range(WIDTH):  # a slice assignment takes seconds to compile
                box[chosen, b] = best[b]
    return box


@compiled
def _recount(
    cells: np.ndarray,
    rows: np.ndarray,
    j: int,
    before: np.ndarray,
    after: np.ndarray,
    fails: np.ndarray,
    blame: np.ndarray,
) -> None:
    for k in range(len(rows)):
        cell = cells[np.uintp(rows[k])]
        step = np.int32(before[cell]) - np.int32(after[cell])
        fails[k] += step
        blame[k] += step * j


@compiled
def _histograms(
    grid: BinnedRows,
    rows: np.ndarray,
    gains: np.ndarray,
    factor: float,
    fails: np.ndarray,
    blame: np.ndarray,
) -> tuple[np.ndarray, float]:
    """By column and bin, the gain of the rows that meet all other conditions; and the box's."""
    cells = grid.cells
    sums, held = np.zeros((cells.shape[1], WIDTH)), 0.0
    for k in range(len(rows)):
        if fails[k] > 1:
            continue
        i = np.uintp(rows[k])
        gain = min(gains[i], gains[i] * factor) if factor > 1 else max(gains[i], gains[i] * factor)
        if fails[k]:
            sums[blame[k], cells[i, blame[k]]] += gain
        else:
            held += gain
            for j in range(cells.shape[1]):
                sums[j, cells[i, j]] += gain
    return sums, held


@compiled
def _best_condition(grid: BinnedRows, j: int, sums: np.ndarray, allowed: np.ndarray) -> float:
    """Write it to `allowed`, and return its gain less its price. It may be no condition at all."""
    size, prices = grid.sizes[j], grid.prices[j]
    allowed[:] = False
    if grid.numeric[j]:
        _best_run(sums[:size], prices, allowed)
    else:
        _best_set(sums[:size], prices, allowed)
    allowed[MISSING] = sums[MISSING] > _PRICE_OF_MISSING
    total, value = sums[MISSING], sums[MISSING] * allowed[MISSING]
    for b in range(size):
        total += sums[b]
        value += sums[b] * allowed[b]
    value -= _price(grid, j, allowed)
    if value > total:
        return value
    allowed[:] = True
    return total


@compiled
def _best_run(sums: np.ndarray, prices: np.ndarray, allowed: np.ndarray) -> None:
    """Kadane's scan, in which each end that is a cut has its price."""
    best, low, high = -1.0, 0, 0  # no numbers at all, which reads "is missing"
    from_first, running, start = 0.0, -np.inf, 0
    for b in range(len(sums)):
        if b and running < -prices[b - 1]:
            running, start = -prices[b - 1], b
        from_first, running = from_first + sums[b], running + sums[b]
        end = prices[b] if b < len(sums) - 1 else 0.0
        if from_first - max(end, 1.0) > best:  # with no cut, it reads "is not missing"
            best, low, high = from_first - max(end, 1.0), 0, b + 1
        if running - end > best:
            best, low, high = running - end, start, b + 1
    allowed[low:high] = True


@compiled
def _best_set(sums: np.ndarray, prices: np.ndarray, allowed: np.ndarray) -> None:
    """The better of naming the categories that gain, and naming those that lose."""
    with_gains, without_losses = 0.0, 0.0
    for b in range(len(sums)):
        with_gains += max(sums[b] - prices[b], 0.0)
        without_losses += max(sums[b], -prices[b])
    for b in range(len(sums)):
        allowed[b] = sums[b] > (prices[b] if with_gains >= without_losses else -prices[b])


@compiled
def _price(grid: BinnedRows, j: int, allowed: np.ndarray) -> float:
    if allowed.all():
        return 0.0
    size, prices, within, without = grid.sizes[j], grid.prices[j], 0.0, 0.0
    if grid.numeric[j]:
        for b in range(size - 1):
            within += prices[b] * (allowed[b] != allowed[b + 1])
        return max(within, 1.0) + _PRICE_OF_MISSING * allowed[MISSING]
    for b in range(size):
        within += prices[b] * allowed[b]
        without += prices[b] * (not allowed[b])
    return 1 + min(within, without) + _PRICE_OF_MISSING * allowed[MISSING]
