"""The result of explaining one row, and its JSON (docs/formats.md)."""

from dataclasses import dataclass, field
from typing import Annotated, Any, NamedTuple

from pydantic import PlainSerializer

from whybox.counterfactuals.recourse import RowResult, StoredRow
from whybox.counterfactuals.result import Counterfactual
from whybox.data.conditions import StoredCondition, condition_to_dict
from whybox.data.frames import Value
from whybox.data.layout import StoredLayout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome
from whybox.rules.words import MAIN_REASONS


class Reason(NamedTuple):
    """A condition, with the row precision of it and of those ranked before it, if measured."""

    condition: StoredCondition
    precision: float | None


def _reason_to_dict(reason: Reason) -> dict[str, Any]:
    return {"condition": condition_to_dict(reason.condition), "precision": reason.precision}


@dataclass(frozen=True)
class Explanation(RowResult):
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
    values: StoredRow = field(repr=False)
    layout: StoredLayout = field(repr=False, compare=False)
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
    reasons: tuple[Annotated[Reason, PlainSerializer(_reason_to_dict)], ...] = field(
        default=(), repr=False
    )
    optimal: bool = False  # the first counterfactual is proved to have the least effort
    impossible: bool = False  # it is proved that the constraints allow none

    def to_html(self, X: Any = None) -> str:
        """A page that needs no other file. Given the reference data, it charts each reason."""
        from whybox.rules.html import explanation_page

        return explanation_page({"": self}, X, "Why the model decided so")

    def _record(self) -> dict[str, Any]:
        measures: tuple[str, ...] = ("certified", "precision", "precision_lower")
        measures += ("row_precision", "row_precision_lower", "coverage")
        return {
            "prediction": self.prediction,
            "score": self.score,
            "rule": self.rule.premise,
            **{name: getattr(self, name) for name in measures},
            **self._reasons_record(),
            **self._summary_record(),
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

    def __str__(self) -> str:
        from whybox.rules.text import explanation_text

        return explanation_text(self)

    def _repr_html_(self) -> str:
        from whybox.rules.html import explanation_fragment

        return explanation_fragment(self)
