"""A table with a target, and what the studies need to know about it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal

import pandas as pd

Task = Literal["classification", "regression"]


@dataclass(frozen=True, eq=False)
class Dataset:
    """Raw columns `X` and target `y`. Categorical columns have the `category` dtype."""

    name: str
    X: pd.DataFrame
    y: pd.Series
    task: Task = "classification"
    immutable: tuple[str, ...] = ()  # columns that a counterfactual should leave alone
    expected: tuple[str, ...] = ()  # columns known to drive the target
    test_rows: int = 0  # of a fixed split: the last so many
    has_repeats: bool = False  # equal rows are one observation, and must not be split apart
    untidied: Callable[[], Any] | None = None  # reads a file's rows again, for `fitted_form`
