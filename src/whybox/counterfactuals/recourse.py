"""The counterfactuals of one row, and their JSON (docs/formats.md)."""

import html
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from whybox.core.stored import Stored
from whybox.counterfactuals import records
from whybox.counterfactuals.result import Counterfactual
from whybox.counterfactuals.text import recourse_text
from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.models.outcome import Outcome


@dataclass(frozen=True)
class Recourse(Stored):
    """The model's decision on one row, and the changes that would give it another."""

    FORMAT = "whybox.recourse"

    prediction: Value
    counterfactuals: tuple[Counterfactual, ...]
    values: tuple[Value, ...] = field(repr=False)
    layout: Layout = field(repr=False, compare=False)
    score: float | None = None  # the probability or number behind the decision
    outcome: Outcome = field(default_factory=Outcome, repr=False)
    queries: int = 0  # rows that the model was asked about
    notes: tuple[str, ...] = ()  # what a reader must know, such as why there is no counterfactual

    @property
    def row(self) -> pd.DataFrame:
        return self.layout.frame(self.values)

    def _fields(self) -> dict[str, Any]:
        return {
            "prediction": self.prediction,
            "score": self.score,
            "outcome": self.outcome.to_dict(),
            "counterfactuals": list(map(records.counterfactual_to_dict, self.counterfactuals)),
            "queries": self.queries,
            "notes": list(self.notes),
            "row": list(self.values),
            "columns": self.layout.to_list(
                [self.values, *(c.values for c in self.counterfactuals)]
            ),
        }

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> "Recourse":
        layout = Layout.from_list(stored["columns"])
        values, outcome = layout.checked(stored["row"]), Outcome.from_dict(stored["outcome"])
        found = tuple(
            records.counterfactual_from_dict(c, values, layout, outcome)
            for c in stored["counterfactuals"]
        )
        return cls(
            stored["prediction"],
            found,
            values,
            layout,
            stored["score"],
            outcome,
            stored["queries"],
            tuple(stored["notes"]),
        )

    def _record(self) -> dict[str, Any]:
        return {
            "prediction": self.prediction,
            "score": self.score,
            **records.summary_record(self.counterfactuals),
            "queries": self.queries,
            "notes": " ".join(self.notes),
        }

    def _counterfactual_records(self) -> list[dict[str, Any]]:
        return records.change_records(self.counterfactuals)

    def __str__(self) -> str:
        return recourse_text(self)

    def _repr_html_(self) -> str:
        # The classes stop a notebook from reading $...$ in a user's text as mathematics.
        return f'<pre class="tex2jax_ignore mathjax_ignore">{html.escape(str(self))}</pre>'
