"""The result of explaining one row, and its JSON (docs/formats.md)."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from whybox.core.stored import Stored
from whybox.counterfactuals import records
from whybox.counterfactuals.result import Counterfactual
from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome


@dataclass(frozen=True)
class Explanation(Stored):
    """Why the model gave one row its label, and what would change it.

    `precision`, `precision_lower`, `coverage` and `required_precision` come from
    `RuleExplainer`; they are None where a method measured none on a fresh sample.
    """

    FORMAT = "whybox.explanation"

    method: str
    prediction: Value
    rule: Rule
    counterfactuals: tuple[Counterfactual, ...]
    values: tuple[Value, ...] = field(repr=False)
    layout: Layout = field(repr=False, compare=False)
    certified: bool = False
    precision: float | None = None
    precision_lower: float | None = None
    required_precision: float | None = None
    coverage: float | None = None
    queries: int = 0  # rows that the model was asked to label
    notes: tuple[str, ...] = ()  # what a reader must know, such as why there is no counterfactual
    score: float | None = None  # the probability or number behind the decision
    outcome: Outcome = field(default_factory=Outcome, repr=False)

    @property
    def row(self) -> pd.DataFrame:
        return self.layout.frame(self.values)

    def _fields(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _SCALARS},
            "rule": self.rule.to_dict(),
            "counterfactuals": list(map(records.counterfactual_to_dict, self.counterfactuals)),
            "score": self.score,
            "outcome": self.outcome.to_dict(),
            "notes": list(self.notes),
            "row": list(self.values),
            "columns": self.layout.to_list(),
        }

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> "Explanation":
        layout, values = Layout.from_list(stored["columns"]), tuple(stored["row"])
        outcome = Outcome.from_dict(stored.get("outcome", {}))
        return cls(
            **{name: stored[name] for name in _SCALARS},
            rule=Rule.from_dict(stored["rule"]),
            counterfactuals=tuple(
                records.counterfactual_from_dict(c, values, layout, outcome)
                for c in stored["counterfactuals"]
            ),
            notes=tuple(stored["notes"]),
            values=values,
            layout=layout,
            score=stored.get("score"),
            outcome=outcome,
        )

    def _record(self) -> dict[str, Any]:
        measures = ("certified", "precision", "precision_lower", "coverage")
        return {
            "prediction": self.prediction,
            "score": self.score,
            "rule": self.rule.premise,
            **{name: getattr(self, name) for name in measures},
            **records.summary_record(self.counterfactuals),
            "queries": self.queries,
            "notes": " ".join(self.notes),
        }

    def _counterfactual_records(self) -> list[dict[str, Any]]:
        return records.change_records(self.counterfactuals)

    def __str__(self) -> str:
        from whybox.rules.text import explanation_text

        return explanation_text(self)

    def _repr_html_(self) -> str:
        from whybox.rules.html import explanation_fragment

        return explanation_fragment(self)


_SCALARS = (
    "method",
    "prediction",
    "certified",
    "precision",
    "precision_lower",
    "required_precision",
    "coverage",
    "queries",
)
