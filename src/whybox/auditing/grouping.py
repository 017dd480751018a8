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
from whybox.search.reference import Reference

MOST_GROUPS = 50


class Grouping(NamedTuple):
    name: Any
    labels: list[Value]  # None stands for a missing value
    of_row: np.ndarray  # positions in `labels`
    column: int | None  # its place in the reference rows, if the model gets it
    tied: tuple[int, ...]  # the columns that a row cannot change and stay in its group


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
        return _from_values(groups[prepared.accepted], prepared.reference)
    schema, space = prepared.reference.schema, prepared.oracle.space
    for group in space.groups:
        if groups in group.dummies:
            raise InputError(f"{groups!r} is one dummy of {group!r}. Pass groups={group!r}.")
    if groups not in schema.names:
        raise unknown("column in groups:", groups, schema.names)
    if (j := schema.names.index(groups)) in space.parts:
        raise InputError(
            f"{groups!r} is derived, so it cannot change alone. Pass its values, as "
            f"groups=X[{groups!r}].to_numpy()."
        )
    codes, of_row = np.unique(prepared.reference.codes[:, j], return_inverse=True)
    _check_count(len(codes), groups)
    labels = [schema[j].value(code) for code in codes.tolist()]
    return Grouping(plain_name(groups), labels, of_row, j, (j,))


def _from_values(values: pd.Series, reference: Reference) -> Grouping:
    """The values may be the model's own columns in another form: recoded, joined or banded."""
    name, names = "group" if values.name is None else plain(values.name), reference.schema.names
    labels, of_row = _numbered(values, name)
    first = np.unique(of_row, return_index=True)[1]
    levels = {
        j: len(np.unique(codes[first]))
        for j, codes in enumerate(reference.codes.T)
        if np.array_equal(codes, codes[first][of_row], equal_nan=True)
    }
    tied = [j for j, count in levels.items() if count > 1]
    if len(tied) == 1 and levels[tied[0]] == len(labels):  # one value of the column a group
        name = plain_name(names[tied[0]]) if values.name is None else name
        return Grouping(name, labels, of_row, tied[0], (tied[0],))
    tied += [
        j
        for j, column in enumerate(reference.schema)
        if j not in tied
        and (column.name == values.name or _settles(reference.codes[:, j], column.numeric, of_row))
    ]
    return Grouping(name, labels, of_row, None, tuple(tied))


def _settles(codes: np.ndarray, numeric: bool, of_row: np.ndarray) -> bool:
    """Whether the groups are bands of these numbers, or unions of these categories."""
    _, first, levels = np.unique(codes, return_index=True, return_inverse=True)
    if not (of_row.any() and np.array_equal(of_row[first][levels], of_row)):
        return False
    if numeric:
        return np.count_nonzero(np.diff(of_row[first])) <= 2 * of_row.max()
    return 2 * len(first) <= len(codes)  # values that seldom recur would settle anything


def plain_name(name: Any) -> Any:
    return str(name) if isinstance(name, str) else plain(name)


def _aligned(groups: Any, frame: pd.DataFrame, by_index: bool) -> pd.Series:
    values = groups.to_pandas() if hasattr(groups, "to_pandas") else as_pandas(groups)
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
