"""A `.predict` on frames for the models that lack one: PyTorch modules and bare boosters."""

import json
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, softmax

from whybox.core.errors import InputError, describe
from whybox.data.native import as_pandas
from whybox.data.schema import Schema
from whybox.models.columns import booster_columns, matched
from whybox.models.wrappers import is_from, target_count

_RESHAPES = ("View", "Squeeze", "Unsqueeze", "Reshape", "Select", "Slice", "Alias", "Clone")
MULTI_LABEL = (
    "The model gives several labels or numbers for each row, as a multi-label or multi-output "
    "model does. Explain one at a time, with a function such as `lambda X: model.predict(X)[:, 0]`."
)


def adapted(model: Any, schema: Schema) -> Any:
    """The model, with a `.predict` that gives labels or numbers. Nothing heavy is imported."""
    if is_from(model, "torch", "nn.Module") and not hasattr(model, "predict"):
        return TorchModel(model, len(schema))
    names = schema.names if schema.array_dtype is None else None
    if is_from(model, "xgboost", "Booster"):
        return XGBoostModel(model, names)
    if is_from(model, "lightgbm", "Booster"):
        return LightGBMModel(model, names)
    if is_from(model, "catboost", "CatBoost") and not hasattr(model, "score"):
        return typed_catboost(model)
    return model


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
        return self.decide(self.scores(X))

    def decide(self, scores: np.ndarray) -> np.ndarray:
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
            # From its second call on, optimized TorchScript fuses the steps that autograd shows.
            with torch.set_grad_enabled(traced), torch.jit.optimized_execution(not traced):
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


class _Booster(_Scorer):
    """It gets the columns that it was fitted on, in that order, if it and the table name them."""

    def __init__(self, booster: Any, n_classes: int | None, names: list[Any] | None) -> None:
        super().__init__(n_classes)
        self.booster = booster
        own = booster_columns(booster)
        self.columns = matched(own, names) if own and names else None

    def arranged(self, X: Any) -> Any:
        frame = as_pandas(X)
        return frame[self.columns] if self.columns and isinstance(frame, pd.DataFrame) else frame


class XGBoostModel(_Booster):
    """The booster's objective says whether it gives classes."""

    def __init__(self, booster: Any, names: list[Any] | None = None) -> None:
        learner = json.loads(booster.save_config())["learner"]
        shape = learner["learner_model_param"]
        if target_count(booster) > 1:
            raise InputError(MULTI_LABEL)
        binary = learner["objective"]["name"].startswith("binary:")
        super().__init__(booster, 2 if binary else int(shape["num_class"]), names)

    def scores(self, X: Any) -> np.ndarray:
        import xgboost

        X, names = self.arranged(X), self.booster.feature_names
        if names and isinstance(X, pd.DataFrame):
            rows = xgboost.DMatrix(X, enable_categorical=True)
        else:
            rows = xgboost.DMatrix(np.asarray(X, dtype=float), feature_names=names)
        return self.scores_of(self.booster.predict(rows, output_margin=self.task != "regression"))

    def scores_of(self, output: np.ndarray) -> np.ndarray:
        """From a classifier's margin, or a regressor's prediction."""
        if self.task == "regression":
            return output
        return softmax(output, axis=1) if output.ndim == 2 else expit(np.c_[-output, output])


class LightGBMModel(_Booster):
    """A LightGBM booster's own `predict` gives probabilities, and takes columns by position."""

    def __init__(self, booster: Any, names: list[Any] | None = None) -> None:
        objective = booster.dump_model(num_iteration=1).get("objective", "").partition(" ")[0]
        count = booster.num_model_per_iteration()
        binary = objective in ("binary", "cross_entropy")
        super().__init__(booster, count if count > 1 else 2 if binary else None, names)

    def scores(self, X: Any) -> np.ndarray:
        return self.scores_of(self.booster.predict(self.arranged(X)))

    def scores_of(self, output: np.ndarray) -> np.ndarray:
        one_class = self.task == "classification" and output.ndim == 1
        return np.column_stack([1 - output, output]) if one_class else output


def typed_catboost(model: Any) -> Any:
    """A plain `CatBoost` predicts raw scores; its classifier gives labels."""
    import catboost

    convert = catboost.to_classifier if len(model.classes_) else catboost.to_regressor
    return convert(model)
