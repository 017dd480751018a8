"""The group of each row, from a column of X or from values that the model never sees."""

from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whybox.core.errors import InputError, unknown
from whybox.data.frames import Value, as_frame, plain
from whybox.data.native import as_pandas, is_table
from whybox.models.columns import fitted_columns
from whybox.search.prepared import Prepared

MOST_GROUPS = 50


class Grouping(NamedTuple):
    name: Any
    labels: list[Value]  # None stands for a missing value
    of_row: np.ndarray  # positions in `labels`
    column: int | None  # its place in the reference rows, if the model gets it


def parted(model: Any, X: Any, groups: Any) -> tuple[Any, Any]:
    """X as the model takes it, and `groups` as a name in it or as a Series with a value a row."""
    frame = as_frame(X)
    if isinstance(groups, str) or not isinstance(groups, Iterable):
        own = fitted_columns(model)
        unread = own is not None and not {str(groups), str(groups).replace(" ", "_")} & set(own)
        if not (unread and is_table(X) and groups in frame.columns):
            return X, groups
        return frame.drop(columns=groups) if X is frame else X.drop([groups]), frame[groups]
    values = _aligned(groups, frame, by_index=X is frame)
    if values.name in frame.columns and values.equals(frame[values.name]):
        return parted(model, X, values.name)
    return X, values


def grouping_of(groups: Hashable | pd.Series, prepared: Prepared) -> Grouping:
    if isinstance(groups, pd.Series):
        name = "group" if groups.name is None else plain(groups.name)
        return Grouping(name, *_numbered(groups[prepared.accepted], name), None)
    schema, view = prepared.reference.schema, prepared.decider.view
    if groups not in schema.names:
        if groups not in view.source.names:
            raise unknown("column in groups:", groups, schema.names)
        for group in view.groups:
            if groups in group.dummies:
                raise InputError(f"{groups!r} is one dummy of {group!r}. Pass groups={group!r}.")
        raise InputError(
            f"{groups!r} is derived, so it cannot change alone. Pass its values, as "
            f"groups=X[{groups!r}].to_numpy()."
        )
    j = schema.names.index(groups)
    codes, of_row = np.unique(prepared.reference.codes[:, j], return_inverse=True)
    _check_count(len(codes), groups)
    labels = [schema[j].value(code) for code in codes.tolist()]
    return Grouping(str(groups) if isinstance(groups, str) else plain(groups), labels, of_row, j)


def _aligned(groups: Any, frame: pd.DataFrame, by_index: bool) -> pd.Series:
    values = as_pandas(groups)
    if isinstance(values, pd.Series) and by_index and not values.index.equals(frame.index):
        if not (values.index.is_unique and frame.index.isin(values.index).all()):
            raise InputError(
                "The index of groups does not match that of X. Give it the same index, or pass "
                "groups.to_numpy() to match by position."
            )
        values = values.loc[frame.index]
    if np.shape(values) != (len(frame),):
        raise InputError(
            f"groups must be one column's name, or one value for each of the {len(frame):,} rows "
            f"of X; got shape {np.shape(values)}. For combinations of columns, join them into one."
        )
    return pd.Series(values).set_axis(frame.index)


def _numbered(values: pd.Series, name: Any) -> tuple[list[Value], np.ndarray]:
    try:
        of_row, distinct = pd.factorize(values, sort=True)
    except TypeError as error:
        raise InputError(f"groups must hold single values: {error}.") from error
    _check_count(len(distinct), name)
    labels = [*map(plain, distinct), *[None] * bool((of_row < 0).any())]
    return labels, of_row % len(labels)


def _check_count(count: int, name: Any) -> None:
    if count > MOST_GROUPS:
        raise InputError(
            f"{name!r} has {count:,} values, and the limit is {MOST_GROUPS} groups. Merge them, "
            "or cut a number into bands, as pandas.cut does."
        )
