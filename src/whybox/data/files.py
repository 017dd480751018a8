"""Read a table from a file as people save it. docs/data.md lists what is handled."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.core.errors import InputError
from whybox.data.reading.arff import read_arff
from whybox.data.reading.columns import typed_alike, typed_table
from whybox.data.reading.delimited import read_delimited
from whybox.data.reading.grid import Grid
from whybox.data.reading.options import Options
from whybox.data.reading.text_file import check_size


def read_table(
    path: str | Path,
    *,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header: int | None = None,
    skip: Iterable[int] = (),
    sheet: str | None = None,
    missing: Iterable[str | float] = (),
    not_missing: Iterable[str] = (),
    categorical: Iterable[str] = (),
    numeric: Iterable[str] = (),
    drop: Iterable[str] = (),
) -> pd.DataFrame:
    """A CSV, TSV, Parquet, xlsx or ARFF file as a DataFrame.

    The layout is detected. Where the file is ambiguous, an `InputError` names the line or column
    and the option that settles it; a choice made for you gives a `Notice`.

    separator, decimal, encoding: override what is detected.
    header: the line of the column names, counted from 1, or 0 if there is none.
    skip: lines to leave out.
    sheet: the name of a workbook's sheet.
    missing: cells that mean a missing value, beside an empty cell, ?, NA and the like.
    not_missing: values from that usual list that are real, such as NA for Namibia.
    categorical, numeric: columns to read as categories, or as numbers.
    drop: columns to leave out.
    """
    options = Options(
        separator, decimal, encoding, header, skip, sheet,
        missing, not_missing, categorical, numeric, drop,
    )  # fmt: skip
    if not isinstance(path, str | Path):
        raise InputError(f"path must be the path of a file; got {type(path).__name__}.")
    with _naming(path):
        return typed_table(_read_grid(Path(path).expanduser(), options), options)


def read_alike(path: str | Path, like: pd.DataFrame, **given: Any) -> pd.DataFrame:
    """More rows for the table `like`, typed as its columns are. A misfit cell stays as it is."""
    options = Options(**{**given, "categorical": (), "numeric": (), "drop": ()})
    with _naming(path):
        return typed_alike(_read_grid(Path(path).expanduser(), options), options, like)


def read_as_spelt(path: str | Path, name: str, **given: Any) -> pd.Series:
    """One column, with none of a text file's cells taken for numbers."""
    options = Options(**{**given, "categorical": (name,), "numeric": (), "drop": ()})
    with _naming(path):
        grid = _read_grid(Path(path).expanduser(), options)
        return typed_alike(grid, options, pd.DataFrame())[name]


@contextmanager
def _naming(path: str | Path) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"Cannot read {path}. {error}") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"Cannot read {path}. {getattr(error, 'strerror', 0) or error}.") from None


def _read_grid(path: Path, options: Options) -> Grid:
    """The first bytes tell the format where they can, since suffixes are often wrong."""
    if not path.is_file():
        raise InputError("It is not a file." if path.exists() else "There is no such file.")
    check_size(path.stat().st_size)
    with path.open("rb") as stream:
        start = stream.read(4096)
    if start.startswith(b"PAR1") and b"\0" in start:  # a column may be named PAR1 too
        from whybox.data.reading.parquet import read_parquet

        options.refuse("Parquet", "separator", "encoding", "header", "skip", "sheet")
        return read_parquet(path)
    if start.startswith(b"PK\x03\x04"):
        from whybox.data.reading.workbook import read_workbook

        options.refuse("a workbook", "separator", "encoding")
        return read_workbook(path, options)
    if start.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError("It is an old xls workbook, or has a password. Save it as xlsx or CSV.")
    if ".arff" in [suffix.lower() for suffix in path.suffixes[-2:]]:
        options.refuse("ARFF", "separator", "decimal", "header", "sheet")
        return read_arff(path, options)
    options.refuse("a text file", "sheet")
    return read_delimited(path, options)
