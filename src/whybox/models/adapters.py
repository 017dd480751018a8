"""A `.predict` on frames for PyTorch modules and XGBoost boosters, which have none."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from whybox.core.errors import InputError, describe

_RESHAPES = ("View", "Squeeze", "Unsqueeze", "Reshape", "Select", "Slice", "Alias", "Clone")


class _Scorer:
    """Classes numbered from 0, or a number, from the scores that a subclass computes."""

    def __init__(self, n_classes: int | None) -> None:
        self.task = "classification" if n_classes else "regression"
        if n_classes:
            self.classes_ = np.arange(n_classes)

    def scores(self, X: Any) -> np.ndarray:
        """A row of class probabilities, or one number, for each row."""
        raise NotImplementedError

    def predict(self, X: Any) -> np.ndarray:
        scores = self.scores(X)
        if not np.isfinite(scores).all():  # argmax would call NaN the first class
            raise ValueError("it returned NaN or infinity; does it accept missing values?")
        return scores.argmax(axis=1) if self.task == "classification" else scores

    @property
    def predict_proba(self) -> Callable[[Any], np.ndarray]:
        if self.task == "regression":
            raise AttributeError("A regressor gives no probabilities.")
        return self.scores


class TorchModel(_Scorer):
    """Several outputs are class scores; one is a probability after a sigmoid, else a number."""

    def __init__(self, module: Any, n_columns: int) -> None:
        self.module = module
        try:
            output = self._forward(np.zeros((2, n_columns)), traced=True)
            width = output.reshape(2, -1).shape[1]
        except Exception as error:
            raise InputError(
                f"The PyTorch module failed on rows of {n_columns} numbers ({describe(error)}). "
                "If its input or output needs more work, pass a function that does it."
            ) from error
        self._last_step = _last_step(output)
        super().__init__(width if width > 1 else 2 if self._last_step == "Sigmoid" else None)

    def scores(self, X: Any) -> np.ndarray:
        output = self._forward(np.array(X, dtype=float)).cpu().double().numpy().reshape(len(X), -1)
        if output.shape[1] == 1:
            return output[:, 0] if self.task == "regression" else np.hstack([1 - output, output])
        if self._last_step in ("Softmax", "Sigmoid"):
            return output / output.sum(axis=1, keepdims=True)
        return softmax(output, axis=1)

    def _forward(self, rows: np.ndarray, traced: bool = False) -> Any:
        """Run without dropout, and leave the module in the mode that it came in."""
        import torch

        weights = next(self.module.parameters(), torch.empty(0))
        modes = [(part, part.training) for part in self.module.modules()]
        self.module.eval()
        try:
            with torch.set_grad_enabled(traced):
                return self.module(torch.from_numpy(rows).to(weights).requires_grad_(traced))
        finally:
            for part, training in modes:
                part.training = training


def _last_step(output: Any) -> str:
    """The last operation, read from autograd, which also sees those that are not modules."""
    step = output.grad_fn
    while step is not None and step.name().startswith(_RESHAPES):
        step = step.next_functions[0][0]
    return "" if step is None else str(step.name().partition("Backward")[0])


class BoosterModel(_Scorer):
    """The booster's objective says whether it gives classes."""

    def __init__(self, booster: Any) -> None:
        self.booster = booster
        learner = json.loads(booster.save_config())["learner"]
        binary = learner["objective"]["name"].startswith("binary:")
        super().__init__(2 if binary else int(learner["learner_model_param"]["num_class"]))

    def scores(self, X: Any) -> np.ndarray:
        import xgboost

        names = self.booster.feature_names
        if names and isinstance(X, pd.DataFrame):
            rows = xgboost.DMatrix(X[names], enable_categorical=True)
        else:
            rows = xgboost.DMatrix(np.asarray(X, dtype=float), feature_names=names)
        output = self.booster.predict(rows, output_margin=self.task == "classification")
        if self.task == "regression":
            return output
        return softmax(output, axis=1) if output.ndim == 2 else expit(np.c_[-output, output])
