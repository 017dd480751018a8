"""One rule type for LORE, certified rules, Anchor, cluster leaves and traces."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.declared import from_data, to_data
from whybox.core.errors import InputError
from whybox.data.conditions import StoredCondition, value_text
from whybox.data.frames import Value, as_dense, plain


@dataclass(frozen=True)
class Rule:
    """If all the conditions hold, then the prediction.

    `str()` of a rule is exact: thresholds are chosen to be short, and never rounded for print.

    Attributes:
        conditions: An `Interval` or `Categories` for each column that the rule names.
        prediction: The decision that the rule gives.

    Examples:
        >>> from whybox import Categories, Interval, Rule
        >>> rule = Rule([Interval("age", high=25), Categories("job", ("none",))], "refused")
        >>> print(rule)
        if age <= 25 and job = "none" then "refused"
        >>> rule.covers({"age": 22, "job": "none"})
        array([ True])
    """

    conditions: tuple[StoredCondition, ...]
    prediction: Value

    def __post_init__(self) -> None:
        object.__setattr__(self, "conditions", tuple(self.conditions))
        object.__setattr__(self, "prediction", plain(self.prediction))
        if len(set(self.features)) < len(self.conditions):
            raise InputError(f"A rule takes one condition a feature; got them on {self.features}.")

    @property
    def features(self) -> tuple[Any, ...]:
        """The columns that the conditions name."""
        return tuple(condition.feature for condition in self.conditions)

    def covers(self, frame: Any) -> np.ndarray:
        """Say which rows meet every condition.

        Args:
            frame: A table of rows, or one row.

        Returns:
            An array with a boolean for each row.
        """
        frame = as_dense(frame)
        one_row = isinstance(frame, pd.Series | Mapping) or np.ndim(frame) == 1
        covered = np.ones(1 if one_row else len(frame), dtype=bool)
        for condition in self.conditions:
            covered &= condition.covers(frame)
        return covered

    @property
    def premise(self) -> str:
        """The conditions as text."""
        return " and ".join(map(str, self.conditions)) or "always"

    def __str__(self) -> str:
        outcome = value_text(self.prediction)
        return f"if {self.premise} then {outcome}" if self.conditions else f"always {outcome}"

    def to_dict(self) -> dict[str, Any]:
        """Give the rule as plain data."""
        return to_data(Rule(self.conditions, self.prediction))

    @staticmethod
    def from_dict(stored: dict[str, Any]) -> "Rule":
        """Rebuild a rule from plain data.

        Args:
            stored: What `to_dict` gave.
        """
        return from_data(stored, Rule)
