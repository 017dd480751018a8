"""The user's data as the source of realistic values, and rules applied to rows of codes."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

from whybox.data.column import Column
from whybox.data.schema import Schema
from whybox.rules.conditions import Categories, Condition, Interval
from whybox.rules.rule import Rule

Box = dict[int, Condition]  # a rule's conditions, by column position


@dataclass(frozen=True, eq=False)
class Reference:
    schema: Schema
    codes: np.ndarray
    _tallies: dict[int, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.codes)

    def tally(self, j: int) -> tuple[np.ndarray, np.ndarray]:
        """A column's distinct codes in order, a gap last, and how often each occurs."""
        if j not in self._tallies:
            values, counts = np.unique(self.codes[:, j], return_counts=True)
            self._tallies[j] = values, counts.astype(np.int32)
        return self._tallies[j]

    def draw(
        self, j: int, condition: Condition, own: float, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Values of column `j` that meet the condition, as often as in the data; else `own`."""
        values, counts = self.tally(j)
        mass = np.cumsum(counts * holds(condition, self.schema[j], values))
        if not mass[-1]:
            return np.full(count, own)
        return values[np.searchsorted(mass, rng.integers(mass[-1], size=count), side="right")]

    def perturb(
        self, box: Box, row: np.ndarray, count: int, rng: np.random.Generator, skip: float = 0.0
    ) -> np.ndarray:
        """A sample of the distribution that certificates are about (docs/certified.md).

        These are reference rows, with each feature that violates its condition redrawn. To
        explore round a rule, each redraw is left out with probability `skip`.
        """
        sample = self.codes[rng.integers(len(self), size=count)]
        for j, condition in box.items():
            violated = ~holds(condition, self.schema[j], sample[:, j])
            if skip:
                violated &= rng.random(count) >= skip
            sample[violated, j] = self.draw(j, condition, row[j], int(violated.sum()), rng)
        return sample


def holds(condition: Condition, column: Column, codes: np.ndarray) -> np.ndarray:
    """`condition.covers`, on codes."""
    if column.numeric:
        if isinstance(condition, Interval):
            return condition.holds(codes)
        return np.where(
            np.isnan(codes),
            condition.missing,
            np.isin(codes, np.array(condition.values)) != condition.negated,
        )
    if isinstance(condition, Interval):  # on categories that are numbers, not on their indices
        accepted = list(condition.covers(pd.DataFrame({column.name: column.labels})))
    else:
        listed = set(condition.values)
        accepted = [(label in listed) != condition.negated for label in column.labels]
    return np.array([*accepted, condition.missing])[np.fmax(codes, -1).astype(np.intp)]


def box_of(rule: Rule, schema: Schema) -> Box:
    return dict(zip(schema.positions(rule.features, "the rule"), rule.conditions, strict=True))


def covered(box: Box, schema: Schema, codes: np.ndarray) -> np.ndarray:
    inside = np.ones(len(codes), dtype=bool)
    for j, condition in box.items():
        inside &= holds(condition, schema[j], codes[:, j])
    return inside


def differs(rows: np.ndarray, row: np.ndarray) -> np.ndarray:
    """Cell by cell, where a gap equals a gap."""
    unequal = rows != row
    return unequal & ~(np.isnan(rows) & np.isnan(row)) if np.isnan(row).any() else unequal


def steps(rows: np.ndarray, row: np.ndarray, schema: Schema) -> np.ndarray:
    """Cell by cell: |change| / range for numbers, and 1 for another category or a gap."""
    scaled = np.abs(rows - row) / schema.spans
    return np.where(schema.numeric & ~np.isnan(scaled), scaled, differs(rows, row))


def categories_condition(column: Column, allowed: np.ndarray, missing: bool) -> Categories:
    """The shorter of "in" and "not in" for a mask over the column's categories."""
    negated = allowed.sum() > len(allowed) / 2
    values = tuple(column.labels[code] for code in np.flatnonzero(allowed != negated))
    return Categories(column.name, values, bool(negated), bool(missing and column.has_gaps))


def cut_condition(column: Column, above: float, up_to: float, missing: bool) -> Condition:
    """above < value <= up_to. On whole numbers both ends are closed: "> 25" reads ">= 26"."""
    missing, above, up_to = bool(missing and column.has_gaps), float(above), float(up_to)
    if above >= up_to:
        return Categories(column.name, (), missing=True)
    if column.integer:
        return Interval(
            column.name, float(np.floor(above)) + 1, float(np.floor(up_to)), missing=missing
        )
    return Interval(column.name, above, up_to, low_open=above > -np.inf, missing=missing)
