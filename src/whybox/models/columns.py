"""Which columns a model was fitted on, and how it reads them, as each library records it."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.compose import ColumnTransformer
from sklearn.preprocessing import FunctionTransformer

from whybox.core.errors import InputError
from whybox.data.frames import Value, plain
from whybox.data.reading.grid import tidy
from whybox.data.schema import Schema
from whybox.models.wrappers import is_from, opened, single_steps, voters_of

_MOST_LISTED = 20


def fitted_columns(model: Any) -> list[str] | None:
    """None if it was fitted on an array."""
    if isinstance(getattr(model, "schema", None), Schema):
        return list(model.schema.names)
    inside = opened(model)
    if not inside.steps and (booster := booster_of(inside.estimator)) is not None:
        return booster_columns(booster)
    names = getattr(model, "feature_names_in_", None)
    if names is None and inside.steps:
        names = getattr(inside.steps[0], "feature_names_in_", None)
    return None if names is None else list(map(str, names))


def column_count(model: Any) -> int | None:
    if is_from(model, "xgboost", "Booster"):
        return int(model.num_features())
    if is_from(model, "lightgbm", "Booster"):
        return int(model.num_feature())
    if is_from(model, "catboost", "CatBoost"):
        return len(model.feature_names_ or ()) or None
    return getattr(model, "n_features_in_", None)


def booster_of(estimator: Any) -> Any:
    """The fitted XGBoost, LightGBM or CatBoost model that it is or holds, or None."""
    if is_from(estimator, "xgboost", "XGBModel"):
        return estimator.get_booster() if estimator.__sklearn_is_fitted__() else None
    if is_from(estimator, "lightgbm", "LGBMModel"):
        return estimator.booster_ if estimator.__sklearn_is_fitted__() else None
    kinds = (("xgboost", "Booster"), ("lightgbm", "Booster"), ("catboost", "CatBoost"))
    return estimator if any(is_from(estimator, *kind) for kind in kinds) else None


def booster_columns(booster: Any) -> list[str] | None:
    """None where the library numbered the columns itself."""
    if is_from(booster, "xgboost", "Booster"):
        return booster.feature_names or None
    lightgbm = is_from(booster, "lightgbm", "Booster")
    names = booster.feature_name() if lightgbm else booster.feature_names_ or []
    numbered = [f"Column_{j}" if lightgbm else str(j) for j in range(len(names))]
    return None if names == numbered else list(names)


def matched(own: list[Any], available: list[Any]) -> list[Any]:
    """The available name for each of the model's. Boosters keep text, and LightGBM no spaces."""
    spelt = {str(name).replace(" ", "_"): name for name in available}
    spelt |= {str(name): name for name in available}
    keys = [str(name) if str(name) in spelt else tidy(str(name)) for name in own]
    if absent := [name for name, key in zip(own, keys, strict=True) if key not in spelt]:
        listed = ", ".join(map(repr, absent[:_MOST_LISTED]))
        more = " and more" if absent[_MOST_LISTED:] else ""
        raise InputError(
            f"The model was fitted on columns that are not among the data's features: {listed}"
            f"{more}. If they are made from the raw columns, save that step in a Pipeline with "
            "the model."
        )
    return [spelt[key] for key in keys]


def booster_categories(booster: Any) -> dict[int, list[Any]]:
    """The categories that an XGBoost booster saw, by position, if it was fitted on a frame."""
    if "c" not in (booster.feature_types or ()):
        return {}
    try:
        stored = booster.get_categories(export_to_arrow=True).to_arrow()
    except (AttributeError, ValueError):  # it records none
        return {}
    return {j: known.to_pylist() for j, (_, known) in enumerate(stored) if known is not None}


def missing_markers(model: Any, names: list[Hashable]) -> dict[Hashable, Value]:
    """For each column in which the model reads some value as missing, such as -999, that value."""
    inside = opened(model)
    return _markers([*inside.steps, inside.estimator], names)


def _markers(steps: Sequence[Any], names: list[Hashable]) -> dict[Hashable, Value]:
    """Only the first step that touches a column sees it as the user has it."""
    steps = [s for s in steps if not (isinstance(s, FunctionTransformer) and s.func is None)]
    first = steps[0] if steps else None
    if isinstance(first, ColumnTransformer) and hasattr(first, "transformers_"):
        own = list(getattr(first, "feature_names_in_", names))
        # A later ColumnTransformer would count its columns anew.
        later = [] if any(isinstance(s, ColumnTransformer) for s in steps[1:]) else steps[1:]
        markers: dict[Hashable, Value] = {}
        for name, part, _ in first.transformers_:
            chosen = [own[j] for j in first._transformer_to_input_indices[name] if j < len(own)]
            if part != "drop":
                markers |= _markers([*single_steps(part), *later], chosen)
        return markers
    if voters := voters_of(first):  # a value is missing where it is so to all of them
        each = [missing_markers(voter, names) for voter in voters]
        return {k: v for k, v in each[0].items() if all(own.get(k) == v for own in each)}
    if is_from(first, "xgboost", "XGBModel"):
        marker = getattr(first, "missing", None)
    elif is_from(booster := booster_of(first), "lightgbm", "Booster"):
        marker = 0 if booster.params.get("zero_as_missing") else None
    else:
        marker = getattr(first, "missing_values", None)  # an imputer's
    return dict.fromkeys(names, plain(marker)) if np.isscalar(marker) else {}


def check_stored_zeros(model: Any, rows: Any) -> None:
    """Rows are rebuilt with no stored zero, which only XGBoost would notice."""
    if not (sparse.issparse(rows) and (rows.tocoo().data == 0).any()):
        return
    estimator = opened(model).estimator
    booster = booster_of(estimator) or getattr(estimator, "booster", None)  # or an adapter's
    if is_from(booster, "xgboost", "Booster"):
        raise InputError(
            "The sparse matrix stores some zeros. XGBoost reads those as 0, and absent entries as "
            "missing. Pass a dense array with NaN for each absent entry."
        )
