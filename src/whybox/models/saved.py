"""Load a model from a file."""

import json
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import joblib

from whybox.core.errors import InputError, describe, require
from whybox.models.adapters import typed_catboost

_PICKLES = (".pkl", ".pickle", ".joblib", ".sav")
_XGBOOST = (".json", ".ubj")
_LIGHTGBM = (".txt", ".lgb")
SUFFIXES = (*_PICKLES, ".skops", *_XGBOOST, *_LIGHTGBM, ".cbm")


def load_model(path: Path, trusted: Sequence[str] = ()) -> Any:
    """Loading a pickle runs its code, so "pickle" must be among the `trusted`. So must each type
    in a skops file that skops does not vouch for. No other format holds code."""
    path = path.expanduser()
    if not path.is_file():
        raise InputError(f"Cannot load the model {path}: there is no such file.")
    suffixes = {suffix.lower() for suffix in path.suffixes[-2:]}  # as in model.joblib.gz
    try:
        if path.suffix.lower() == ".skops":
            return _load_skops(path, trusted)
        if path.suffix.lower() in _LIGHTGBM:
            return _load_lightgbm(path)
        if path.suffix.lower() == ".cbm":
            return _load_catboost(path, "cbm")
        if path.suffix.lower() == ".json" and b'"features_info"' in path.read_bytes():
            return _load_catboost(path, "json")
        if path.suffix.lower() in _XGBOOST:
            return _load_xgboost(path)
        if suffixes.intersection(_PICKLES):
            return _load_pickle(path, trusted)
    except InputError:
        raise
    except Exception as error:
        raise InputError(
            f"Cannot load the model {path} ({describe(error)}). It must be whole, and the "
            "packages and modules that it was saved with must be importable here."
        ) from error
    raise InputError(f"Cannot load the model {path}: its suffix is none of {', '.join(SUFFIXES)}.")


def _load_pickle(path: Path, trusted: Sequence[str]) -> Any:
    if "pickle" not in trusted:
        raise InputError(
            f"The model {path} is a pickle, and loading it runs whatever code it holds. If you "
            "trust its source, add --trust pickle (in a config, `trust: true` beside `file`). Or "
            "save the model with skops, whose files are checked before they are loaded."
        )
    # A pickle names the user's own classes by module, and those are rarely installed.
    sys.path += [str(Path.cwd()), str(path.parent.resolve())]
    return joblib.load(path)


def _load_skops(path: Path, trusted: Sequence[str]) -> Any:
    skops = require("skops.io", "skops")
    if doubtful := [name for name in skops.get_untrusted_types(file=path) if name not in trusted]:
        raise InputError(
            f"The model {path} holds types that skops does not vouch for. If you trust them and "
            f"the file's source, add: --trust {shlex.quote(','.join(doubtful))}"
        )
    return skops.load(path, trusted=list(trusted))


def _load_lightgbm(path: Path) -> Any:
    text = path.read_text("utf-8")
    # LightGBM reads past the end of a file that is cut short, and takes the process with it.
    if not (text.startswith("tree\n") and "\nend of trees" in text):
        raise InputError(f"Cannot load the model {path}: it is not a whole LightGBM model.")
    return require("lightgbm", "lightgbm").Booster(model_str=text)


def _load_catboost(path: Path, form: str) -> Any:
    return typed_catboost(require("catboost", "catboost").CatBoost().load_model(str(path), form))


def _load_xgboost(path: Path) -> Any:
    """As the class that saved it: the scikit-learn ones stop at their best iteration."""
    xgboost = require("xgboost", "models")
    booster = xgboost.Booster(model_file=path)
    kind = json.loads(booster.attr("scikit_learn") or "{}").get("_estimator_type")
    if kind not in ("classifier", "regressor"):
        return booster
    estimator = xgboost.XGBClassifier if kind == "classifier" else xgboost.XGBRegressor
    model = estimator(enable_categorical=True)
    model.load_model(path)
    return model
