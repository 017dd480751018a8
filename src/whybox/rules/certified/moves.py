"""Every rule that differs from a given one in one column, with its expected error and coverage.

A rule here is a boolean array: `allowed[column, bin]`.
"""

from typing import NamedTuple

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.certified.bins import MISSING, WIDTH


class Landscape(NamedTuple):
    """What the search knows. Each array has one row a column of the data."""

    weights: np.ndarray  # of the additive surrogate
    mass: np.ndarray
    own: np.ndarray
    numeric: np.ndarray
    permitted: np.ndarray  # the bins that a rule may allow
    base: np.ndarray  # bins of the reference rows that stand for the perturbation sample
    uniforms: np.ndarray  # the uniform draws that redraw them
    real: np.ndarray  # bins of the labelled reference rows
    unseen_share: float = 0.0  # of rows with independent columns, which smooth the coverage


class Moves(NamedTuple):
    """The first move changes nothing."""

    column: np.ndarray
    allowed: np.ndarray
    error: np.ndarray  # on perturbed rows, by the surrogate
    coverage: np.ndarray
    length: np.ndarray


def named(allowed: np.ndarray) -> np.ndarray:
    """Which columns have a condition."""
    return np.asarray(~allowed.all(axis=1))


def moves_from(allowed: np.ndarray, land: Landscape) -> Moves:
    used = (~allowed & (land.mass > 0)).any(axis=1)
    errors = _error_tables(allowed, used, land.weights, land.mass, land.base, land.uniforms)
    counts = _real_tables(allowed, used, land.real)
    column, sets, scores = _enumerate(
        allowed,
        used,
        land.weights,
        land.mass,
        land.own,
        land.numeric,
        land.permitted,
        errors,
        counts,
    )
    error, rows, independent, length = scores.T.copy()
    unseen = land.unseen_share
    coverage = (rows / land.real.shape[1] + unseen * independent) / (1 + unseen)
    return Moves(column, sets, error / land.base.shape[1], coverage, length)


@compiled(error_model="numpy")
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
    odds, others = np.empty(rows, np.float32), np.empty(rows, np.float32)
    for i in range(rows):
        odds[i] = np.exp(np.float32(min(max(score[i], -30.0), 30.0)))
    tables, factor = np.zeros((columns, WIDTH, WIDTH), np.float32), np.empty(WIDTH, np.float32)
    for j in range(columns):
        width = 0
        for b in range(WIDTH):
            factor[b] = np.exp(weights[j, b])
            width = b + 1 if mass[j, b] > 0 else width
        for i in range(rows):
            others[i] = odds[i] / factor[bins[j, i]]
        if width <= 8:
            _add_errors(tables[j], base[j], others, factor, 8)
        elif width <= 16:
            _add_errors(tables[j], base[j], others, factor, 16)
        else:
            _add_errors(tables[j], base[j], others, factor, WIDTH)
    return tables


@compiled(inline="always")  # a width that is known when compiling lets the loop become vectors
def _add_errors(
    table: np.ndarray, bins: np.ndarray, others: np.ndarray, factor: np.ndarray, width: int
) -> None:
    for i in range(len(bins)):
        a, odds = bins[i], others[i]
        for b in range(width):
            table[a, b] += np.float32(1) / (np.float32(1) + odds * factor[b])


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
def _real_tables(allowed: np.ndarray, used: np.ndarray, real: np.ndarray) -> np.ndarray:
    """[j, b]: the real rows in bin b of column j that meet every other condition."""
    columns, rows = real.shape
    broken, culprit = np.zeros(rows, np.uint8), np.zeros(rows, np.uint8)
    for j in range(columns):
        if used[j]:
            barred = np.uint64(0)  # a bit for each bin: a shift vectorizes, and a look-up does not
            for b in range(WIDTH):
                barred |= np.uint64(not allowed[j, b]) << np.uint64(b)
            for i in range(rows):
                outside = np.uint8((barred >> np.uint64(real[j, i])) & np.uint64(1))
                broken[i] += outside
                culprit[i] += outside * np.uint8(j)
    inside, beside = np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    within = near = np.uint32(0)
    for i in range(rows):
        inside[within] = beside[near] = i
        within += np.uint32(broken[i] == 0)
        near += np.uint32(broken[i] == 1)
    counts = np.zeros((columns, WIDTH), np.int32)
    for i in beside[:near]:
        counts[culprit[i], real[culprit[i], i]] += 1
    for i in inside[:within]:
        for j in range(columns):
            counts[j, real[j, i]] += 1
    return counts


@compiled(error_model="numpy")
def _enumerate(
    allowed: np.ndarray,
    used: np.ndarray,
    weights: np.ndarray,
    mass: np.ndarray,
    own: np.ndarray,
    numeric: np.ndarray,
    permitted: np.ndarray,
    errors: np.ndarray,
    counts: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    most = 1 + len(allowed) * (2 * WIDTH + 4)
    column, sets, scores = (
        np.zeros(most, np.intp),
        np.zeros((most, WIDTH), np.bool_),
        np.empty((most, 4)),
    )
    chosen = np.empty(WIDTH, np.bool_)
    shares = (mass * allowed).sum(axis=1)
    independent, length, n = shares.prod(), used.sum(), 0
    for j in range(len(allowed)):
        present = np.flatnonzero(mass[j]).astype(np.uint8)
        table, anywhere = errors[j], np.zeros(WIDTH, np.float32)
        for a in present:
            for each in range(WIDTH):
                anywhere[each] += table[a, each]
        chains = _chains(allowed[j], weights[j], present[permitted[j][present]], own[j], numeric[j])
        if j == 0:
            unchanged = present[allowed[0][present]]
            chains.insert(0, (unchanged, len(unchanged)))
        for order, shortest in chains:
            share = kept = redrawn = rows = 0.0
            chosen[:] = False
            for k, b in enumerate(order):
                chosen[b] = True
                # Rows in an allowed bin keep it; the others are spread over the allowed bins.
                share += mass[j, b]
                kept += table[b, b]
                redrawn += mass[j, b] * (anywhere[b] - table[b, b])
                for earlier in range(k):
                    a = order[earlier]
                    redrawn -= mass[j, b] * table[a, b] + mass[j, a] * table[b, a]
                rows += counts[j, b]
                everything = k + 1 == len(present)
                if k + 1 >= shortest:
                    column[n] = j
                    for each in range(WIDTH):
                        sets[n, each] = chosen[each] | everything
                    scores[n, 0], scores[n, 1] = kept + redrawn / share, rows
                    scores[n, 2] = independent / shares[j] * share
                    scores[n, 3] = length - used[j] + (not everything)
                    n += 1
    return column[:n], sets[:n], scores[:n]


@compiled
def _chains(
    allowed: np.ndarray, weights: np.ndarray, present: np.ndarray, own: int, numeric: bool
) -> list[tuple[np.ndarray, int]]:
    """Orders of bins, each with its shortest prefix that is a condition covering the row.

    A condition allows a missing value only if the row has one.
    """
    missing, numbers = present[present == MISSING], present[present != MISSING]
    if not numeric:
        order = present.copy() if own == MISSING else numbers
        for k in range(1, len(order)):  # own bin first, then the safest
            while (
                k
                and order[k - 1] != own
                and (order[k] == own or weights[order[k]] > weights[order[k - 1]])
            ):
                order[k - 1], order[k] = order[k], order[k - 1]
                k -= 1
        return [(order if own == MISSING else np.concatenate((order, missing)), 1)]
    chains = [(present, len(present))]
    if own == MISSING:
        return [(present, 1), (np.concatenate((missing, numbers[::-1].copy())), 1)]
    below, above = numbers[numbers < own][::-1].copy(), numbers[numbers > own]
    for fixed, moving in ((above, below), (below, above)):
        start = np.concatenate((numbers[numbers == own], fixed[allowed[fixed]]))
        chains.append((np.concatenate((start, moving)), len(start)))
    return chains
