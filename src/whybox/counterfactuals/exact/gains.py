"""The most that the rows of a box can gain on its cheapest row, for the effort that is left.

The gain is bounded by a sum with one term a column. Each column then has a few offers, each an
effort and a gain, and the best choice among them is a knapsack problem, which Lagrange's
relaxation bounds in turn.
"""

import math
from typing import NamedTuple

import numpy as np

from whybox.core.compiled import inlined, kernel
from whybox.counterfactuals.exact.boxes import Moves, beyond, effort_at

RUNGS = 8  # that the way from a number to each end of the box is cut into
EFFORT, GAIN, COLUMN, TARGET = range(4)  # of an offer. Its target is a split, or else a value
_STAMP, _RIGHT, _EXTRA, _RUNG = range(4)  # what is known of a split in the current box
_MOST_PRICES = 12
_FEW = 16  # a limit on more new columns than this costs more to keep than it gains
_NEARLY, _LESS, _MORE, _LIGHTEST = 0.7, 0.95, 1.03, 0.01  # chosen on synthetic sets
_at = np.uintp  # an index with no sign spares the test for a negative one
_NONE = np.intp(0)  # a plain 0 would have its callee compiled anew


class Terms(NamedTuple):
    """An `Additive`'s arrays, with the most and the least of each total below each node."""

    nodes: np.ndarray
    most: np.ndarray
    least: np.ndarray
    first_total: np.ndarray
    column: np.ndarray
    cut: np.ndarray
    start: np.ndarray
    right: np.ndarray
    base: np.ndarray
    slopes: np.ndarray
    terms: np.ndarray


class Scratch(NamedTuple):
    """The kernels allocate nothing."""

    row: np.ndarray  # the box's cheapest
    level: np.ndarray
    efforts: np.ndarray
    totals: np.ndarray  # and last a 0, for a lead of one total over none
    leaves: np.ndarray
    splits: np.ndarray
    offers: np.ndarray
    rungs: np.ndarray  # by column, direction and rung: its offer
    credit: np.ndarray  # the same: the gain that one tree has laid there
    touched: np.ndarray
    waiting: np.ndarray  # (node, length of its path, the split that leads to it)
    path: np.ndarray  # (column, extra effort, rung, that effort so far, columns new so far)
    chosen: np.ndarray  # by column: (profit, offer)
    counts: np.ndarray  # the stamp of the current box, and the steps of work left
    weights: np.ndarray  # by column: how much of a leaf's gain it is credited with, beside others


@kernel
def _look_at(model: Terms, moves: Moves, box: np.ndarray, s: Scratch, split: int) -> None:
    """Which way the row goes, and what the other way takes."""
    j, width, cut = model.column[split], len(s.row), model.cut[split]
    first, start = moves.level_starts[j], model.start[split]
    right = s.row[j] > cut if s.level[j] < 0 else model.right[start + s.level[j]]
    effort, rung, mixed = math.inf, 0, False
    for k in range(first, moves.level_starts[j + 1]):
        mixed |= box[2 * width + k] < math.inf
        if model.right[start + k - first] != right and box[2 * width + k] < effort:
            effort = box[2 * width + k]
    low, high = box[j], box[width + j]
    if moves.ordered[j] and low <= high and (low <= cut if right else high > cut):
        number = low if moves.home[j] < low else high if moves.home[j] > high else moves.home[j]
        if (number > cut) == right:
            number = beyond(moves, j, cut, -1 if right else 1)
        own = effort_at(moves, j, number)
        effort = own if own < effort else effort
        if not mixed:
            share = (number - s.row[j]) / ((low if right else high) - s.row[j])
            rung = RUNGS * right + (int(RUNGS * share) if share < 1 else RUNGS - 1)
    s.splits[split, _STAMP], s.splits[split, _RIGHT] = s.counts[0], right
    s.splits[split, _EXTRA], s.splits[split, _RUNG] = effort - s.efforts[j], 2 * RUNGS * j + rung


@kernel
def add_totals(model: Terms, moves: Moves, box: np.ndarray, s: Scratch, tops: np.ndarray) -> None:
    """Of the box's row. Each tree's top moves down to its first split that the box straddles."""
    nodes, splits, totals = model.nodes, s.splits, s.totals
    s.counts[0] += 1
    stamp, steps = s.counts[0], len(tops) + 4 * len(s.row) + len(moves.bounds)
    for c in range(len(model.base)):
        totals[c] = model.base[c]
        for j in range(0 if len(tops) else len(s.row)):
            listed = model.terms[moves.level_starts[j] + s.level[j], c]
            totals[c] += model.slopes[j, c] * s.row[j] if s.level[j] < 0 else listed
    for t in range(len(tops)):
        node = top = _at(tops[t])
        while nodes[node, 0] >= 0:
            split = _at(nodes[node, 0])
            if splits[split, _STAMP] != stamp:
                _look_at(model, moves, box, s, split)
            child = _at(nodes[node, _at(1 + int(splits[split, _RIGHT]))])
            if node == top and splits[split, _EXTRA] == math.inf:
                top = child
            node, steps = child, steps + 1
        tops[t], s.leaves[t] = top, node
        for c in range(model.most.shape[1]):
            totals[_at(model.first_total[t] + c)] += model.most[node, c]
    s.counts[1] -= steps


@kernel
def tree_offers(
    model: Terms, moves: Moves, box: np.ndarray, s: Scratch, tops: np.ndarray, plus: int,
    minus: int, room: float, spare: int, longest: int,
) -> tuple[int, float]:  # fmt: skip
    """The count of offers for the lead of one total over another, and the sum of the trees' best.

    Each better leaf within reach needs some columns to move. Whatever of its gain those do not
    yet have credit for in that tree is shared among them, so their sum covers every leaf. Paths
    with over `longest` moves are left out, which makes a guess of the bound.
    """
    nodes, most, least, splits = model.nodes, model.most, model.least, s.splits
    rungs, credit, waiting, path = s.rungs, s.credit, s.waiting, s.path
    for rung in range(len(rungs)):
        rungs[rung, EFFORT], rungs[rung, GAIN] = math.inf, 0.0
    stamp, steps, bound = s.counts[0], len(rungs) // 4, 0.0
    for t in range(len(tops)):
        up, down = plus - model.first_total[t], minus - model.first_total[t]
        rises, falls = 0 <= up < most.shape[1], 0 <= down < most.shape[1]
        if tops[t] == s.leaves[t] or not (rises or falls):
            continue
        high, low, leaf = _at(up * rises), _at(down * falls), _at(s.leaves[t])
        own = rises * most[leaf, high] - falls * least[leaf, low]
        waiting[0, 0], waiting[0, 1], waiting[0, 2] = tops[t], 0, -1
        count, touched, best = 1, 0, 0.0
        while count:
            count -= 1
            node, length = _at(waiting[_at(count), 0]), waiting[_at(count), 1]
            if waiting[_at(count), 2] >= 0:
                split = _at(waiting[_at(count), 2])
                length = _extend(path, length, model.column[split], splits, split, s.efforts)
                at = _at(splits[split, _RUNG])
                if splits[split, _EXTRA] < rungs[at, EFFORT]:
                    rungs[at, EFFORT], rungs[at, TARGET] = splits[split, _EXTRA], split
            covered = 0.0
            for k in range(length):
                if _is_last(path, k, length):
                    covered += credit[_at(path[k, 2])]
            while True:
                gain = (most[node, high] if rises else 0.0) - (least[node, low] if falls else 0.0)
                gain -= own
                if nodes[node, 0] < 0 or gain <= covered:
                    break
                split = _at(nodes[node, 0])
                if splits[split, _STAMP] != stamp:
                    _look_at(model, moves, box, s, split)
                right, steps = int(splits[split, _RIGHT]), steps + 1
                if splits[split, _EXTRA] < room and length < longest:
                    end = _extend(path, length, model.column[split], splits, split, s.efforts) - 1
                    if path[_at(end), 3] < room and path[_at(end), 4] <= spare:
                        at = _at(count)
                        waiting[at, 0], waiting[at, 1] = nodes[node, _at(2 - right)], length
                        waiting[at, 2] = split
                        count, steps = count + 1, steps + 2
                node = _at(nodes[node, _at(1 + right)])
            best = gain if gain > best else best
            if gain <= covered:
                continue
            weight = 0.0
            for k in range(length):
                if _is_last(path, k, length):
                    own_weight = s.weights[_at(path[k, 0])]
                    weight = weight + path[k, 1] * own_weight + 0.01 * own_weight
            for k in range(length):
                if _is_last(path, k, length):
                    first = _at(path[k, 2])
                    ladder = first - first % _at(RUNGS)
                    if not credit[ladder + _at(RUNGS - 1)]:
                        s.touched[_at(touched)], touched = ladder, touched + 1
                    share = (path[k, 1] + 0.01) * s.weights[_at(path[k, 0])]
                    raised = credit[first] + (gain - covered) * share / weight
                    for step in range(RUNGS):  # all of them, so that no branch is mispredicted
                        at = ladder + _at(step)
                        credit[at] = raised if (at >= first) & (raised > credit[at]) else credit[at]
        for k in range(touched):
            for step in range(RUNGS):
                at = _at(s.touched[k] + step)
                rungs[at, GAIN] += credit[at]
                credit[at] = 0.0
        bound += best
    s.counts[1] -= steps
    count = int(_NONE)
    for rung in range(len(rungs)):
        if rungs[rung, EFFORT] < math.inf and rungs[rung, GAIN] > 0:
            count = _offer(
                s.offers, count, rung // (2 * RUNGS), rungs[rung, EFFORT], rungs[rung, GAIN],
                rungs[rung, TARGET],
            )  # fmt: skip
    return count, bound


@inlined
def _extend(
    path: np.ndarray, length: int, j: int, splits: np.ndarray, split: int, efforts: np.ndarray
) -> int:
    """The path's length with a move across this split, unless it has moved that far already."""
    paid, extra = -1.0, splits[split, _EXTRA]
    for k in range(length):
        paid = path[k, 1] if path[k, 0] == j else paid
    if extra <= paid:
        return length
    new, last = _at(length), _at(length - 1)
    path[new, 0], path[new, 1], path[new, 2] = j, extra, splits[split, _RUNG]
    path[new, 3] = (extra if paid < 0 else extra - paid) + (path[last, 3] if length else 0)
    is_new = (extra > 0) & (efforts[_at(j)] == 0) & (paid <= 0)
    path[new, 4] = is_new + (path[last, 4] if length else 0)
    return length + 1


@inlined
def _is_last(path: np.ndarray, k: int, length: int) -> bool:
    """Of the path's moves in that column."""
    later = k + 1
    while later < length and path[_at(later), 0] != path[_at(k), 0]:
        later += 1
    return later == length


@inlined
def _offer(offers: np.ndarray, count: int, j: int, effort: float, gain: float, to: float) -> int:
    offers[count, COLUMN], offers[count, EFFORT] = j, effort
    offers[count, GAIN], offers[count, TARGET] = gain, to
    return count + 1


@kernel
def line_offers(
    model: Terms, moves: Moves, box: np.ndarray, s: Scratch, plus: int, minus: int, grain: float
) -> int:
    """For a linear model: each level, and the better end of each number."""
    width, count, slopes, terms = len(s.row), int(_NONE), model.slopes, model.terms
    for j in range(width):
        slope, first = slopes[j, plus] - slopes[j, minus], moves.level_starts[j]
        at = first + s.level[j]
        own = slope * s.row[j] if s.level[j] < 0 else terms[at, plus] - terms[at, minus]
        end = box[j + width * (slope > 0)]
        if moves.ordered[j] and box[j] <= box[width + j] and slope * end - own > grain:
            extra = effort_at(moves, j, end) - s.efforts[j]
            count = _offer(s.offers, count, j, extra, slope * end - own, end)
        for k in range(first, moves.level_starts[j + 1]):
            gain, extra = terms[k, plus] - terms[k, minus] - own, box[2 * width + k] - s.efforts[j]
            if gain > grain and extra < math.inf:
                count = _offer(s.offers, count, j, extra, gain, moves.levels[k])
    s.counts[1] -= 10 * (count + width)
    return count


@kernel
def knapsack(s: Scratch, count: int, room: float, spare: int) -> tuple[float, float]:
    """A bound on the gain from one offer a column, and the price of effort that gives it.

    Each price makes a choice, whose profit is a line in the price. The next price is where the
    last choice that overspent crosses the last that did not.
    """
    offers, chosen = s.offers, s.chosen
    price, bound = 0.0, math.inf
    over_gain, over_effort, under_gain, under_effort = 0.0, 0.0, 0.0, 0.0
    for _ in range(_MOST_PRICES):
        for j in range(len(chosen)):
            chosen[j, 0] = 0.0
        for k in range(count):
            j, profit = int(offers[k, COLUMN]), offers[k, GAIN] - price * offers[k, EFFORT]
            if profit > chosen[j, 0]:
                chosen[j, 0], chosen[j, 1] = profit, k
        gain, effort, left = 0.0, 0.0, spare
        while True:  # the free ones at once, then the most profitable of the columns that are new
            best = -1
            for j in range(len(chosen)):
                k = int(chosen[j, 1])
                if chosen[j, 0] and (s.efforts[j] or not offers[k, EFFORT] or spare > _FEW):
                    gain, effort, chosen[j, 0] = (
                        gain + offers[k, GAIN],
                        effort + offers[k, EFFORT],
                        0,
                    )
                elif chosen[j, 0] and (best < 0 or chosen[j, 0] > chosen[best, 0]):
                    best = j
            if best < 0 or not left:
                break
            k, chosen[best, 0], left = int(chosen[best, 1]), 0.0, left - 1
            gain, effort = gain + offers[k, GAIN], effort + offers[k, EFFORT]
        s.counts[1] -= (count + len(chosen) * (1 + spare - left)) // 4
        value = gain + price * (room - effort) if price else gain
        bound = value if value < bound else bound
        if effort <= room and not price:
            break
        if price and value <= (under_gain + price * (room - under_effort)) * (1 + 1e-9):
            break
        if effort > room:
            over_gain, over_effort = gain, effort
        else:
            under_gain, under_effort = gain, effort
        price = (over_gain - under_gain) / (over_effort - under_effort)
    return bound, price


@kernel
def reweigh(s: Scratch, count: int, worth: float) -> None:
    """Shift the next boxes' credit away from the columns whose effort is worth nearly this.

    The bound adds up only the best columns, so what the others are credited with is free.
    """
    offers, k = s.offers, 0
    while k < count:
        j, chosen = int(offers[k, COLUMN]), False
        while k < count and offers[k, COLUMN] == j:
            chosen |= offers[k, GAIN] > _NEARLY * worth * offers[k, EFFORT]
            k += 1
        weight = s.weights[j] * (_LESS if chosen else _MORE)
        s.weights[j] = _LIGHTEST if weight < _LIGHTEST else 1.0 if weight > 1 else weight
