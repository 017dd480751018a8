"""A counterfactual's rule: the range round each changed value that keeps the new class."""

from collections.abc import Callable

import numpy as np

from whybox.counterfactuals.options import Options, varied
from whybox.counterfactuals.result import Counterfactual, counterfactual_at
from whybox.data.conditions import Categories, Condition, Interval
from whybox.data.rule import Rule
from whybox.search.instance import Instance
from whybox.search.lockstep import Search, together
from whybox.search.nearness import differs

_SAMPLE = 100  # rows that measure the rule's precision
_PROBES = 12  # values that look for holes in a stretch

Classify = Callable[[np.ndarray], Search[np.ndarray]]


def with_rule(
    instance: Instance, row: np.ndarray, options: Options, classify: Classify
) -> Search[Counterfactual]:
    """Precision is measured with all changed columns drawn afresh from their ranges at once."""
    changed = np.flatnonzero(differs(row, instance.row)).tolist()
    (outcome,) = yield from instance.classify(row[None])
    rng = instance.generator(f"ranges {changed}")

    def range_of(j: int) -> Search[Condition]:
        column, values = instance.schema[j], np.unique(np.append(options.of(j), row[j]))
        if np.isnan(row[j]):
            return Categories(column.name, (), missing=True)
        values = values[~np.isnan(values)]
        kept = (yield from classify(varied(row, j, values))) == outcome
        if not column.numeric:
            return Categories(column.name, tuple(map(column.value, values[kept])))
        stretch = Interval(column.name, *_stretch(values, kept, row[j], instance.row[j]))
        probes = instance.reference.draw(j, stretch, row[j], _PROBES, rng)
        kept = np.append(kept, (yield from classify(varied(row, j, probes))) == outcome)
        return Interval(
            column.name, *_stretch(np.append(values, probes), kept, row[j], instance.row[j])
        )

    conditions = yield from together(map(range_of, changed))
    sample = np.tile(row, (_SAMPLE, 1))
    for j, condition in zip(changed, conditions, strict=True):
        sample[:, j] = instance.reference.draw(j, condition, row[j], _SAMPLE, rng)
    precision = float(np.mean((yield from classify(sample)) == outcome))
    rule = Rule(tuple(conditions), instance.labels[outcome])
    return (yield from counterfactual_at(instance, row, outcome, rule, precision))


def with_exact_rule(instance: Instance, row: np.ndarray) -> Search[Counterfactual]:
    """The rule that holds only the new values. For a row already labelled, it costs no query."""
    (outcome,) = yield from instance.classify(row[None])
    conditions: list[Condition] = []
    for j in np.flatnonzero(differs(row, instance.row)).tolist():
        column, code = instance.schema[j], float(row[j])
        if np.isnan(code):
            conditions.append(Categories(column.name, (), missing=True))
        elif column.numeric:
            conditions.append(Interval(column.name, code, code))
        else:
            conditions.append(Categories(column.name, (column.value(code),)))
    rule = Rule(tuple(conditions), instance.labels[outcome])
    return (yield from counterfactual_at(instance, row, outcome, rule, precision=1.0))


def _stretch(values: np.ndarray, kept: np.ndarray, new: float, old: float) -> tuple[float, float]:
    """The ends of the unbroken run of kept values round `new`, on its side of `old`."""
    breaks = np.append(values[~kept], old)
    above = breaks[breaks < new].max(initial=-np.inf)
    below = breaks[breaks > new].min(initial=np.inf)
    run = values[(values > above) & (values < below)]
    return float(run.min()), float(run.max())
