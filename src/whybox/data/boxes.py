"""A rule's conditions by column position, applied to rows of codes."""

from dataclasses import replace

import numpy as np
import pandas as pd

from whybox.data.column import Column
from whybox.data.conditions import Categories, Condition, Interval
from whybox.data.rule import Rule
from whybox.data.schema import Schema

Box = dict[int, Condition]  # a rule's conditions, by column position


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


def categories_condition(column: Column, allowed: np.ndarray, missing: bool) -> Categories:
    """The shorter of "in" and "not in" for a mask over the column's categories."""
    negated = allowed.sum() > len(allowed) / 2
    values = tuple(column.labels[code] for code in np.flatnonzero(allowed != negated))
    return Categories(column.name, values, bool(negated), bool(missing and column.has_missing))


def cut_condition(column: Column, above: float, up_to: float, missing: bool) -> Condition:
    """above < value <= up_to. On whole numbers both ends are closed: "> 25" reads ">= 26"."""
    missing, above, up_to = bool(missing and column.has_missing), float(above), float(up_to)
    if above >= up_to:
        return Categories(column.name, (), missing=True)
    if column.integer:
        above, up_to = float(np.floor(above)) + 1, float(np.floor(up_to))
    low_open = above > -np.inf and not column.integer
    return Interval(column.name, column.end(above), column.end(up_to), low_open, missing=missing)


def with_dates(rule: Rule, schema: Schema) -> Rule:
    """The rule, with the ends of its intervals on dates as dates."""
    conditions = (
        replace(c, low=schema[j].end(c.low), high=schema[j].end(c.high))
        if isinstance(c, Interval)
        else c
        for j, c in box_of(rule, schema).items()
    )
    return Rule(tuple(conditions), rule.prediction)
