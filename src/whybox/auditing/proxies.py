"""Columns through which a group comes to get other decisions than the rest.

A column's partial dependence gives each of its values a rate of favourable decisions. The effect
is the mean of that over the group's rows, less the mean over all other rows. So it is 0 if the
column is independent of the group, and 0 if the model ignores the column.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import stdtrit

from whybox.auditing.estimates import RISK_OF_A_KIND, Estimate
from whybox.auditing.grouping import Grouping
from whybox.search.reference import Reference

LEAST_EFFECT = 0.01
MOST_COLUMNS = 50
_LEVELS, _BACKGROUND_ROWS = 32, 300


class Proxy(NamedTuple):
    column: Any
    effect: Estimate  # on the group's rate of favourable decisions, against the other rows'
    separation: float  # the total variation distance between their values of the column


def proxies_of(
    reference: Reference,
    grouping: Grouping,
    judged: list[int],
    favours: Callable[[np.ndarray], np.ndarray],
    rng: np.random.Generator,
) -> dict[int, list[Proxy]]:
    """For each judged group, the columns whose interval leaves out 0, the strongest first."""
    schema, found = reference.schema, {g: list[Proxy]() for g in judged}
    columns = [j for j in np.flatnonzero(schema.usable).tolist() if j != grouping.column]
    if len(judged) < 2 or not columns:
        return found
    # Of just two groups, each is the other's rest, so both make one test.
    tests = len(columns) * (len(judged) if len(grouping.labels) > 2 else 1)
    tables = {j: _counts(reference.codes[:, j], schema[j].numeric, grouping) for j in columns}
    columns.sort(key=lambda j: -max(_separation(tables[j][1], g) for g in judged))
    background = reference.codes[rng.integers(len(reference), size=_BACKGROUND_ROWS)]
    for j in columns[:MOST_COLUMNS]:
        values, counts = tables[j]
        rows = np.tile(background, (len(values), 1))
        rows[:, j] = values.repeat(len(background))
        favoured = favours(rows).reshape(len(values), -1).astype(float)
        for g in judged:
            effect = _effect(favoured, counts[g], counts.sum(axis=0) - counts[g], tests)
            if abs(effect.value) >= LEAST_EFFECT and not effect.low <= 0 <= effect.high:
                name = schema[j].name
                name = str(name) if isinstance(name, str) else name
                found[g].append(Proxy(name, effect, _separation(counts, g)))
    return {g: sorted(own, key=lambda p: -abs(p.effect.value)) for g, own in found.items()}


def _counts(codes: np.ndarray, numeric: bool, grouping: Grouping) -> tuple[np.ndarray, np.ndarray]:
    """A few real values that stand for all of a column's, and each group's rows by value."""
    values, levels, mass = np.unique(codes, return_inverse=True, return_counts=True)
    if len(values) > _LEVELS:
        if numeric:  # bins of equal mass, each with its median, and missing values apart
            middles = (mass.cumsum() - mass / 2) / len(codes)
            bins = np.unique(
                np.where(np.isnan(values), _LEVELS, middles * _LEVELS // 1), return_inverse=True
            )[1]
            by_bin = np.bincount(bins, mass)
            standing = mass.cumsum().searchsorted(by_bin.cumsum() - by_bin / 2)
        else:  # the rarest categories go with the commonest of them
            order = np.argsort(-mass, kind="stable")
            bins, standing = np.minimum(order.argsort(), _LEVELS - 1), order[:_LEVELS]
        values, levels = values[standing], bins[levels]
    shape = len(grouping.labels), len(values)
    cells = np.bincount(grouping.of_row * shape[1] + levels, minlength=shape[0] * shape[1])
    return values, cells.reshape(shape)


def _separation(counts: np.ndarray, g: int) -> float:
    rest = counts.sum(axis=0) - counts[g]
    return float(np.abs(counts[g] / counts[g].sum() - rest / rest.sum()).sum() / 2)


def _effect(favoured: np.ndarray, own: np.ndarray, rest: np.ndarray, tests: int) -> Estimate:
    """`favoured` is values by background rows; `own` and `rest` count rows by value."""
    rates, sizes = favoured.mean(axis=1), np.array([own.sum(), rest.sum()])
    by_background = (own / sizes[0] - rest / sizes[1]) @ favoured

    def variance(counts: np.ndarray) -> float:
        return float(np.cov(rates, fweights=counts))

    # Where few rows have a telling value, either variance alone can be far too small.
    of_rows = max(
        [variance(own), variance(rest)] @ (1 / sizes), variance(own + rest) * sum(1 / sizes)
    )
    error = np.sqrt(of_rows + by_background.var(ddof=1) / len(by_background))
    reach = float(stdtrit(sizes.min() - 1, 1 - RISK_OF_A_KIND / tests / 2) * error)
    effect = float(by_background.mean())
    return Estimate(effect, effect - reach, effect + reach)
