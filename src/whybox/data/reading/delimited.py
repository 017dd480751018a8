"""CSV and its kin. Arrow reads a regular file; the csv module reads the rest, and finds lines."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from whybox.core.errors import InputError
from whybox.data.reading.grid import (
    HEAD_ROWS,
    Grid,
    Row,
    drop_footer,
    find_header,
    grid_of,
    is_blank,
    usual_width,
)
from whybox.data.reading.options import Options
from whybox.data.reading.text_file import TextFile

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it is also a decimal mark
_BLOCK = 2**23
_SURE_DECIMAL = re.compile(r"-?\d+\.(\d{1,2}|\d{4,})")  # not 1.234, which may be a thousand
_NOT_DATA = re.compile(r"\s*(```\w*|\x1a)\s*")  # a code fence; the end-of-file mark of DOS


def read_delimited(path: Path, options: Options) -> Grid:
    source = _Source(TextFile.detect(path, options.encoding), ",", options)
    source = replace(source, separator=options.separator or source.likeliest_separator())
    head = source.head()
    if head and re.match(r'\s*(\{\s*("|$)|\[\s*[{\[]|<[?!a-z])', head[0].cells[0] + '"'):
        raise InputError("It holds JSON, XML or HTML. Save the table as CSV, Parquet or xlsx.")
    header = find_header(head, options.header)
    grid = source.read_fast(header, head) or source.read_plain(header)
    _refuse_swallowed_rows(grid, source.separator)
    drop_footer(grid)
    grid.usual_decimal = None if source.separator == ";" else "."
    return grid


@dataclass(frozen=True)
class _Source:
    file: TextFile
    separator: str
    options: Options

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything, from the header's line on if the user gave it."""
        with self.file.text() as stream:
            lines = (line.strip(" \r\n") + "\n" for line in stream)
            reader = csv.reader(
                lines if self.separator == " " else stream,
                delimiter=self.separator,
                skipinitialspace=True,
            )
            line = 1
            try:
                for cells in reader:
                    wanted = line >= (self.options.header or 0) and line not in self.options.skip
                    if wanted and not is_blank(cells) and not _is_marker(line, cells):
                        yield Row(line, cells)
                    line = reader.line_num + 1
            except csv.Error as error:
                raise InputError(
                    f"Line {line} has a cell of over {csv.field_size_limit():,} characters. "
                    "Is a quote left open?"
                ) from error

    def head(self) -> list[Row]:
        return list(islice(self.rows(), HEAD_ROWS))

    def likeliest_separator(self) -> str:
        """The one that splits the most rows into the same number of cells."""

        def agreement(separator: str) -> float:
            try:
                head = replace(self, separator=separator).head()
            except InputError:  # unsplit, a wide row is one huge cell
                return -1
            width, count = usual_width(head)
            return count / len(head) if width > 1 else 0

        scores = {separator: agreement(separator) for separator in _SEPARATORS}
        best = max(scores, key=scores.__getitem__)
        return best if scores[best] > 0 else ","

    def body(self, header: Row) -> Iterator[Row]:
        width = len(header.cells)
        for line, cells in self.rows():
            if line <= header.line:
                continue
            if not is_blank(cells[width:]) or not is_blank(header.cells[len(cells) :]):
                cause = "a separator inside a value needs quotes" if cells[width:] else "cut short?"
                raise InputError(
                    f"Line {line} has {len(cells)} cells where there are {width} columns, split at "
                    f"{self.separator!r} ({cause}). Mend it, or leave it out with the option skip; "
                    "the options separator and header override what was detected."
                )
            yield Row(line, cells[:width] + [""] * (width - len(cells)))

    def read_plain(self, header: Row) -> Grid:
        return grid_of(header.cells, self.body(header))

    def read_fast(self, header: Row, head: list[Row]) -> Grid | None:
        """The same grid as `read_plain`, or None where the file is not regular."""
        sample = [row for row in head if row.line > header.line]
        if self.options.skip or self.separator == " " or not sample:
            return None
        fractions = self._fraction_columns(header, sample)
        # Numbers parsed as they stream by never take up room as text.
        for typed in (fractions, set()) if fractions else (fractions,):
            try:
                columns = self._parse(len(header.cells), sample[0].line - 1, typed)
            except pa.ArrowInvalid:
                continue
            texts = [column for j, column in enumerate(columns) if j not in typed]
            if any(_has_padded_quote(column) for column in texts):
                return None
            if _may_have_blank_rows(columns):
                if typed:
                    continue
                columns = _without_blank_rows(columns)

            def place(row: int) -> str:
                return f"line {next(islice(self.body(header), row, None)).line}"

            return Grid(header.cells, columns, place, {"."} if typed else set())
        return None

    def _fraction_columns(self, header: Row, sample: list[Row]) -> set[int]:
        if self.options.decimal == ",":
            return set()
        gaps, found = set(self.options.gaps), set()
        for j, (name, *cells) in enumerate(zip(header.cells, *(r.cells for r in sample))):  # noqa: B905
            first = next((cell for cell in cells if cell not in gaps), "")
            if _SURE_DECIMAL.fullmatch(first) and name.strip() not in self.options.categorical:
                found.add(j)
        return found

    def _parse(self, width: int, skipped: int, typed: set[int]) -> list[pa.ChunkedArray]:
        types = {str(j): pa.float64() if j in typed else pa.string() for j in range(width)}
        with self.file.binary() as stream:
            return pyarrow.csv.read_csv(
                stream,
                pyarrow.csv.ReadOptions(
                    use_threads=False,
                    block_size=_BLOCK,
                    skip_rows=skipped,
                    column_names=list(types),
                    encoding=self.file.encoding,
                ),
                pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True),
                pyarrow.csv.ConvertOptions(column_types=types, null_values=self.options.gaps),
            ).columns


def _is_marker(line: int, cells: list[str]) -> bool:
    """Whether the line speaks to a program, as Excel's `sep=;` does."""
    if line == 1 and len(cells) <= 2 and re.fullmatch(r"sep=.?", "".join(cells)):
        return True
    return len(cells) == 1 and bool(_NOT_DATA.fullmatch(cells[0]))


def _has_padded_quote(column: pa.ChunkedArray) -> bool:
    """Arrow takes a quote after a space for text."""
    padded = column.filter(pc.starts_with(column, " "))
    return bool(pc.any(pc.starts_with(pc.ascii_ltrim(padded, " "), '"')).as_py())


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type != pa.string():
        return column.is_null()
    return pc.equal(pc.utf8_trim_whitespace(column), "")


def _may_have_blank_rows(columns: list[pa.ChunkedArray]) -> bool:
    blank = pa.scalar(True)
    for column in columns:
        blank = pc.and_(blank, _blank(column))
        if not pc.any(blank).as_py():
            return False
    return True


def _without_blank_rows(columns: list[pa.ChunkedArray]) -> list[pa.ChunkedArray]:
    filled = pa.scalar(False)
    for column in columns:
        filled = pc.or_(filled, pc.invert(_blank(column)))
    return [column.filter(filled) for column in columns]


def _refuse_swallowed_rows(grid: Grid, separator: str) -> None:
    """A quote left open takes the rows after it into its cell, and may leave the count right."""
    between = f"[^\\r\\n\\x{ord(separator):02x}]*\\x{ord(separator):02x}"
    whole_row = f"[\\r\\n]({between}){{{min(len(grid.names) - 1, 100)}}}"
    for name, column in zip(grid.names, grid.columns, strict=True):
        if column.type == pa.string():
            row = pc.index(pc.match_substring_regex(column, whole_row), True).as_py()
            if row >= 0 and (len(grid.names) > 3 or row == len(column) - 1):
                raise InputError(
                    f"A quote on {grid.place(row)}, in column {name.strip()!r}, is left open, so "
                    "its cell takes in the lines below. Close it, or remove it."
                )
