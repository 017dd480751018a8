"""Every rule that differs from a given one in one column, with its expected error and coverage.

A rule here is a boolean array: `allowed[column, bin]`.
"""

from typing import NamedTuple

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.certified.bins import MISSING, WIDTH

_UNSEEN_ROWS = 0.2  # coverage is smoothed with this share of rows whose columns are independent
_BENEFIT_OF_DOUBT = 10  # real rows that a rule is taken to get right before any is counted


class Landscape(NamedTuple):
    """What the search knows. Each array has one row a column of the data."""

    weights: np.ndarray  # of the additive surrogate
    mass: np.ndarray
    own: np.ndarray
    numeric: np.ndarray
    base: np.ndarray  # bins of the reference rows that stand for the perturbation sample
    uniforms: np.ndarray  # the uniform draws that redraw them
    real: np.ndarray  # bins of the labelled reference rows
    real_fails: np.ndarray  # 1 where the model labels that row otherwise


class Moves(NamedTuple):
    """The first move changes nothing."""

    column: np.ndarray
    allowed: np.ndarray
    error: np.ndarray  # on perturbed rows, by the surrogate
    real_error: np.ndarray
    coverage: np.ndarray
    length: np.ndarray


def moves_from(allowed: np.ndarray, land: Landscape) -> Moves:
    used = (~allowed & (land.mass > 0)).any(axis=1)
    errors = _error_tables(allowed, used, land.weights, land.mass, land.base, land.uniforms)
    counts = _real_tables(allowed, used, land.real, land.real_fails)
    column, sets, scores = _enumerate(
        allowed, used, land.weights, land.mass, land.own, land.numeric, errors, counts
    )
    error, rows, fails, independent, length = scores.T
    coverage = (rows / land.real.shape[1] + _UNSEEN_ROWS * independent) / (1 + _UNSEEN_ROWS)
    return Moves(
        column,
        sets,
        error / land.base.shape[1],
        fails / (rows + _BENEFIT_OF_DOUBT),
        coverage,
        length,
    )


@compiled(fastmath=True, error_model="numpy")
def _error_tables(
    allowed: np.ndarray,
    used: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    base: np.ndarray,
    uniforms: np.ndarray,
) -> np.ndarray:
    """[j, a, b]: expected errors of the base rows with column j in bin a, if it is set to b."""
    columns, rows = base.shape
    bins, score = base.copy(), np.zeros(rows)
    for j in range(columns):
        if used[j]:
            quantiles = _quantile_bins(mass[j] * allowed[j])
            for i in range(rows):
                redrawn = quantiles[uniforms[j, i]]
                bins[j, i] = bins[j, i] if allowed[j, bins[j, i]] else redrawn
        for i in range(rows):
            score[i] += weights[j, bins[j, i]]
    odds = np.empty(rows, np.float32)
    for i in range(rows):
        odds[i] = np.exp(np.float32(min(max(score[i], -30.0), 30.0)))
    tables, factor = np.zeros((columns, WIDTH, WIDTH), np.float32), np.empty(WIDTH, np.float32)
    for j in range(columns):
        width = 0
        for b in range(WIDTH):
            factor[b] = np.exp(weights[j, b])
            width = b + 1 if mass[j, b] > 0 else width
        for i in range(rows):
            others, cells = odds[i] / factor[bins[j, i]], tables[j, base[j, i]]
            for b in range(8 if width <= 8 else WIDTH):
                cells[b] += np.float32(1) / (np.float32(1) + others * factor[b])
    return tables


@compiled
def _quantile_bins(mass: np.ndarray) -> np.ndarray:
    bins, b, passed, total = np.empty(256, np.uint8), 0, mass[0], mass.sum()
    for q in range(256):
        while passed < (q + 0.5) / 256 * total:
            b += 1
            passed += mass[b]
        bins[q] = b
    return bins


@compiled
def _real_tables(
    allowed: np.ndarray, used: np.ndarray, real: np.ndarray, fails: np.ndarray
) -> np.ndarray:
    """[j, b, fails]: the real rows in bin b of column j that meet every other condition."""
    columns, rows = real.shape
    broken, culprit = np.zeros(rows, np.uint8), np.zeros(rows, np.uint8)
    for j in range(columns):
        if used[j]:
            for i in range(rows):
                outside = np.uint8(not allowed[j, real[j, i]])
                broken[i] += outside
                culprit[i] += outside * j
    counts, inside, count = np.zeros((columns, WIDTH, 2)), np.empty(rows, np.uint32), 0
    for i in range(rows):
        inside[count] = i
        count += broken[i] == 0
        if broken[i] == 1:
            counts[culprit[i], real[culprit[i], i], fails[i]] += 1
    for i in inside[:count]:
        for j in range(columns):
            counts[j, real[j, i], fails[i]] += 1
    return counts


@compiled(error_model="numpy")
def _enumerate(
    allowed: np.ndarray,
    used: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    own: np.ndarray,
    numeric: np.ndarray,
    errors: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 1 + len(allowed) * (2 * WIDTH + 4)
    column, sets, scores = (
        np.zeros(most, np.intp),
        np.zeros((most, WIDTH), np.bool_),
        np.empty((most, 5)),
    )
    shares = (mass * allowed).sum(axis=1)
    independent, length, n = shares.prod(), used.sum(), 0
    for j in range(len(allowed)):
        present = np.flatnonzero(mass[j])
        table, anywhere = errors[j], errors[j].sum(axis=0)
        chains = _chains(allowed[j], weights[j], present, own[j], numeric[j])
        if j == 0:
            unchanged = present[allowed[0][present]]
            chains.insert(0, (unchanged, len(unchanged)))
        for order, shortest in chains:
            share = kept = redrawn = rows = fails = 0.0
            for k, b in enumerate(order):
                # Rows in an allowed bin keep it; the others are spread over the allowed bins.
                share += mass[j, b]
                kept += table[b, b]
                redrawn += mass[j, b] * (anywhere[b] - table[b, b])
                for a in order[:k]:
                    redrawn -= mass[j, b] * table[a, b] + mass[j, a] * table[b, a]
                rows += counts[j, b, 0] + counts[j, b, 1]
                fails += counts[j, b, 1]
                everything = k + 1 == len(present)
                if k + 1 >= shortest:
                    column[n] = j
                    for a in order[: k + 1]:
                        sets[n, a] = True
                    if everything:
                        sets[n] = True
                    scores[n, 0], scores[n, 1], scores[n, 2] = kept + redrawn / share, rows, fails
                    scores[n, 3] = independent / shares[j] * share
                    scores[n, 4] = length - used[j] + (not everything)
                    n += 1
    return column[:n], sets[:n], scores[:n]


@compiled
def _chains(
    allowed: np.ndarray, weights: np.ndarray, present: np.ndarray, own: int, numeric: bool
) -> list[tuple[np.ndarray, int]]:
    """Orders of bins, each with its shortest prefix that is a condition covering the row."""
    if not numeric:
        order = present.copy()
        for k in range(1, len(order)):  # own bin first, then the safest
            while (
                k
                and order[k - 1] != own
                and (order[k] == own or weights[order[k]] > weights[order[k - 1]])
            ):
                order[k - 1], order[k] = order[k], order[k - 1]
                k -= 1
        return [(order, 1)]
    chains = [(present, len(present))]
    missing, numbers = present[present == MISSING], present[present != MISSING]
    if own == MISSING:
        return [(present, 1), (np.concatenate((missing, numbers[::-1].copy())), 1)]
    below, above = numbers[numbers < own][::-1].copy(), numbers[numbers > own]
    for with_missing in range(len(missing) + 1):
        for fixed, moving in ((above, below), (below, above)):
            start = np.concatenate(
                (missing[:with_missing], numbers[numbers == own], fixed[allowed[fixed]])
            )
            chains.append((np.concatenate((start, moving)), len(start)))
    return chains
