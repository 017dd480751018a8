"""A dataset, its split and a black box trained on it: what the methods share."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.errors import InputError
from whybox.core.seeds import generator_from
from whybox.data.dataset import Dataset

TEST_SHARE = 0.2


def split_rows(data: Dataset, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Training and test positions, stratified by class and shuffled, so a head is a sample."""
    order = generator_from(seed, data.name, "split").permutation(len(data.y))
    strata = data.y.iloc[order] if data.task == "classification" else pd.Series(0, order)
    groups = strata.groupby(strata.to_numpy())
    wanted = (groups.transform("size").to_numpy() * TEST_SHARE).round()
    rank = groups.cumcount().to_numpy()
    is_test = rank < wanted
    if not is_test.any():
        raise InputError(f"{data.name} has too few rows in each class to hold any out.")
    test = generator_from(seed, data.name, "test order").permutation(order[is_test])
    return order[~is_test], test


@dataclass(frozen=True, eq=False)
class Case:
    data: Dataset
    train: np.ndarray
    test: np.ndarray
    model_name: str
    model: Any

    @cached_property
    def X_train(self) -> pd.DataFrame:
        return self.data.X.iloc[self.train]

    @cached_property
    def X_test(self) -> pd.DataFrame:
        return self.data.X.iloc[self.test]

    @property
    def y_train(self) -> pd.Series:
        return self.data.y.iloc[self.train]

    @property
    def y_test(self) -> pd.Series:
        return self.data.y.iloc[self.test]

    @cached_property
    def test_codes(self) -> np.ndarray:
        """The test rows under the model's own schema."""
        return np.asfortranarray(self.model.encode(self.X_test))

    @cached_property
    def test_predictions(self) -> np.ndarray:
        return np.asarray(self.model.predict(self.X_test))

    @property
    def key(self) -> dict[str, str]:
        """The columns that name this case in a record."""
        return {"dataset": self.data.name, "model": self.model_name}

    def quality(self) -> list[dict[str, Any]]:
        """Held-out quality: one record a class, or one with R² for a numeric target."""
        truth, predicted = self.y_test.to_numpy(), self.test_predictions
        record = {**self.key, "test_rows": len(truth), "constant": len(set(predicted)) == 1}
        if self.data.task == "regression":
            error = np.mean((truth - predicted) ** 2)
            return [{**record, "r2": 1 - error / truth.var() if truth.var() else np.nan}]
        record["accuracy"] = np.mean(truth == predicted)
        record["balanced_accuracy"] = np.mean(
            [np.mean(predicted[truth == c] == c) for c in np.unique(truth)]
        )
        return [
            {**record, "class": str(c), "share_predicted": np.mean(predicted == c)}
            for c in np.unique(self.data.y.to_numpy())
        ]
