"""A table with a target, and what the studies need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

Task = Literal["classification", "regression"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table with a target, as `load_dataset` returns it.

    Attributes:
        name: The dataset's name.
        X: The raw columns. Categorical ones have the `category` dtype.
        y: The target.
        task: `"classification"` or `"regression"`.
        immutable: The columns that a counterfactual should leave alone.
        expected: The columns that are known to drive the target.
        test_rows: How many of the last rows are the test rows, where the split is fixed.
        has_repeats: Whether equal rows are one observation, which must stay on one side of a split.
        untidied: A function that reads a file's rows again, which is for whybox's own use.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    task: Task = "classification"
    immutable: tuple[str, ...] = ()
    expected: tuple[str, ...] = ()
    test_rows: int = 0
    has_repeats: bool = False
    untidied: Callable[[], Any] | None = None
