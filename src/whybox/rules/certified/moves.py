"""Every rule that differs from a given one in one column, with its expected error and coverage.

A rule here is a boolean array: `allowed[column, bin]`.
"""

from typing import NamedTuple

import numpy as np

from whybox.core.compiled import inlined, kernel, loop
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
    errors, counts = _error_tables(allowed, used, land), _real_tables(allowed, used, land.real)
    most = 1 + len(allowed) * (2 * WIDTH + 4)
    column, sets, scores = (
        np.empty(most, np.intp),
        np.empty((most, WIDTH), bool),
        np.empty((4, most)),
    )
    n = _enumerate(
        allowed, used, land.weights, land.mass, land.own, land.numeric, land.permitted, errors,
        counts, column, sets, scores, np.empty(len(allowed)), np.empty(WIDTH, np.float32),
        np.empty(WIDTH, np.uint8),
    )  # fmt: skip
    column, sets, (error, rows, independent, length) = column[:n], sets[:n], scores[:, :n]
    unseen = land.unseen_share
    coverage = (rows / land.real.shape[1] + unseen * independent) / (1 + unseen)
    return Moves(column, sets, error / land.base.shape[1], coverage, length)


def _error_tables(allowed: np.ndarray, used: np.ndarray, land: Landscape) -> np.ndarray:
    """[j, a, b]: expected errors of the base rows with column j in bin a, if it is set to b."""
    columns, rows = land.base.shape
    tables = np.zeros((columns, WIDTH, WIDTH), np.float32)
    _fill_errors(
        tables, allowed, used, land.weights, land.mass, land.base, land.uniforms, land.base.copy(),
        np.zeros(rows), np.empty(rows, np.float32), np.empty(rows, np.float32),
        np.empty(WIDTH, np.float32), np.empty(256, np.uint8),
    )  # fmt: skip
    return tables


@loop
def _fill_errors(
    tables: np.ndarray, allowed: np.ndarray, used: np.ndarray, weights: np.ndarray,
    mass: np.ndarray, base: np.ndarray, uniforms: np.ndarray, bins: np.ndarray, score: np.ndarray,
    odds: np.ndarray, others: np.ndarray, factor: np.ndarray, quantiles: np.ndarray,
) -> None:  # fmt: skip
    columns, rows = base.shape
    for j in range(columns):
        if used[j]:
            _fill_quantiles(quantiles, mass[j], allowed[j])
            for i in range(rows):
                redrawn = quantiles[uniforms[j, i]]
                bins[j, i] = bins[j, i] if allowed[j, bins[j, i]] else redrawn
        for i in range(rows):
            score[i] += weights[j, bins[j, i]]
    for i in range(rows):
        odds[i] = np.exp(
            np.float32(-30.0 if score[i] < -30 else 30.0 if score[i] > 30 else score[i])
        )
    for j in range(columns):
        width = 0
        for b in range(WIDTH):
            factor[b] = np.exp(weights[j, b])
            width = b + 1 if mass[j, b] > 0 else width
        for i in range(rows):
            others[i] = odds[i] / factor[bins[j, i]]
        _add_errors(tables[j], base[j], others, factor, (width + 7) // 8)


@kernel
def _add_errors(
    table: np.ndarray, bins: np.ndarray, others: np.ndarray, factor: np.ndarray, eights: int
) -> None:
    for first in range(eights):  # a width that is known when compiling makes the loop a vector
        start = np.uint64(8 * first)
        for i in range(len(bins)):
            a, odds = bins[i], others[i]
            for k in range(8):
                b = start + np.uint64(k)
                table[a, b] += np.float32(1) / (np.float32(1) + odds * factor[b])


@kernel
def _fill_quantiles(bins: np.ndarray, mass: np.ndarray, allowed: np.ndarray) -> None:
    b, passed, total = 0, mass[0] * allowed[0], _allowed_mass(mass, allowed)
    for q in range(256):
        while passed < (q + 0.5) / 256 * total:
            b += 1
            passed += mass[b] * allowed[b]
        bins[q] = b


@inlined
def _allowed_mass(mass: np.ndarray, allowed: np.ndarray) -> float:
    total = 0.0
    for b in range(WIDTH):
        total += mass[b] * allowed[b]
    return total


def _real_tables(allowed: np.ndarray, used: np.ndarray, real: np.ndarray) -> np.ndarray:
    """[j, b]: the real rows in bin b of column j that meet every other condition."""
    columns, rows = real.shape
    counts = np.zeros((columns, WIDTH), np.int32)
    broken, culprit = np.zeros(rows, np.uint8), np.zeros(rows, np.uint8)
    inside, beside = np.empty(rows, np.uint32), np.empty(rows, np.uint32)
    _fill_counts(counts, allowed, used, real, broken, culprit, inside, beside)
    return counts


@loop
def _fill_counts(
    counts: np.ndarray, allowed: np.ndarray, used: np.ndarray, real: np.ndarray,
    broken: np.ndarray, culprit: np.ndarray, inside: np.ndarray, beside: np.ndarray,
) -> None:  # fmt: skip
    columns, rows = real.shape
    for j in range(columns):
        if used[j]:
            barred = np.uint64(0)  # a bit for each bin: a shift vectorizes, and a look-up does not
            for b in range(WIDTH):
                barred |= np.uint64(not allowed[j, b]) << np.uint64(b)
            for i in range(rows):
                outside = np.uint8((barred >> np.uint64(real[j, i])) & np.uint64(1))
                broken[i] += outside
                culprit[i] += outside * np.uint8(j)
    within = near = np.uint32(0)
    for i in range(rows):
        inside[within] = beside[near] = i
        within += np.uint32(broken[i] == 0)
        near += np.uint32(broken[i] == 1)
    for k in range(near):
        counts[culprit[beside[k]], real[culprit[beside[k]], beside[k]]] += 1
    for k in range(within):
        for j in range(columns):
            counts[j, real[j, inside[k]]] += 1


@loop
def _enumerate(
    allowed: np.ndarray, used: np.ndarray, weights: np.ndarray, mass: np.ndarray, own: np.ndarray,
    numeric: np.ndarray, permitted: np.ndarray, errors: np.ndarray, counts: np.ndarray,
    column: np.ndarray, sets: np.ndarray, scores: np.ndarray, shares: np.ndarray,
    anywhere: np.ndarray, order: np.ndarray,
) -> int:  # fmt: skip
    """Fill in each move's column, bins and scores, and return their count."""
    independent, length, n = 1.0, 0, 0
    for j in range(len(allowed)):
        shares[j] = _allowed_mass(mass[j], allowed[j])
        independent, length = independent * shares[j], length + used[j]
    for j in range(len(allowed)):
        table, present = errors[j], 0
        for b in range(WIDTH):
            anywhere[b] = 0
        for a in range(WIDTH):
            if mass[j, a]:
                present += 1
                for b in range(WIDTH):
                    anywhere[b] += table[a, b]
        for chain in range(-1 if j == 0 else 0, 1 if not numeric[j] else 2 + (own[j] != MISSING)):
            size, shortest = _chain(
                order, chain, allowed[j], weights[j], mass[j], permitted[j], own[j], numeric[j]
            )
            share = kept = redrawn = rows = 0.0
            chosen = 0  # a bit for each bin
            for k in range(size):
                b = order[k]
                chosen |= 1 << b
                # Rows in an allowed bin keep it; the others are spread over the allowed bins.
                share += mass[j, b]
                kept += table[b, b]
                redrawn += mass[j, b] * (anywhere[b] - table[b, b])
                for earlier in range(k):
                    a = order[earlier]
                    redrawn -= mass[j, b] * table[a, b] + mass[j, a] * table[b, a]
                rows += counts[j, b]
                everything = k + 1 == present
                if k + 1 >= shortest:
                    column[n] = j
                    for each in range(WIDTH):
                        sets[n, each] = (chosen >> each & 1) | everything
                    scores[0, n], scores[1, n] = kept + redrawn / share, rows
                    scores[2, n] = independent / shares[j] * share
                    scores[3, n] = length - used[j] + (not everything)
                    n += 1
    return n


@kernel
def _chain(
    order: np.ndarray, chain: int, allowed: np.ndarray, weights: np.ndarray, mass: np.ndarray,
    permitted: np.ndarray, own: int, numeric: bool,
) -> tuple[int, int]:  # fmt: skip
    """Fill in an order of bins. Returns its size, and its shortest prefix that covers the row.

    Chain -1 is the rule as it stands. Categories have one: the row's own first, then the safest. A
    number has all its bins, and then each end let out from the row's own. A condition allows a
    missing value only if the row has one.
    """
    size, shortest = 0, 1
    if numeric and chain > 0 and own != MISSING:
        side = 1 if chain == 1 else -1
        for k in range(2 * WIDTH):  # away from the row's own bin on one side, then on the other
            b = own + side * k if k < WIDTH else own - side * (k - WIDTH + 1)
            if (
                MISSING < b < WIDTH
                and mass[b]
                and permitted[b]
                and (allowed[b] or not 0 < k < WIDTH)
            ):
                order[size], size = b, size + 1
            shortest = size if k < WIDTH else shortest
        return size, shortest
    for k in range(WIDTH):
        b = k if chain < 1 or not k else WIDTH - k
        if not numeric and chain == 0 and own != MISSING:
            b = (k + 1) % WIDTH  # the missing value's bin last
        if mass[b] and (allowed[b] if chain < 0 else permitted[b]):
            at, size = size, size + 1
            sorts = not numeric and chain == 0 and (b != MISSING or own == MISSING)
            while sorts and at and order[at - 1] != own:
                if b != own and weights[b] <= weights[order[at - 1]]:
                    break
                order[at], at = order[at - 1], at - 1
            order[at] = b
    return size, size if chain < 0 or (numeric and own != MISSING) else 1
