"""A researcher's own model, which reads the raw columns."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.errors import InputError, notify
from whybox.data.dataset import Dataset, Task
from whybox.data.reading.grid import tidy
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox
from whybox.models.fitted_form import fitted_form
from whybox.models.saved import load_model


def saved_model(entry: dict[str, Any]) -> Any:
    """The model in a config entry's `file`."""
    return load_model(Path(entry["file"]), ["pickle"] if entry.get("trust") else [])


class RawModel:
    """It takes a dataset's frames and gives its labels: `classes` renames the estimator's."""

    def __init__(
        self, estimator: Any, task: Task, prepare: "_Respelling", classes: np.ndarray | None
    ) -> None:
        self.estimator, self.task, self._prepare = estimator, task, prepare
        if classes is not None:
            self.classes_ = classes

    @classmethod
    def fit(cls, estimator: Any, X: pd.DataFrame, y: pd.Series, task: Task) -> "RawModel":
        """Classes are numbered from 0, as XGBoost needs them."""
        classes, target = None, y.to_numpy()
        if task == "classification":
            classes, target = np.unique(target, return_inverse=True)
        estimator.fit(X, target)
        if classes is not None and not hasattr(estimator, "classes_"):
            estimator.classes_ = np.arange(len(classes))
        return cls(estimator, task, _Respelling(X, X), classes)

    @classmethod
    def load(cls, entry: dict[str, Any], data: Dataset) -> "RawModel":
        """A fitted model. Its classes must be the target's, or number them in order from 0."""
        model, file = saved_model(entry), entry["file"]
        as_read = data.X.apply(lambda v: pd.Series(np.asarray(v), v.index).infer_objects())
        form = fitted_form(model, as_read, data.untidied and data.untidied())
        box = BlackBox(model, Schema.infer(form))
        if box.is_regressor != (data.task == "regression"):
            raise InputError(
                f"The model {file} does not suit {data.name}, whose task is {data.task}."
            )
        classes = None
        if data.task == "classification":
            if not hasattr(box.model, "classes_"):
                raise InputError(f"The model {file} lists no classes_.")
            classes = _matched(np.asarray(box.model.classes_), np.unique(data.y.to_numpy()), file)
        return cls(box.model, data.task, _Respelling(data.X, form), classes)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        output = np.ravel(self.estimator.predict(self._prepare(X)))
        if self.task == "regression":
            return output.astype(float)
        positions = pd.Index(self.estimator.classes_).get_indexer(output)
        if (positions < 0).any():
            raise InputError(
                f"The model predicts {output[positions.argmin()]!r}, which is no class."
            )
        return self.classes_[positions]

    @property
    def predict_proba(self) -> Callable[[pd.DataFrame], np.ndarray]:
        probabilities = self.estimator.predict_proba  # absent if the estimator's is
        return lambda X: probabilities(self._prepare(X))


class _Respelling:
    """From rows like `X` to rows like `form`, which holds the same rows as a model knows them."""

    def __init__(self, X: pd.DataFrame, form: pd.DataFrame) -> None:
        self.sources = {name: name if name in X else tidy(str(name)) for name in form}
        self.spellings = {}
        for name, source in self.sources.items():
            if isinstance(X[source].dtype, pd.CategoricalDtype) and form is not X:
                first = ~X[source].duplicated().to_numpy()
                self.spellings[name] = form[name][first].set_axis(X[source][first].astype(object))

    def __call__(self, rows: pd.DataFrame) -> pd.DataFrame:
        columns = {
            name: rows[source].reset_index(drop=True) for name, source in self.sources.items()
        }
        for name, spelt in self.spellings.items():
            columns[name] = spelt.reindex(columns[name].astype(object)).reset_index(drop=True)
        return pd.DataFrame(columns, copy=False)


def _matched(own: np.ndarray, labels: np.ndarray, file: str) -> np.ndarray:
    by_text = {str(label).lower(): label for label in labels}
    texts = [str(label).lower().removesuffix(".0") for label in own]
    if all(text in by_text for text in texts):
        return np.array([by_text[text] for text in texts], labels.dtype)
    if texts == list(map(str, range(len(labels)))):
        notify(f"The classes 0, 1, ... of {file} are taken to be, in order: {labels.tolist()}.")
        return labels
    raise InputError(
        f"The model {file} has the classes {own.tolist()}, and the target {labels.tolist()}."
    )
