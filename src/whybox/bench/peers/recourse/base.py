"""What the peers share: the model and the training rows as codes."""

from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.counterfactuals import Constraints
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox


class Peer(ABC):
    """It reaches the model through `BlackBox`, so it has the same fast predictors as ours."""

    def __init__(
        self,
        model: Any,
        X: pd.DataFrame,
        y: pd.Series,
        *,
        constraints: Constraints,
        random_state: int,
    ) -> None:
        self._schema = Schema.infer(X, quiet=True)
        self._black_box = BlackBox(model, self._schema)
        self._real, self._truth = self._schema.encode(X), y.to_numpy()
        self._constraints, self._seed = constraints, random_state

    def explain(self, row: pd.DataFrame, target: Any, count: int) -> pd.DataFrame:
        black_box = self._black_box.under(self._schema.admit(row))
        found = self._search(black_box, black_box.schema.encode(row)[0], target, count)
        return black_box.schema.decode(found)

    @abstractmethod
    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        """Counterfactuals as codes, best first."""

    @cached_property
    def _predicted(self) -> np.ndarray:
        return self._black_box.predict(self._real)


def target_score(black_box: BlackBox, rows: np.ndarray, target: Any) -> np.ndarray:
    """The probability of the target, which is 0 or 1 for a model that gives labels only."""
    if not black_box.has_probabilities:
        return (black_box.predict(rows) == target).astype(float)
    return black_box.probabilities(rows)[:, list(black_box.model.classes_).index(target)]
