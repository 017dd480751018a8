"""Answers that nobody would want. They run beside the methods, to show what fools a measure."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.baselines.neighbors import NearestRow
from whybox.core.seeds import generator_from
from whybox.data.boxes import Box, categories_condition
from whybox.data.conditions import Categories, Condition, Interval
from whybox.data.frames import deviation, plain
from whybox.data.rule import Rule
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox

_JUMP = 1000  # deviations


class EmptyRule:
    """Always the row's class: the floor that any rule should beat."""

    def __init__(self, model: Any, X: pd.DataFrame, *, random_state: int) -> None:
        self._model, self._schema, self._seed = model, Schema.infer(X, quiet=True), random_state

    def explain(self, row: pd.DataFrame) -> Rule:
        schema = self._schema.admit(row)
        box = self._box(schema, schema.encode(row)[0])
        return Rule(tuple(box.values()), plain(self._model.predict(row)[0]))

    def _box(self, schema: Schema, row: np.ndarray) -> Box:
        return {}


class OwnValuesRule(EmptyRule):
    """Every column pinned: perfectly precise, and about no other row."""

    def _box(self, schema: Schema, row: np.ndarray) -> Box:
        columns = np.flatnonzero(schema.usable).tolist()
        return {j: _around(schema, row, j, np.zeros(2)) for j in columns}


class RandomBox(EmptyRule):
    """On each column by the toss of a coin, a range that reaches up to half its span each way."""

    def _box(self, schema: Schema, row: np.ndarray) -> Box:
        rng = generator_from(self._seed, row.tolist())
        columns = np.flatnonzero(schema.usable & (rng.random(len(row)) < 0.5)).tolist()
        return {j: _around(schema, row, j, rng.random(2) / 2) for j in columns}


def _around(schema: Schema, row: np.ndarray, j: int, reach: np.ndarray) -> Condition:
    """`reach` is below and above the row's value, as shares of the column's span."""
    column, code = schema[j], float(row[j])
    if np.isnan(code):
        return Categories(column.name, (), missing=True, marker=column.marker)
    if column.numeric:
        low, high = (code + reach * [-column.span, column.span]).tolist()
        return Interval(column.name, low, high)
    apart = (np.arange(len(column.labels)) - code) / len(column.labels)
    return categories_condition(column, (-reach[0] <= apart) & (apart <= reach[1]), missing=False)


class FarJump(NearestRow):
    """One number moved by 1,000 deviations: the fewest changes, wherever that works."""

    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        schema, jumps = black_box.schema, []
        for j in np.flatnonzero(schema.numeric & ~np.isnan(row)):
            step = np.ceil(_JUMP * deviation(self._real[:, j]))
            jumps += [row + sign * step * (np.arange(len(row)) == j) for sign in (1, -1)]
        rows = np.reshape(jumps, (-1, len(row)))
        rows = rows[~self._constraints.broken(schema, row, rows).any(axis=1)]
        return rows[black_box.predict(rows) == target][:count] if len(rows) else rows


class RandomRow(NearestRow):
    """Any real row with the wanted decision: valid, plausible and lasting, however far."""

    def _order(self, donors: np.ndarray, row: np.ndarray, schema: Schema) -> np.ndarray:
        return generator_from(self._seed, row.tolist()).permutation(len(donors))
