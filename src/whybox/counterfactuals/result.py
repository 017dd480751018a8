"""A change to a row that gives it another decision."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome
from whybox.search.instance import Instance
from whybox.search.lockstep import Search
from whybox.search.nearness import differs, steps


class Change(NamedTuple):
    before: Value
    after: Value


@dataclass(frozen=True)
class Counterfactual:
    """A changed row, and a rule that is meant to hold round it.

    `prediction` is the model's own label for `row`; `confirmed` says that it is the rule's.
    `precision` is the share of sampled rows under `rule` that the model labels so.
    `score` is the probability or number behind `prediction`, if the model gives one.
    """

    changes: dict[Any, Change]
    prediction: Value
    rule: Rule
    distance: float  # the sum over changes of |step| / range, and 1 for a category
    precision: float | None
    values: tuple[Value, ...] = field(repr=False)
    layout: Layout = field(repr=False, compare=False)
    score: float | None = None
    outcome: Outcome = field(default_factory=Outcome, repr=False)

    @property
    def row(self) -> pd.DataFrame:
        return self.layout.frame(self.values)

    @property
    def confirmed(self) -> bool:
        return self.prediction == self.rule.prediction

    def __str__(self) -> str:
        from whybox.counterfactuals.words import sentence

        return sentence(self)


def counterfactual_at(
    instance: Instance, row: np.ndarray, row_class: int, rule: Rule, precision: float | None = None
) -> Search[Counterfactual]:
    schema, values, changes = instance.schema, list(instance.values), {}
    for j in np.flatnonzero(differs(row, instance.row)).tolist():
        values[j] = schema[j].value(row[j])
        changes[schema[j].name] = Change(instance.values[j], values[j])
    distance = float(steps(row, instance.row, schema).sum())
    score = yield from instance.score(row, row_class)
    return Counterfactual(
        changes,
        instance.labels[row_class],
        rule,
        distance,
        precision,
        tuple(values),
        schema.layout,
        score,
        instance.outcome,
    )
