"""A box of changed rows: its cheapest row, and how it is narrowed and cut in two.

A box is one vector: each column's least value, each column's greatest, and the effort of each
level of the model's `Additive`, which is infinite where the box lacks that level.
"""

import math
from typing import NamedTuple

import numpy as np

from whybox.core.compiled import inlined, kernel

UP, DOWN = np.intp(1), np.intp(-1)  # a plain 1 or -1 would have its callee compiled anew
_ON_STEP = 1e-9  # of a step
_MOST_ROUNDS = 10_000


class Moves(NamedTuple):
    """What one row may change to, and at what effort. The arrays go by column, unless said."""

    own: np.ndarray
    home: np.ndarray  # `own`, or where a missing number is best filled
    price: np.ndarray  # of moving a number at all; 0 for a column that only follows another
    rate: np.ndarray  # of each unit that it moves
    origin: np.ndarray  # it takes this value plus whole steps
    step: np.ndarray  # 0 for any number
    span_starts: np.ndarray
    spans: np.ndarray  # the (low, high) stretches that it may lie in, of all columns end to end
    ordered: np.ndarray
    level_starts: np.ndarray
    levels: np.ndarray
    bounds: np.ndarray  # (a, its weight, b, its weight, the most that the weighted two add up to)
    exclusions: np.ndarray  # (a, value, b, low, high): no row has both
    max_changes: int


@kernel
def nearest(moves: Moves, j: int, value: float, side: int) -> float:
    """The first number that column j may hold from `value` on, up or down by `side`."""
    step, found = moves.step[j], side * math.inf
    first, last = moves.span_starts[j], moves.span_starts[j + 1]
    for k in range(last - first):
        at = first + k if side > 0 else last - 1 - k
        start, end = moves.spans[at, (1 - side) // 2], moves.spans[at, (1 + side) // 2]
        number = value if side * value > side * start else start
        if side * number <= side * end:
            if step:
                steps = np.ceil(side * (number - moves.origin[j]) / step - _ON_STEP)
                number = moves.origin[j] + side * steps * step
            if side * (number - end) <= _ON_STEP * step:
                found = number
                break
    own = moves.own[j]
    return own if side * value <= side * own <= side * found + _ON_STEP * step else found


@kernel
def beyond(moves: Moves, j: int, cut: float, side: int) -> float:
    """The same, for the numbers above a cut, or those at most that."""
    found = nearest(moves, j, np.nextafter(cut, math.inf) if side > 0 else cut, side)
    if (found > cut) != (side > 0):  # a step lies within rounding of the cut
        found = nearest(moves, j, found + side * 4 * _ON_STEP * moves.step[j], side)
    return found


@kernel
def effort_at(moves: Moves, j: int, number: float) -> float:
    if number == moves.own[j]:
        return 0.0
    return moves.price[j] + moves.rate[j] * abs(number - moves.home[j])


@kernel
def settle(
    moves: Moves, box: np.ndarray, budget: float, row: np.ndarray, level: np.ndarray,
    efforts: np.ndarray,
) -> tuple[float, int]:  # fmt: skip
    """Narrow the box to what the bounds and the budget allow, and put its cheapest row in `row`.

    Returns that row's effort, which is NaN if the bounds do not come to rest, and how many more
    columns may change. Once they rest, the nearest number of every column keeps them all, since
    a bound only ever pushes it away from its own. `excluded` sees to the other values.
    """
    width = len(row)
    for _ in range(_MOST_ROUNDS):
        spent, spare = 0.0, moves.max_changes
        for j in range(width):
            low, high = box[j], box[width + j]
            efforts[j], level[j] = math.inf, -1
            if moves.ordered[j] and low <= high:
                row[j] = moves.home[j]
                if row[j] != moves.own[j] and low < row[j] < high:
                    row[j] = nearest(moves, j, row[j], UP)
                row[j] = low if row[j] < low else high if row[j] > high else row[j]
                efforts[j] = effort_at(moves, j, row[j])
            for k in range(moves.level_starts[j], moves.level_starts[j + 1]):
                if moves.levels[k] < low or moves.levels[k] > high:
                    box[2 * width + k] = math.inf
                elif box[2 * width + k] < efforts[j] or (
                    box[2 * width + k] == efforts[j] == 0  # as for a column that follows
                    and abs(moves.levels[k] - moves.home[j]) < abs(row[j] - moves.home[j])
                ):
                    efforts[j], row[j] = box[2 * width + k], moves.levels[k]
                    level[j] = k - moves.level_starts[j]
            spent += efforts[j]
            spare -= efforts[j] > 0
        if spent >= budget or spare < 0:
            return math.inf, 0
        for j in range(width):
            most = efforts[j] + budget - spent if spare or efforts[j] else 0.0
            _keep_within(moves, box, j, most)
        if not _pushed(moves, box, row):
            return spent, spare
    return math.nan, 0


@kernel
def _keep_within(moves: Moves, box: np.ndarray, j: int, effort: float) -> None:
    width = len(moves.own)
    low, high = math.inf, -math.inf
    if moves.ordered[j]:
        if effort < moves.price[j]:
            if box[j] <= moves.own[j] <= box[width + j]:
                low = high = moves.own[j]
        else:
            low, high = box[j], box[width + j]
            reach = (effort - moves.price[j]) / moves.rate[j] if moves.rate[j] else math.inf
            if low < moves.home[j] - reach:
                low = nearest(moves, j, moves.home[j] - reach, UP)
            if high > moves.home[j] + reach:
                high = nearest(moves, j, moves.home[j] + reach, DOWN)
    for k in range(moves.level_starts[j], moves.level_starts[j + 1]):
        if box[2 * width + k] > effort:
            box[2 * width + k] = math.inf
        elif box[2 * width + k] < math.inf:
            low = moves.levels[k] if moves.levels[k] < low else low
            high = moves.levels[k] if moves.levels[k] > high else high
    box[j], box[width + j] = low, high


@kernel
def _pushed(moves: Moves, box: np.ndarray, row: np.ndarray) -> bool:
    """Narrow the box by each bound. Whether that leaves `row` outside it."""
    width, pushed = len(row), False
    for k in range(2 * len(moves.bounds)):
        j, weight, i, theirs, most = _bound(moves, k)
        limit = (most - theirs * box[i + width * (theirs < 0)]) / weight
        side, end = (-1, width + j) if weight > 0 else (1, j)
        # A missing value keeps every bound.
        if side * box[end] < side * limit and not math.isnan(row[i] + row[j]):
            box[end] = nearest(moves, j, limit, side) if moves.ordered[j] else limit
            pushed |= side * row[j] < side * box[end]
    return pushed


@kernel
def excluded(moves: Moves, box: np.ndarray, row: np.ndarray) -> tuple[int, float]:
    """A column and a cut that part the box, if its row is an excluded one.

    The column is -1 if it is not, and the cut is NaN if all the box's rows are.
    """
    width = len(row)
    for k in range(len(moves.exclusions)):
        a, value = int(moves.exclusions[k, 0]), moves.exclusions[k, 1]
        b, low, high = int(moves.exclusions[k, 2]), moves.exclusions[k, 3], moves.exclusions[k, 4]
        if row[a] == value and low <= row[b] <= high:
            for j, least, most in ((a, value, value), (b, low, high)):
                if box[j] < least:
                    return j, np.nextafter(least, -math.inf)
                if box[width + j] > most:
                    return j, most
            return a, math.nan
    # A filled number, or a level whose own is gone, may start on the wrong side of a bound.
    for k in range(2 * len(moves.bounds)):
        j, weight, i, theirs, most = _bound(moves, k)
        if not (moves.ordered[j] and moves.own[j] == moves.own[j]):
            cut = (most - theirs * row[i]) / weight
            cut = cut if weight > 0 else np.nextafter(cut, -math.inf)
            if (row[j] > cut if weight > 0 else row[j] <= cut) and box[j] <= cut < box[width + j]:
                return j, cut
    return -1, 0.0


@inlined
def _bound(moves: Moves, k: int) -> tuple[int, float, int, float, float]:
    """Each bound comes twice, once with each of its columns first."""
    bounds, at, mine, other = moves.bounds, k // 2, 2 * (k % 2), 2 - 2 * (k % 2)
    j, i = int(bounds[at, mine]), int(bounds[at, other])
    return j, bounds[at, mine + 1], i, bounds[at, other + 1], bounds[at, 4]


@kernel
def keep_side(
    moves: Moves, box: np.ndarray, j: int, cut: float, goes_right: np.ndarray, start: int,
    right: bool,
) -> None:  # fmt: skip
    """Levels go as `goes_right` has them from `start` on, or by the cut if that is negative.

    A missing value then goes left, unless the cut is infinite.
    """
    width = len(moves.own)
    if moves.ordered[j]:
        if right and box[j] <= cut:
            box[j] = beyond(moves, j, cut, UP) if cut < math.inf else cut
        elif not right and box[width + j] > cut:
            box[width + j] = beyond(moves, j, cut, DOWN)
    for k in range(moves.level_starts[j], moves.level_starts[j + 1]):
        if start >= 0:
            side = goes_right[start + k - moves.level_starts[j]]
        else:
            side = cut == math.inf if math.isnan(moves.levels[k]) else moves.levels[k] > cut
        if side != right:
            box[2 * width + k] = math.inf
