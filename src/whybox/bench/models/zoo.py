"""The seven black boxes, and any other estimator that config names."""

import warnings
from contextlib import suppress
from typing import Any

import pandas as pd

from whybox.bench.models.raw import RawModel
from whybox.bench.plugins import check_params, load_plugin
from whybox.core.errors import InputError, check_choice, describe, require
from whybox.data.dataset import Task
from whybox.models.encoded import EncodedModel

# name: (classifier, regressor, parameters that differ from the estimator's defaults)
MODELS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "svm": ("whybox.bench.models.svm.CalibratedSVC", "whybox.bench.models.svm.FastSVR", {}),
    "rf": (
        "whybox.bench.models.forest.FastForestClassifier",
        "whybox.bench.models.forest.FastForestRegressor",
        {},
    ),
    "mlp": (
        "sklearn.neural_network.MLPClassifier",
        "sklearn.neural_network.MLPRegressor",
        {"solver": "lbfgs"},
    ),
    "lr": (
        "sklearn.linear_model.LogisticRegression",
        "sklearn.linear_model.LinearRegression",
        {"max_iter": 1000},
    ),
    "knn": (
        "whybox.bench.models.knn.FastKNNClassifier",
        "whybox.bench.models.knn.FastKNNRegressor",
        {},
    ),
    "xgb": ("xgboost.XGBClassifier", "xgboost.XGBRegressor", {"n_jobs": 1}),
    "ann": ("whybox.bench.models.ann.ANNClassifier", "whybox.bench.models.ann.ANNRegressor", {}),
}
_OPTIONAL_PACKAGE = {"xgb": "xgboost", "ann": "torch"}


def build_estimator(entry: dict[str, Any], task: Task, seed: int) -> Any:
    """An unfitted estimator from a config entry: `kind` or `estimator`, and `params`."""
    defaults: dict[str, Any] = {}
    if "estimator" in entry:
        address = entry["estimator"]
    else:
        check_choice("model", entry["kind"], MODELS)
        if entry["kind"] in _OPTIONAL_PACKAGE:
            require(_OPTIONAL_PACKAGE[entry["kind"]], "models")
        classifier, regressor, defaults = MODELS[entry["kind"]]
        address = classifier if task == "classification" else regressor
    kind = load_plugin(address)
    # Config is data: it may name an estimator class, and nothing else that could be called.
    if not (isinstance(kind, type) and hasattr(kind, "fit") and hasattr(kind, "predict")):
        raise InputError(f"{address} is not an estimator class with fit and predict.")
    params = entry.get("params", {})
    if "kind" in entry:  # XGBoost would take a misspelt parameter in silence
        for name in params:
            check_choice(f"parameter of {entry['kind']}:", name, kind().get_params())
    check_params(kind, params, also=_inherited_params(kind))
    try:
        estimator = kind(**params)
    except TypeError as error:
        raise InputError(f"Cannot build {address} with {params}: {describe(error)}") from error
    if not hasattr(estimator, "set_params"):
        return estimator
    accepted = estimator.get_params()
    wanted = {"random_state": seed, **defaults}
    return estimator.set_params(
        **{k: v for k, v in wanted.items() if k in accepted and k not in params}
    )


def _inherited_params(kind: Any) -> list[str]:
    """What a class with `**kwargs`, as XGBoost's are, hands on to its parents."""
    with suppress(TypeError, AttributeError):
        return list(kind().get_params())
    return []


def train_model(
    entry: dict[str, Any] | str, X: pd.DataFrame, y: pd.Series, task: Task, seed: int = 0
) -> Any:
    """Train one of the seven by name, or the estimator of a config entry."""
    from sklearn.exceptions import ConvergenceWarning

    estimator = build_estimator({"kind": entry} if isinstance(entry, str) else entry, task, seed)
    with warnings.catch_warnings():
        # The paper's MLP stops at its iteration cap. Held-out quality is what gets reported.
        warnings.simplefilter("ignore", ConvergenceWarning)
        if isinstance(entry, dict) and not entry.get("encode", True):
            return RawModel.fit(estimator, X, y, task)
        return EncodedModel(estimator, X, y, task)
