"""Put a table read from a file into the form that a saved model was fitted on."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.impute import SimpleImputer

from whybox.core.errors import InputError, describe, notify
from whybox.data.frames import as_categories
from whybox.data.reading.grid import tidy
from whybox.data.reading.options import MISSING_MARKERS
from whybox.data.set_aside import reason_to_set_aside
from whybox.models.columns import (
    booster_categories,
    booster_of,
    column_count,
    fitted_columns,
    matched,
)
from whybox.models.wrappers import folds, is_from, opened, single_steps

_TRIAL_ROWS = 200


def fitted_form(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    """The model's own columns, in its order, with the spellings and dtypes that it knows."""
    X = _own_columns(model, table)
    for name, known in _known_values(model, X).items():
        X[name] = _spelt_as(X[name], known)
    inside = opened(model)
    if not inside.steps:
        X = _typed_for_booster(booster_of(inside.estimator), X)
    if not hasattr(model, "fit"):
        return X
    # An estimator doesn't record its dtypes, so it is offered each usual choice in turn.
    failures = []
    for form in _forms(X):
        try:
            model.predict(form.head(_TRIAL_ROWS))
        except Exception as error:
            failures.append(error)
        else:
            return form
    raise InputError(
        f"The saved model cannot predict these rows ({describe(failures[0])}). It must be fitted, "
        "and take the file's raw columns, as a Pipeline with its preprocessing does."
    ) from failures[0]


def _own_columns(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    names = fitted_columns(model)
    if names is None:
        return _by_position(model, table)
    found = matched(names, list(table.columns))
    # LightGBM's names have lost their spaces, so the table's are the truer.
    spelt = [
        own if tidy(str(own)) == name else name for own, name in zip(names, found, strict=True)
    ]
    return table[found].set_axis(spelt, axis=1)


def _by_position(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    count = column_count(model)
    if count is None:
        return table.copy(deep=False)
    if count != table.shape[1]:
        raise InputError(
            f"The model takes {count} unnamed columns, but the data has {table.shape[1]}. Name the "
            "others in --target or --drop."
        )
    notify("The model has no column names, so it gets the columns in the order of the file.")
    return table.copy(deep=False)


def _typed_for_booster(booster: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Each library has its own form for a column of categories."""
    if is_from(booster, "xgboost", "Booster"):
        for name, kind in zip(X.columns, booster.feature_types or (), strict=False):
            if kind == "c":
                X[name] = as_categories(X[name])
    elif is_from(booster, "lightgbm", "Booster"):
        for name in _lightgbm_categories(booster, X):
            X[name] = as_categories(X[name])
    elif is_from(booster, "catboost", "CatBoost"):
        for name in X.columns[booster.get_cat_feature_indices()]:
            if X[name].isna().any():
                notify(
                    f"CatBoost takes no missing category, so it gets those of column {name!r} as "
                    'the text "None". If it was fitted on another word, put that in the file.'
                )
            if X[name].isna().any() or types.is_float_dtype(X[name]):
                X[name] = X[name].map(_key, na_action="ignore").astype(object).fillna("None")
    return X


def _lightgbm_categories(booster: Any, X: pd.DataFrame) -> dict[Any, list[Any]]:
    """LightGBM records the categories of its `category` columns in order, without their names."""
    recorded = booster.pandas_categorical or []
    listed = booster.params.get("categorical_column") or booster.params.get("categorical_feature")
    declared = listed if isinstance(listed, list) else []
    # An ordered column is not declared, and a declared column of numbers records no categories.
    text = [j for j, dtype in enumerate(X.dtypes) if not types.is_numeric_dtype(dtype)]
    for positions in (declared, text, sorted({*declared, *text})):
        if len(positions) == len(recorded) and {*text} <= {*positions}:
            return dict(zip(X.columns[positions], recorded, strict=True))
    return {}


def _known_values(model: Any, X: pd.DataFrame) -> dict[Any, list[Any]]:
    """The categories that the model saw in each raw column, where it records them."""
    known: dict[Any, list[Any]] = {}
    for copy in folds(model):
        booster = None if copy.steps else booster_of(copy.estimator)
        if is_from(booster, "xgboost", "Booster"):
            found = {X.columns[j]: values for j, values in booster_categories(booster).items()}
        elif is_from(booster, "lightgbm", "Booster"):
            found = _lightgbm_categories(booster, X)
        else:
            found = dict(_encoded_values(copy.steps, list(X.columns)))
        for name, values in found.items():
            known.setdefault(name, []).extend(values)
    return known


def _encoded_values(steps: Iterable[Any], names: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """What the scikit-learn encoders that read raw columns saw in each."""
    step: Any = next((step for step in steps if not isinstance(step, SimpleImputer)), None)
    if hasattr(step, "transformers_"):
        for _, part, chosen in step.transformers_:
            if not isinstance(chosen, str | int):
                columns = pd.Series(names, index=names)
                by_name = types.infer_dtype(np.atleast_1d(chosen)) == "string"
                with suppress(TypeError):  # a slice of names
                    picked = (columns.loc if by_name else columns.iloc)[chosen]
                    yield from _encoded_values(single_steps(part), picked.tolist())
    elif len(getattr(step, "categories_", ())) == len(names):
        yield from zip(names, (known.tolist() for known in step.categories_), strict=True)


def _spelt_as(values: pd.Series, known: list[Any]) -> pd.Series:
    """An encoder that ignores unknown values would take 3 for "3" in silence, and be wrong."""
    spellings = {_key(value): value for value in known if not pd.isna(value)}
    spellings.setdefault("None", np.nan)  # pandas reads it as a missing value
    codes, distinct = pd.factorize(values)
    spelt = [spellings.get(_key(value), value) for value in distinct]
    if new := [value for value in distinct if _key(value) not in spellings]:
        notify(f"The model was fitted without the value {new[0]!r} of column {values.name!r}.")
    # To pandas, and so to the model, "?" is a category like any other.
    missing_value = next((spellings[key] for key in MISSING_MARKERS if key in spellings), np.nan)
    if list(distinct) == spelt and (pd.isna(missing_value) or codes.min() >= 0):
        return values
    return pd.Series(np.array([*spelt, missing_value], object)[codes], values.index).infer_objects()


def _key(value: Any) -> str:
    return tidy(value) if isinstance(value, str) else str(value).removesuffix(".0")


def _forms(X: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """As pandas reads a file; then with dates parsed, with text as categories, or with both."""
    yield X
    text = [name for name in X if types.infer_dtype(X[name]) == "string"]
    reasons = {name: reason_to_set_aside(X[name].dropna()) for name in text}
    dated = X.copy(deep=False)
    for name in text:
        if reasons[name] == "dates":
            with suppress(ValueError):  # 01/02/2024 is not guessed at
                dated[name] = pd.to_datetime(X[name], format="ISO8601")
    yield dated
    for form in (X, dated):
        yield form.astype({name: "category" for name in text if not reasons[name]})
