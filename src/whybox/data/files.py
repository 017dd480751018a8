"""Read a table from a file as people save it. docs/reading.md lists what is handled."""

import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from whybox.core.errors import InputError, describe
from whybox.data.reading.arff import read_arff
from whybox.data.reading.columns import Untidied, as_typed, typed_alike, typed_table, untidied
from whybox.data.reading.delimited import read_delimited
from whybox.data.reading.grid import CellGrid, check_size
from whybox.data.reading.options import ReadOptions
from whybox.data.schema import check_width

MAX_PARQUET_CELLS = 2_000_000_000
_UNNAMED_INDEX = "__index_level_"  # as pandas stores it in Parquet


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
    """Read a CSV, TSV, Parquet, xlsx or ARFF file, as people save them.

    The layout is detected, and a choice made for you gives a `Notice`. Each option is also a flag
    of the command line, and a key under a dataset's `read` in the benchmark's config. Lines count
    from 1, as in an editor or a spreadsheet.

    Args:
        path: The file.
        separator: What parts the cells: one character, `"tab"` or `"space"`.
        decimal: The decimal mark, `"."` or `","`.
        encoding: The name of the text's encoding, such as `"cp1250"`.
        header: The line of the column names, or 0 to name the columns `x0`, `x1` and so on.
        skip: Lines to leave out, such as a row of units.
        sheet: The name of a workbook's sheet.
        missing: Cells that mean a missing value, such as -999, beside an empty cell, `?`, `NA` and
            the like.
        not_missing: Values from that usual list that are real, such as `NA` for Namibia.
        categorical: Columns to read as categories.
        numeric: Columns to read as numbers, even if they have leading zeros.
        drop: Columns to leave out.

    Returns:
        The table.

    Raises:
        InputError: The file is damaged or ambiguous. The message names the line or column, and the
            option that settles it.

    Examples:
        >>> import whybox
        >>> whybox.read_table("examples/own_data/loans.csv", encoding="cp1252", header=3).shape
        (400, 11)
    """
    options = ReadOptions(
        separator, decimal, encoding, header, skip, sheet,
        missing, not_missing, categorical, numeric, drop,
    )  # fmt: skip
    if not isinstance(path, str | Path):
        raise InputError(f"path must be the path of a file; got {type(path).__name__}.")
    return TableFile(path, options).table()


@dataclass(frozen=True)
class TableFile:
    """A file, and the ways to type its cells. Each gives the same rows."""

    path: str | Path
    options: ReadOptions

    def table(self, id_column: str | None = None) -> pd.DataFrame:
        with self._naming():
            return typed_table(self._grid(), self.options, id_column)

    def alike(self, like: pd.DataFrame) -> pd.DataFrame:
        """More rows for the table `like`, typed as its columns are. A misfit stays as it is."""
        with self._naming():
            return typed_alike(self._grid(), self.options, like)

    def as_typed(self, name: str) -> pd.Series:
        with self._naming():
            return as_typed(self._grid(), self.options, name)

    def untidied(self, rows: int) -> Untidied | None:
        """The text as a saved model may have learnt it, if pandas too would find so many rows."""
        with suppress(InputError):  # such as at a separator inside single quotes
            grid = self._grid(verbatim=True)
            if len(grid.columns[0]) == rows and not self._is_arff:
                return untidied(grid, self.options)
        return None

    @property
    def _is_arff(self) -> bool:
        return ".arff" in [suffix.lower() for suffix in Path(self.path).suffixes[-2:]]

    @contextmanager
    def _naming(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            raise InputError(f"Cannot read {self.path}. {error}") from None
        except (OSError, EOFError, UnicodeError, zlib.error) as error:
            cause = getattr(error, "strerror", None) or error
            advice = " Check the option encoding." * isinstance(error, UnicodeError)
            raise InputError(f"Cannot read {self.path}. {cause}.{advice}") from None

    def _grid(self, verbatim: bool = False) -> CellGrid:
        """The first bytes tell the format where they can, since suffixes are often wrong."""
        path, options = Path(self.path).expanduser(), self.options
        if not path.is_file():
            raise InputError("It is not a file." if path.exists() else "There is no such file.")
        check_size(path.stat().st_size)
        with path.open("rb") as stream:
            start = stream.read(4096)
        if start.startswith(b"PAR1") and b"\0" in start:  # a column may be named PAR1 too
            options.refuse("Parquet", "separator", "encoding", "header", "skip", "sheet")
            return _read_parquet(path)
        if start.startswith(b"PK\x03\x04"):
            from whybox.data.reading.workbook import read_workbook

            options.refuse("a workbook", "separator", "encoding")
            return read_workbook(path, options)
        if start.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError("It is an xls workbook, or has a password. Save it as xlsx or CSV.")
        if self._is_arff:
            options.refuse("ARFF", "separator", "decimal", "header", "sheet")
            return read_arff(path, options)
        options.refuse("a text file", "sheet")
        return read_delimited(path, options, verbatim)


def _read_parquet(path: Path) -> CellGrid:
    try:
        with pyarrow.parquet.ParquetFile(path) as file:
            check_width(file.metadata.num_columns)
            if file.metadata.num_rows * file.metadata.num_columns > MAX_PARQUET_CELLS:
                raise InputError(f"It has over {MAX_PARQUET_CELLS:,} cells. Take a sample.")
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"It is not a whole Parquet file ({describe(error)}).") from error
    table = table.drop_columns([n for n in table.column_names if n.startswith(_UNNAMED_INDEX)])
    grid = CellGrid(table.column_names, table.columns, lambda row: f"row {row}")
    for j, stored in enumerate(table.schema.types):
        grid.declared[j] = "number" if pa.types.is_decimal(stored) else "text"
    return grid
