"""The result of explaining one row, and its JSON (docs/formats.md)."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from whybox.core.stored import Stored
from whybox.counterfactuals import records
from whybox.counterfactuals.result import Counterfactual
from whybox.data.conditions import Condition, condition_from_dict, condition_to_dict
from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome
from whybox.rules.words import MAIN_REASONS


class Reason(NamedTuple):
    """A condition, with the row precision of it and of those ranked before it, if measured."""

    condition: Condition
    precision: float | None


@dataclass(frozen=True)
class Explanation(Stored):
    """Why the model gave one row its label, and what would change it.

    The precisions, their bounds, `coverage` and `reasons` come from `RuleExplainer`; they are
    None or empty where a method measured none on a fresh sample. `precision` is over the whole
    rule, and `row_precision` at the row's own values in the rule's columns.
    """

    FORMAT = "whybox.explanation"
    VERSION = 2  # from 2, `certified` speaks of the row precision too, wherever there is one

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
    row_precision: float | None = None
    row_precision_lower: float | None = None
    reasons: tuple[Reason, ...] = field(default=(), repr=False)

    @property
    def row(self) -> pd.DataFrame:
        return self.layout.frame(self.values)

    def to_html(self, X: Any = None) -> str:
        """A page that needs no other file. Given the reference data, it charts each reason."""
        from whybox.rules.html import explanation_page

        return explanation_page({"": self}, X, "Why the model decided so")

    def _fields(self) -> dict[str, Any]:
        return {
            **{name: getattr(self, name) for name in _SCALARS},
            "rule": self.rule.to_dict(),
            "counterfactuals": list(map(records.counterfactual_to_dict, self.counterfactuals)),
            "row_precision": self.row_precision,
            "row_precision_lower": self.row_precision_lower,
            "reasons": [
                {"condition": condition_to_dict(condition), "precision": precision}
                for condition, precision in self.reasons
            ],
            "score": self.score,
            "outcome": self.outcome.to_dict(),
            "notes": list(self.notes),
            "row": list(self.values),
            "columns": self.layout.to_list(
                [self.values, *(c.values for c in self.counterfactuals)]
            ),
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
            values=layout.checked(values),
            layout=layout,
            row_precision=stored.get("row_precision"),
            row_precision_lower=stored.get("row_precision_lower"),
            reasons=tuple(
                Reason(condition_from_dict(reason["condition"]), reason["precision"])
                for reason in stored.get("reasons", ())
            ),
            score=stored.get("score"),
            outcome=outcome,
        )

    def _record(self) -> dict[str, Any]:
        measures: tuple[str, ...] = ("certified", "precision", "precision_lower")
        measures += ("row_precision", "row_precision_lower", "coverage")
        return {
            "prediction": self.prediction,
            "score": self.score,
            "rule": self.rule.premise,
            **{name: getattr(self, name) for name in measures},
            **self._reasons_record(),
            **records.summary_record(self.counterfactuals),
            "queries": self.queries,
            "notes": " ".join(self.notes),
        }

    def _reasons_record(self) -> dict[str, Any]:
        """The same columns for every row, however many reasons it has."""
        record: dict[str, Any] = {"n_reasons": len(self.reasons)}
        for rank in range(MAIN_REASONS):
            condition, precision = self.reasons[rank] if rank < len(self.reasons) else ("", None)
            record[f"reason_{rank + 1}"] = str(condition)
            record[f"reason_{rank + 1}_precision"] = precision
        return record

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
