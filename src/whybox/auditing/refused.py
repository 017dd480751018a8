"""Why a group's rows get an unfavourable decision, and what it would take to change it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whybox.auditing.estimates import Measured
from whybox.auditing.sample import Sample
from whybox.counterfactuals.explainer import CounterfactualExplainer
from whybox.counterfactuals.recourse import Recourse
from whybox.data.conditions import StoredCondition
from whybox.data.schema import Schema
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.explanation import Explanation
from whybox.search.batch import Failure
from whybox.search.nearness import steps
from whybox.search.space import FeatureSpace

_REASONS_KEPT = 3


@dataclass(frozen=True)
class CommonReason:
    """`share` of the explained rows have this column as their strongest reason."""

    example: StoredCondition  # the commonest of their conditions on it
    share: Measured

    @property
    def column(self) -> Any:
        return self.example.feature


def remedies(
    rows: pd.DataFrame,
    sample: Sample,
    rules: RuleExplainer,
    finder: CounterfactualExplainer,
    space: FeatureSpace,
    costs: Mapping[Any, float],
) -> tuple[dict[str, Any], list[Failure]]:
    """The fields of a `GroupReport` that come from these rows, and the rows that failed."""
    why, how = rules.explain_many(rows, errors="record"), finder.explain_many(rows, errors="record")
    failures = {failure.position: failure for failure in [*why.failures, *how.failures]}
    kept = [at for at in range(len(rows)) if at not in failures]
    ways = [_cheapest(how[at], space, costs) for at in kept]
    sample, found = sample[kept], np.array([way is not None for way in ways], bool)
    cost, changes = np.reshape([way for way in ways if way], (-1, 2)).T
    fields = {
        "explained": len(kept),
        "reasons": _common_reasons([why[at] for at in kept], sample),
        "way_out": sample.measured_share(found),
        "cost": sample[found].measured_mean(cost),
        "changes": sample[found].measured_mean(changes),
    }
    return fields, list(failures.values())


def _common_reasons(
    explanations: Sequence[Explanation], sample: Sample
) -> tuple[CommonReason, ...]:
    strongest = [
        e.reasons[0].condition if e.reasons and e.certified else None for e in explanations
    ]
    columns = Counter(condition.feature for condition in strongest if condition)
    reasons = []
    for column, _ in columns.most_common(_REASONS_KEPT):
        on_it = [c if c and c.feature == column else None for c in strongest]
        ((example, _),) = Counter(filter(None, on_it)).most_common(1)
        share = sample.measured_share(np.array([c is not None for c in on_it]))
        assert share is not None
        reasons.append(CommonReason(example, share))
    return tuple(reasons)


def _cheapest(
    recourse: Recourse, space: FeatureSpace, costs: Mapping[Any, float]
) -> tuple[float, int] | None:
    """The cost of the row's way out, and its count of changed columns, if it has one."""

    def codes(row: Any) -> np.ndarray:
        return space.contract(space.source.encode(row))[0]

    weights, own = _weights(space.schema, costs), codes(recourse.row)
    ways = [
        (float((steps(codes(c.row), own, space.schema) * weights).sum()), len(c.changes))
        for c in recourse.counterfactuals
    ]
    return min(ways, default=None)


def _weights(schema: Schema, costs: Mapping[Any, float]) -> np.ndarray:
    """As in the search, a group of dummies costs what its dearest one does."""

    def weight(name: Any) -> float:
        dummies = [costs[dummy] for dummy in getattr(name, "dummies", ()) if dummy in costs]
        return costs.get(name, max(dummies, default=1.0))

    return np.array([weight(name) for name in schema.names])
