"""The rows to explain: which they are, what names them, and their form for the model."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from whybox.cli.flags import reading_options, split
from whybox.cli.loading import Setting, Table, load_table
from whybox.core.errors import InputError, check_choice
from whybox.data.conditions import name_text, value_text
from whybox.data.files import read_alike, read_as_spelt
from whybox.data.frames import Value, plain
from whybox.data.reading.grid import tidy

_OF_ONE_FILE = ("header", "skip", "sheet")


def load_tables(
    data: str, reference: str | None, id_column: str | None, flags: dict[str, Any]
) -> tuple[Table, Table, pd.Series | None]:
    """The reference rows, those to choose from, and the IDs of those."""
    if reference is None:
        table = load_table(data, flags)
        return table, table, _ids(table.frame, id_column)
    table = load_table(reference, {**flags, **dict.fromkeys(_OF_ONE_FILE)})
    if not Path(data).exists():
        own = load_table(data, flags)
        return table, own, _ids(own.frame, id_column)
    options = reading_options(flags)
    frame = read_alike(data, table.frame, **options)
    ids = _ids(frame, id_column)
    if ids is not None and not types.is_string_dtype(ids):  # as a number, 007 has become 7
        ids = _ids(read_as_spelt(data, str(id_column), **options).to_frame(), id_column)
    return table, Table(Path(data).name, frame, options), ids


def _ids(frame: pd.DataFrame, id_column: str | None) -> pd.Series | None:
    if id_column is None:
        return None
    check_choice("column in --id:", id_column, frame.columns)
    ids = frame[id_column]
    # One empty cell makes floats of whole numbers, and 7.0 names nobody.
    return ids.convert_dtypes() if types.is_float_dtype(ids) else ids


@dataclass(frozen=True)
class Chosen:
    table: Table
    numbers: list[int]
    ids: pd.Series | None

    @property
    def id_column(self) -> str | None:
        return None if self.ids is None else str(self.ids.name)

    def id_of(self, row: int) -> Value:
        return None if self.ids is None else plain(self.ids.iloc[row])

    def name_of(self, row: int) -> str:
        if self.id_column is None:
            return f"Row {row}"
        return f"Row {row}, {name_text(self.id_column)} {value_text(self.id_of(row))}"

    def for_model(self, setting: Setting) -> pd.DataFrame:
        """Indexed by row number. Each value is spelt as the reference's are for the model."""
        if self.table is setting.table:
            return setting.X.iloc[self.numbers].set_axis(self.numbers)
        frame, raw = self.table.frame.iloc[self.numbers], setting.table.frame
        names = {name: name if name in raw.columns else tidy(str(name)) for name in setting.X}
        if absent := [name for name in names.values() if name not in frame.columns]:
            listed = ", ".join(map(repr, absent))
            raise InputError(f"{self.table.name} lacks columns that the model takes: {listed}.")
        columns = {to: _alike(frame[name], raw[name], setting.X[to]) for to, name in names.items()}
        return pd.DataFrame(columns).set_axis(self.numbers)


def row_numbers(flags: list[str], count: int) -> list[int]:
    rows: list[int] = []
    for item in split(flags) or [""]:
        span = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", f"0-{count - 1}" if item == "all" else item)
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise InputError(f"--row takes numbers from 0, spans like 10-19, or all; got {item!r}.")
        first, last = int(span[1]), int(span[2] or span[1])
        if last >= count:
            raise InputError(f"There is no row {last}: the data has rows 0 to {count - 1}.")
        rows += range(first, last + 1)
    return list(dict.fromkeys(rows))


def _alike(values: pd.Series, raw: pd.Series, fitted: pd.Series) -> pd.Series:
    """What became of `raw` to make `fitted`, done to the values. A misfit stays as it is."""
    if types.is_numeric_dtype(raw) and types.is_numeric_dtype(fitted):
        return values
    cells = values.astype(object)
    if types.is_datetime64_any_dtype(fitted):
        dates = pd.to_datetime(values, format="ISO8601", errors="coerce")
        return dates.astype(object).where(dates.notna(), cells)
    first = ~raw.duplicated().to_numpy()
    spelt = dict(zip(map(plain, raw[first]), fitted[first], strict=True))
    as_text = types.infer_dtype(np.asarray(fitted.dropna()[:1], object)) == "string"

    def spelling(value: Any) -> Any:
        key = plain(value)
        is_number = isinstance(key, int | float)
        return spelt.get(key, value_text(key) if as_text and is_number else value)

    return pd.Series([spelling(value) for value in cells], values.index, object)
