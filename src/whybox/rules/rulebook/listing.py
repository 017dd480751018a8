"""A fitted rulebook as data: its rules, and how they did on held-out rows."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Annotated

import numpy as np
import pandas as pd

from whybox.core.declared import AS_OBJECT
from whybox.core.shares import Share
from whybox.data.frames import Value
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome


@dataclass(frozen=True)
class ListedRule(Rule):
    """A `Rule` in a rulebook, which takes the rows that meet it and no rule above it.

    Attributes:
        share: The share of all rows that it takes.
        held_out: The held-out `rows` that it takes, and the `hits` on which the model agrees.
    """

    share: float
    held_out: Annotated[Share, AS_OBJECT]

    @property
    def precision(self) -> float | None:
        """How often the model agrees on its held-out rows, or `None` if it takes none."""
        return self.held_out.value

    @property
    def precision_lower(self) -> float | None:
        """The one-sided 95% bound of `precision`."""
        return self.held_out.lower() if self.held_out.rows else None


@dataclass(frozen=True)
class ListedClass:
    prediction: Value
    held_out: Annotated[Share, AS_OBJECT]  # of the rows that the model gives this class


@dataclass(frozen=True)
class Listing:
    rules: tuple[ListedRule, ...]  # the last has no conditions, and gives the default
    classes: tuple[ListedClass, ...]
    columns: tuple[Hashable, ...]
    rows: int
    outcome: Outcome

    def __post_init__(self) -> None:
        if self.rules[-1].conditions:
            raise ValueError("its last rule must be the default, which has no conditions")
        if not any(share.rows for share in self.by_class.values()):
            raise ValueError("it has no held-out rows")

    @property
    def by_class(self) -> dict[Value, Share]:
        return {entry.prediction: entry.held_out for entry in self.classes}

    @property
    def overall(self) -> Share:
        hits, rows, effects = zip(*self.by_class.values(), strict=True)
        return Share(sum(hits), sum(rows), float(np.average(effects, weights=rows)))


def first_met(rules: Sequence[Rule], frame: pd.DataFrame) -> np.ndarray:
    """The position of the first rule that each row meets, or else the count of rules."""
    first = np.full(len(frame), len(rules))
    for position in reversed(range(len(rules))):
        first[rules[position].covers(frame)] = position
    return first
