"""A fitted rulebook as data: its rules, and how they did on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.shares import Share
from whybox.data.frames import Value
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome


@dataclass(frozen=True)
class ListedRule(Rule):
    """A rule in its place: it takes the rows that meet it and no rule above it.

    `share` is of all rows. `held_out` counts the held-out rows that it takes, and those of them
    on which the model agrees.
    """

    share: float
    held_out: Share

    @property
    def precision(self) -> float | None:
        return self.held_out.value

    @property
    def precision_lower(self) -> float | None:
        return self.held_out.lower() if self.held_out.rows else None


@dataclass(frozen=True)
class Listing:
    rules: tuple[ListedRule, ...]  # the last has no conditions, and gives the default
    classes: tuple[Value, ...]
    by_class: tuple[Share, ...]  # of the held-out rows that the model gives each class
    columns: tuple[Any, ...]
    rows: int
    outcome: Outcome

    @property
    def overall(self) -> Share:
        return Share(*map(sum, zip(*self.by_class, strict=True)))

    def to_dict(self) -> dict[str, Any]:
        return {
            "rules": [
                {**rule.to_dict(), "share": rule.share, "held_out": rule.held_out._asdict()}
                for rule in self.rules
            ],
            "classes": [
                {"prediction": label, "held_out": share._asdict()}
                for label, share in zip(self.classes, self.by_class, strict=True)
            ],
            "columns": list(self.columns),
            "rows": self.rows,
            "outcome": self.outcome.to_dict(),
        }

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> "Listing":
        rules = tuple(
            ListedRule(
                Rule.from_dict(r).conditions, r["prediction"], r["share"], Share(**r["held_out"])
            )
            for r in stored["rules"]
        )
        if rules[-1].conditions:
            raise ValueError("its last rule must be the default, which has no conditions")
        return cls(
            rules,
            tuple(entry["prediction"] for entry in stored["classes"]),
            tuple(Share(**entry["held_out"]) for entry in stored["classes"]),
            tuple(stored["columns"]),
            stored["rows"],
            Outcome.from_dict(stored["outcome"]),
        )


def first_met(rules: Sequence[Rule], frame: pd.DataFrame) -> np.ndarray:
    """The position of the first rule that each row meets, or else the count of rules."""
    first = np.full(len(frame), len(rules))
    for position in reversed(range(len(rules))):
        first[rules[position].covers(frame)] = position
    return first
