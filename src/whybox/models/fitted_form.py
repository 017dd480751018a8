"""Put a table read from a file into the form that a saved model was fitted on."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.impute import SimpleImputer

from whybox.core.errors import InputError, describe, notify
from whybox.data.frames import as_categories
from whybox.data.reading.grid import tidy
from whybox.data.reading.options import GAPS
from whybox.data.schema import Schema
from whybox.data.set_aside import reason_to_set_aside

_TRIAL_ROWS = 200


def fitted_form(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    """The model's own columns, in its order, with the spellings and dtypes that it knows."""
    X = _own_columns(model, table)
    for name, known in _known_categories(model, list(X.columns)):
        X[name] = _spelt_as(X[name], known)
    for name, kind in zip(X.columns, _booster(model, "feature_types") or (), strict=False):
        if kind == "c":
            X[name] = as_categories(X[name])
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
    names = getattr(model, "feature_names_in_", _booster(model, "feature_names"))
    if isinstance(getattr(model, "schema", None), Schema):
        names = model.schema.names
    if names is None:
        return _by_position(model, table)
    names = list(map(str, names))
    if absent := [name for name in names if tidy(name) not in table.columns]:
        listed = ", ".join(map(repr, absent[:20])) + (" and more" if absent[20:] else "")
        raise InputError(
            f"The model was fitted on columns that are not among the data's features: {listed}. "
            "If they are made from the raw columns, save that step in a Pipeline with the model."
        )
    return table[list(map(tidy, names))].set_axis(names, axis=1)


def _by_position(model: Any, table: pd.DataFrame) -> pd.DataFrame:
    count = model.num_features() if hasattr(model, "num_features") else None
    count = getattr(model, "n_features_in_", count)
    if count is None:
        return table.copy(deep=False)
    if count != table.shape[1]:
        raise InputError(
            f"The model takes {count} unnamed columns, but the data has {table.shape[1]}. Name the "
            "others in --target or --drop."
        )
    notify("The model has no column names, so it gets the columns in the order of the file.")
    return table.copy(deep=False)


def _booster(model: Any, attribute: str) -> Any:
    with suppress(ValueError):  # not fitted, which the trial reports
        model = model.get_booster() if hasattr(model, "get_booster") else model
    return getattr(model, attribute, None)


def _known_categories(step: Any, names: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """What the scikit-learn encoders that read raw columns saw in each."""
    step = getattr(step, "best_estimator_", step)
    if hasattr(step, "steps"):
        later = (part for _, part in step.steps if not isinstance(part, SimpleImputer))
        yield from _known_categories(next(later, None), names)
    elif hasattr(step, "transformers_"):
        for _, part, chosen in step.transformers_:
            if not isinstance(chosen, str | int):
                columns = pd.Series(names, index=names)
                by_name = types.infer_dtype(np.atleast_1d(chosen)) == "string"
                with suppress(TypeError):  # a slice of names
                    picked = (columns.loc if by_name else columns.iloc)[chosen]
                    yield from _known_categories(part, picked.tolist())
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
    missing_value = next((spellings[key] for key in GAPS if key in spellings), np.nan)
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
