"""The result of explaining one row, and its JSON (docs/formats.md)."""

from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from whybox.core.stored import Stored
from whybox.counterfactuals.result import Change, Counterfactual
from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.data.rule import Rule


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

    @property
    def row(self) -> pd.DataFrame:
        return self.layout.frame(self.values)

    def _fields(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _SCALARS},
            "rule": self.rule.to_dict(),
            "counterfactuals": [
                {
                    "changes": [
                        {"feature": f, **change._asdict()} for f, change in c.changes.items()
                    ],
                    "prediction": c.prediction,
                    "confirmed": c.confirmed,
                    "rule": c.rule.to_dict(),
                    "distance": c.distance,
                    "precision": c.precision,
                }
                for c in self.counterfactuals
            ],
            "notes": list(self.notes),
            "row": list(self.values),
            "columns": self.layout.to_list(),
        }

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> "Explanation":
        layout, values = Layout.from_list(stored["columns"]), tuple(stored["row"])
        return cls(
            **{name: stored[name] for name in _SCALARS},
            rule=Rule.from_dict(stored["rule"]),
            counterfactuals=tuple(
                _counterfactual(c, values, layout) for c in stored["counterfactuals"]
            ),
            notes=tuple(stored["notes"]),
            values=values,
            layout=layout,
        )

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


def _counterfactual(
    stored: dict[str, Any], values: tuple[Value, ...], layout: Layout
) -> Counterfactual:
    changes = {c["feature"]: Change(c["before"], c["after"]) for c in stored["changes"]}
    cells = zip(layout.names, values, strict=True)
    return Counterfactual(
        changes,
        stored["prediction"],
        Rule.from_dict(stored["rule"]),
        stored["distance"],
        stored["precision"],
        tuple(changes[name].after if name in changes else value for name, value in cells),
        layout,
    )
