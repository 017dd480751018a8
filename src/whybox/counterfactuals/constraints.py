"""What a counterfactual may change. Constraints bind changes; a value left alone always passes."""

import math
import numbers
from collections.abc import Hashable, Iterable, Mapping
from typing import Any

import numpy as np

from whybox.core.errors import InputError, check_count, notify, unknown
from whybox.data.column import Column
from whybox.data.conditions import value_text
from whybox.data.frames import plain
from whybox.data.schema import Schema

Names = Iterable[Hashable] | None


class Constraints:
    def __init__(
        self,
        schema: Schema,
        immutable: Names = None,
        increase_only: Names = None,
        decrease_only: Names = None,
        ordered: Mapping[Hashable, Iterable[Any]] | None = None,
        ranges: Mapping[Hashable, Any] | None = None,
        max_changes: int | None = None,
    ) -> None:
        self.max_changes = (
            len(schema) if max_changes is None else check_count("max_changes", max_changes)
        )
        self._frozen = {
            *schema.positions(immutable, "immutable"),
            *np.flatnonzero(~schema.usable).tolist(),
        }
        self._rising = set(schema.positions(increase_only, "increase_only"))
        self._falling = set(schema.positions(decrease_only, "decrease_only"))
        self._ranks = {
            j: _ranks(schema[j], order) for j, order in _by_position(schema, ordered, "ordered")
        }
        for j in (self._rising | self._falling) - set(self._ranks):
            if not schema[j].numeric:
                self._ranks[j] = _own_order(schema[j])
        self._limits: dict[int, tuple[float, float]] = {}
        self._choices: dict[int, list[int]] = {}
        for j, allowed in _by_position(schema, ranges, "ranges"):
            if schema[j].numeric:
                self._limits[j] = _limits(schema[j], allowed)
            else:
                self._choices[j] = _codes(schema[j], allowed, "ranges")
        self._bound = {*self._frozen, *self._rising, *self._falling, *self._limits, *self._choices}

    def __bool__(self) -> bool:
        return bool(self._bound)

    def binds(self, j: int) -> bool:
        return j in self._bound

    def reach(self, j: int, column: Column, own: float) -> tuple[float, float]:
        """The least and greatest value that a numeric column may change to."""
        low, high = self._limits.get(j, (-math.inf, math.inf))
        low, high = max(low, column.low), min(high, column.high)
        if j in self._rising:
            low = max(low, own)
        if j in self._falling:
            high = min(high, own)
        return (float(math.ceil(low)), float(math.floor(high))) if column.integer else (low, high)

    def permits(self, j: int, column: Column, own: float, codes: np.ndarray) -> np.ndarray:
        """Which values column `j` may change to, from `own`. NaN is never among them."""
        one_way = j in self._rising or j in self._falling
        if j in self._frozen or (one_way and math.isnan(own)):
            return np.zeros(len(codes), dtype=bool)
        if column.numeric:
            low, high = self.reach(j, column, own)
            return (codes >= low) & (codes <= high) & (codes != own)
        permitted = (codes != own) & ~np.isnan(codes)
        if j in self._choices:
            permitted &= np.isin(codes, self._choices[j])
        if one_way:  # a category outside the order is neither higher nor lower
            rank = self._ranks[j]
            climb = np.array([rank.get(code, math.nan) for code in codes.tolist()]) - rank.get(
                own, math.nan
            )
            permitted &= ((climb > 0) | (j not in self._rising)) & (
                (climb < 0) | (j not in self._falling)
            )
        return permitted


def _by_position(schema: Schema, mapping: Any, parameter: str) -> Iterable[tuple[int, Any]]:
    if mapping is None:
        return []
    if not isinstance(mapping, Mapping):
        raise InputError(f"{parameter} must be a dict with column names as keys; got {mapping!r}.")
    return zip(schema.positions(mapping, parameter), mapping.values(), strict=True)


def _codes(column: Column, values: Any, parameter: str) -> list[int]:
    if isinstance(values, str) or not isinstance(values, Iterable):
        raise InputError(
            f"{parameter}[{column.name!r}] must be a list of categories; got {values!r}."
        )
    labels = [plain(value) for value in values]
    for label in labels:
        if label not in column.labels:
            raise unknown(f"category of {column.name!r} in {parameter}:", label, column.labels)
    return [column.labels.index(label) for label in labels]


def _ranks(column: Column, order: Any) -> dict[float, int]:
    if column.numeric:
        raise InputError(
            f"Column {column.name!r} in ordered is numeric, so it has an order already."
        )
    return {code: rank for rank, code in enumerate(_codes(column, order, "ordered"))}


def _own_order(column: Column) -> dict[float, int]:
    if getattr(column.dtype, "ordered", False):
        return _ranks(column, column.labels)
    if all(isinstance(label, numbers.Real) for label in column.labels):
        return _ranks(column, sorted(column.labels))
    raise InputError(
        f"Column {column.name!r} may only move one way, but its categories have no order. "
        f"Give one, from low to high: ordered={{{column.name!r}: [...]}}."
    )


def _limits(column: Column, limits: Any) -> tuple[float, float]:
    pair = list(limits) if isinstance(limits, Iterable) else []
    if len(pair) == 2 and all(end is None or isinstance(end, numbers.Real) for end in pair):
        low = -math.inf if pair[0] is None else float(pair[0])
        high = math.inf if pair[1] is None else float(pair[1])
        if low <= high and low < math.inf and high > -math.inf:
            if low > column.high or high < column.low:
                notify(
                    f"The range for {column.name!r} lies outside its values in the data "
                    f"({value_text(column.low)} to {value_text(column.high)}). Counterfactuals "
                    "stay within those, so this column will not change."
                )
            return low, high
    raise InputError(
        f"ranges[{column.name!r}] must be (low, high), with low <= high and None for no limit; "
        f"got {limits!r}."
    )
