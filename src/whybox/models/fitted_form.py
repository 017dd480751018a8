"""Put a table read from a file into the form that a saved model was fitted on.

The reader tidies cells, and the model may have learnt them untidied. A column is spelt as the
model records it, or else as pandas reads it, unless the model shows that it knows another spelling.
"""

import warnings
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from pandas.api import types
from sklearn.impute import SimpleImputer

from whybox.core.errors import InputError, describe, notify
from whybox.data.frames import as_categories
from whybox.data.reading.columns import Untidied
from whybox.data.reading.grid import tidy_name
from whybox.data.reading.options import MISSING_MARKERS
from whybox.data.set_aside import reason_to_set_aside
from whybox.models.columns import (
    booster_categories,
    booster_of,
    column_count,
    fitted_columns,
    matched,
)
from whybox.models.trials import count_changed
from whybox.models.wrappers import folds, is_from, opened, single_steps, voters_of

_TRIAL_ROWS = 200
_MOST_CODES, _MOST_CODED_COLUMNS = 100, 100  # whole numbers that are also tried as text
_UNHEARD_OF = "a value that no model has seen"
_FILLERS = ("None", "nan", "NA", "", "missing", "Missing", "unknown", "Unknown")


class _Spellings(NamedTuple):
    """One column, in each way that it may have been read for training."""

    likeliest: pd.Series
    cells: pd.Series
    by_pandas: pd.Series
    tidied: pd.Series
    trimmed: pd.Series


def fitted_form(model: Any, table: pd.DataFrame, file: Untidied | None = None) -> pd.DataFrame:
    """The model's own columns, in its order, with the spellings and dtypes that it knows."""
    cells, by_pandas = file or (pd.DataFrame(), pd.DataFrame())
    in_file = {tidy_name(name): name for name in cells}
    X = _own_columns(model, table, in_file)
    sources = {name: in_file[tidy_name(name)] for name in X if tidy_name(name) in in_file}
    read = _with(X, {name: by_pandas[source] for name, source in sources.items()})
    known = _known_values(model, read) | _known_values(model, X)
    doubtful = {}
    for j, name in enumerate(X):
        text = cells[sources[name]] if name in sources else None
        if name in known:
            X[name], new = spelt_as(known[name], X[name], text, read[name])
            if new:
                notify(f"The model was fitted without the value {new[0]!r} of column {name!r}.")
        elif text is not None and _may_be_labels(read[name], j):
            doubtful[name] = _spellings(X[name], text, read[name])
    X = _in_learnt_spelling(model, X, doubtful, sources)
    for name in _catboost_categories(model, X):
        if X[name].hasnans:
            X[name] = _filled_as_learnt(model, X, name)
    return _in_accepted_form(model, X)


def _own_columns(model: Any, table: pd.DataFrame, in_file: dict[str, str]) -> pd.DataFrame:
    names = fitted_columns(model)
    if names is None:
        return _by_position(model, table)
    # LightGBM's names have lost their spaces, so the table's are the truer.
    own = set(names)
    table = table.rename(
        columns={t: n for t, n in in_file.items() if own & {n, n.replace(" ", "_")}}
    )
    found = matched(names, list(table.columns))
    spelt = [
        own if tidy_name(own) == name else name for own, name in zip(names, found, strict=True)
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
        elif not copy.steps and (voters := voters_of(copy.estimator)):
            found = dict(chain(*(_known_values(m, X).items() for m in voters)))
        else:  # histogram gradient boosting has an encoder inside
            steps = copy.steps or [getattr(copy.estimator, "_preprocessor", None)]
            found = dict(_encoded_values(steps, list(X.columns)))
        for name, values in found.items():
            known.setdefault(name, []).extend(values)
    return known


def _encoded_values(steps: Sequence[Any], names: list[Any]) -> Iterator[tuple[Any, list[Any]]]:
    """What the scikit-learn encoders that read raw columns saw in each."""
    step: Any = next((step for step in steps if not isinstance(step, SimpleImputer)), None)
    if hasattr(step, "transformers_"):
        for _, part, chosen in step.transformers_:
            if not isinstance(chosen, str | int):
                columns = pd.Series(names, index=names)
                by_name = types.infer_dtype(np.atleast_1d(chosen)) == "string"
                with suppress(TypeError):  # a slice of names
                    picked = (columns.loc if by_name else columns.iloc)[chosen]
                    yield from _encoded_values(list(single_steps(part)), picked.tolist())
    elif names and len(getattr(step, "categories_", ())) == len(names):
        imputed = [imputer.missing_values for imputer in steps[: steps.index(step)]]
        yield from zip(names, ([*imputed, *c.tolist()] for c in step.categories_), strict=True)


def spelt_as(
    known: list[Any], tidied: pd.Series, cells: pd.Series | None, read: pd.Series
) -> tuple[pd.Series, list[str]]:
    """The column in the spelling of the `known` values, and those that are not among them."""
    exact = {value: value for value in known if isinstance(value, str)}
    loose = {_key(value): value for value in known if not pd.isna(value)}
    if cells is None:  # the file's spelling is lost, so take what pandas may have made of it
        cells = tidied.astype(object).fillna(next((m for m in MISSING_MARKERS if m in loose), ""))
        read = read.mask(cells == "None")
    codes = pd.factorize(cells, use_na_sentinel=False)[0]
    first = np.unique(codes, return_index=True)[1]
    spelt, new = [], []
    for forms in zip(cells.iloc[first], read.iloc[first], tidied.iloc[first], strict=True):
        keys = [key for form in forms if not pd.isna(form) and (key := _key(form)) in loose]
        unknown = np.nan if pd.isna(forms[1]) else forms[2]
        spelt.append(exact.get(forms[0], loose[keys[0]] if keys else unknown))
        new += [] if keys or pd.isna(unknown) else [str(unknown)]
    values = pd.Series(np.array(spelt, object)[codes], tidied.index)
    return values.infer_objects() if _differs(values, tidied).any() else tidied, new


def _with(X: pd.DataFrame, columns: dict[str, Any]) -> pd.DataFrame:
    """`assign`, for any name: that takes no column called self."""
    return pd.DataFrame({**X, **columns}, X.index, copy=False)


def _key(value: Any) -> str:
    return tidy_name(value) if isinstance(value, str) else str(value).removesuffix(".0")


def _differs(first: pd.Series, second: pd.Series) -> np.ndarray:
    return first.to_numpy(object, na_value=None) != second.to_numpy(object, na_value=None)


def _may_be_labels(read: pd.Series, position: int) -> bool:
    if read.dtype.kind not in "iuf":
        return True
    return position < _MOST_CODED_COLUMNS and read.nunique() <= _MOST_CODES


def _spellings(tidied: pd.Series, cells: pd.Series, read: pd.Series) -> _Spellings:
    is_quantity = tidied.dtype.kind in "iuf" or reason_to_set_aside(tidied.dropna()) == "dates"
    cells = cells.mask(cells == "")
    return _Spellings(tidied if is_quantity else read, cells, read, tidied, cells.str.strip())


def _in_learnt_spelling(
    model: Any, X: pd.DataFrame, doubtful: dict[str, _Spellings], sources: dict[str, str]
) -> pd.DataFrame:
    """The first reading of the file that the model takes, mended a column at a time."""
    X = _with(X, {name: spellings.likeliest for name, spellings in doubtful.items()})
    names: dict[str, str] = {}
    for tried, way in product([names, sources], range(len(_Spellings._fields) * bool(doubtful))):
        rows = _with(X, {name: spellings[way] for name, spellings in doubtful.items()})
        if _answers(model, rows[:_TRIAL_ROWS].rename(columns=tried)) is not None:
            X, names = rows.rename(columns=tried), tried
            break
    for name, spellings in doubtful.items():
        own = names.get(name, name)
        others = (other for other in spellings[1:] if _prefers(model, X, own, other, spellings))
        X[own] = next(others, X[own])
    return X


def _prefers(model: Any, X: pd.DataFrame, name: str, other: pd.Series, of: _Spellings) -> bool:
    """Whether the model answers to the `other` spelling of a column, and not to the one in X."""
    differing = other[_differs(X[name], other)]
    values = differing.iloc[np.argsort(differing.duplicated(), kind="stable")[:_TRIAL_ROWS]]
    rows = X.loc[values.index]
    if rows.empty or (then := _answers(model, rows, name, values)) is None:
        return False
    now, unheard = _answers(model, rows), _answers(model, rows, name, _UNHEARD_OF)
    if _agree(then, now) or _agree(then, unheard):
        return False
    if now is None or other is of.by_pandas:
        return True
    if other is of.cells and rows[name].isna().all():  # such as None: it may know both, if no hash
        now = _answers(model, rows, name, _UNHEARD_OF.upper())
    # A model fitted on this file knows each value in it, which says nothing of the other spelling.
    return _agree(now, unheard) and values.notna().all() and not values.isin(X[name]).any()


def _filled_as_learnt(model: Any, X: pd.DataFrame, name: str) -> pd.Series:
    """CatBoost takes no missing category, so its user chose a word, which it holds as a hash."""
    rows = X[X[name].isna()][:_TRIAL_ROWS]
    unheard = _answers(model, rows, name, _UNHEARD_OF)
    unused = (word for word in _FILLERS if not (X[name] == word).any())
    word = next((w for w in unused if not _agree(_answers(model, rows, name, w), unheard)), "None")
    notify(f"CatBoost takes no missing category, so in column {name!r} it gets the text ({word}).")
    return X[name].map(lambda v: word if pd.isna(v) else v if isinstance(v, str) else _key(v))


def _agree(first: np.ndarray | None, second: np.ndarray | None) -> bool:
    return first is not None and second is not None and not count_changed(first, second)


def _answers(model: Any, rows: pd.DataFrame, name: str = "", put: Any = None) -> np.ndarray | None:
    """For the rows, with `put` in one column. None if the model takes them in no form."""
    ask = getattr(model, "predict_proba", None) or getattr(model, "predict", model)
    for form in _forms(model, rows if put is None else _with(rows, {name: put})):
        with suppress(Exception), warnings.catch_warnings(action="ignore"):
            return np.asarray(ask(form.copy()))
    return None


def _in_accepted_form(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    """An estimator doesn't record its dtypes, so it is offered each usual choice in turn."""
    failures = []
    for form in _forms(model, X):
        try:
            if hasattr(model, "fit"):
                model.predict(form.head(_TRIAL_ROWS))
        except Exception as error:
            failures.append(error)
        else:
            return form
    raise InputError(
        f"The saved model cannot predict these rows ({describe(failures[0])}). It must be fitted, "
        "and take the file's raw columns, as a Pipeline with its preprocessing does."
    ) from failures[0]


def _forms(model: Any, X: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """As pandas reads a file; then with dates parsed, with text as categories, or with both."""
    yield (X := _typed_for_booster(model, X))
    text = [
        name for name in X.select_dtypes(exclude="number") if types.infer_dtype(X[name]) == "string"
    ]
    reasons = {name: reason_to_set_aside(X[name].dropna()) for name in text}
    dated = X.copy(deep=False)
    for name in text:
        if reasons[name] == "dates":
            with suppress(ValueError):  # 01/02/2024 is not guessed at
                dated[name] = pd.to_datetime(X[name], format="ISO8601")
    yield dated
    for form in (X, dated):
        yield form.astype({name: "category" for name in text if not reasons[name]})


def _bare_booster(model: Any) -> Any:
    inside = opened(model)
    return None if inside.steps else booster_of(inside.estimator)


def _catboost_categories(model: Any, X: pd.DataFrame) -> list[Any]:
    if is_from(booster := _bare_booster(model), "catboost", "CatBoost"):
        return list(X.columns[booster.get_cat_feature_indices()])
    return []


def _typed_for_booster(model: Any, X: pd.DataFrame) -> pd.DataFrame:
    """Each library has its own form for a column of categories."""
    X, booster = X.copy(deep=False), _bare_booster(model)
    if is_from(booster, "xgboost", "Booster"):
        for name, kind in zip(X.columns, booster.feature_types or (), strict=False):
            if kind == "c":
                X[name] = as_categories(X[name])
    elif is_from(booster, "lightgbm", "Booster"):
        for name in _lightgbm_categories(booster, X):
            X[name] = as_categories(X[name])
    for name in _catboost_categories(model, X):
        if types.is_float_dtype(X[name]):
            X[name] = X[name].map(_key, na_action="ignore")
        if X[name].hasnans:
            X[name] = X[name].astype(object).fillna(_UNHEARD_OF)
    return X
