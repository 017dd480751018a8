"""CSV and its kin. The csv module reads any file, and Arrow a regular one five times as fast."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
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
)  # fmt: skip
from whybox.data.reading.options import Options
from whybox.data.reading.text_file import TextFile

_SEPARATORS = "\t;|,"  # on a tie the comma loses, since it is also a decimal mark
_SURE_DECIMAL = re.compile(r"-?\d{1,15}\.(\d{1,2}|\d{4,})")  # not 1.234, which may be a thousand
_NOT_DATA = re.compile(r"\s*(```\w*|\x1a)\s*")  # a code fence; the end-of-file mark of DOS
# A name may start with any bracket, so it takes a prolog, nested tags or arrays, or a JSON key.
_DOCUMENT = re.compile(
    r"""\s*+(<\?xml|<!(?i:doctype|--)|<[a-z][\w:-]*( [^<>]*)?>( *[\r\n]\s*)?<[a-z!]"""
    r"""|\[\s*\[[^\]]*,|[\[\s]*\{\s*["'][^"']*["']\s*:)"""
)


def read_delimited(path: Path, options: Options) -> Grid:
    file = TextFile(path, options.encoding)
    start = "".join(islice(file.lines(), HEAD_ROWS))
    if _DOCUMENT.match(start) and not (options.header or options.skip):
        raise InputError("It holds JSON, XML or HTML. Save the table as CSV, Parquet or xlsx.")
    split_at = partial(_Source, file, options)
    source = max(map(split_at, options.separator or _SEPARATORS), key=_Source.agreement)
    if not options.separator and source.agreement() <= 0:  # one column
        source = split_at(",")
    head = source.head()
    header = find_header(head, options.header)
    grid = source.read_regular(header, head) or grid_of(header.cells, source.body(header))
    _refuse_swallowed_rows(grid, source.separator)
    drop_footer(grid)
    grid.usual_decimal = None if source.separator == ";" else "."
    return grid


@dataclass(frozen=True)
class _Source:
    file: TextFile
    options: Options
    separator: str

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything, from the header's line on if the user gave it."""
        lines = self.file.lines()
        if self.separator == " ":
            lines = (line.strip(" \r\n") + "\n" for line in lines)
        reader, line = csv.reader(lines, delimiter=self.separator, skipinitialspace=True), 1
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

    def agreement(self) -> float:
        """The share of the first rows that the separator splits into the same number of cells."""
        try:
            head = self.head()
        except InputError:  # unsplit, a wide row is one huge cell
            return 0
        width, count = usual_width(head)
        return count / len(head) if width > 1 else 0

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

    def read_regular(self, header: Row, head: list[Row]) -> Grid | None:
        """The rows of `body` through Arrow, or None where it would read them differently."""
        sample = [row for row in head if row.line > header.line]
        if self.options.skip or self.separator == " " or not sample:
            return None

        def place(row: int) -> str:
            return f"line {next(islice(self.body(header), row, None)).line}"

        # Numbers parsed as they stream by never take up room as text.
        fractions = set(self._fraction_columns(header, sample))
        for typed in (fractions, set()) if fractions else (fractions,):
            try:
                table = self._parse(len(header.cells), sample[0].line - 1, typed)
            except (pa.ArrowInvalid, UnicodeError):
                continue
            texts = [column for column in table.columns if column.type == pa.string()]
            alone = table.num_columns == 1  # so a marker has the width of a row
            if any(map(_has_padded_quote, texts)) or (alone and any(map(_has_marker, texts))):
                return None
            if (blank := _blank_rows(table)) is None:
                return Grid(header.cells, table.columns, place, {"."} if typed else set())
            if not typed:  # among numbers, a blank cell and NA look the same
                return Grid(header.cells, table.filter(pc.invert(blank)).columns, place)
        return None

    def _fraction_columns(self, header: Row, sample: list[Row]) -> Iterator[int]:
        missing = set(self.options.missing_markers)
        for j, (name, *cells) in enumerate(zip(header.cells, *(r.cells for r in sample))):  # noqa: B905
            first = next((cell for cell in cells if cell not in missing), "")
            overruled = self.options.decimal == "," or name.strip() in self.options.categorical
            if _SURE_DECIMAL.fullmatch(first) and not overruled:
                yield j

    def _parse(self, width: int, skipped: int, typed: set[int]) -> pa.Table:
        types = {str(j): pa.float64() if j in typed else pa.string() for j in range(width)}
        reading = pyarrow.csv.ReadOptions(use_threads=False, block_size=2**23, skip_rows=skipped)
        reading.column_names, reading.encoding = list(types), self.file.encoding
        parsing = pyarrow.csv.ParseOptions(delimiter=self.separator, newlines_in_values=True)
        converting = pyarrow.csv.ConvertOptions(
            column_types=types, null_values=self.options.missing_markers
        )
        with self.file.binary() as stream:
            return pyarrow.csv.read_csv(stream, reading, parsing, converting)


def _is_marker(line: int, cells: list[str]) -> bool:
    """Whether the line speaks to a program, as Excel's `sep=;` does."""
    if line == 1 and len(cells) <= 2 and re.fullmatch(r"sep=.?", "".join(cells)):
        return True
    return len(cells) == 1 and bool(_NOT_DATA.fullmatch(cells[0]))


def _has_marker(column: pa.ChunkedArray) -> bool:
    return bool(pc.any(pc.match_substring_regex(column, _NOT_DATA.pattern)).as_py())


def _has_padded_quote(column: pa.ChunkedArray) -> bool:
    """Arrow takes a quote after a space for text."""
    padded = column.filter(pc.starts_with(column, " "))
    return bool(pc.any(pc.starts_with(pc.ascii_ltrim(padded, " "), '"')).as_py())


def _blank_rows(table: pa.Table) -> pa.ChunkedArray | None:
    """A mask of the rows with nothing in them, or None as soon as there can be none."""
    blank = pa.scalar(True)
    for column in table.columns:
        text = column.type == pa.string()
        empty = pc.equal(pc.utf8_trim_whitespace(column), "") if text else column.is_null()
        if not pc.any(blank := pc.and_(blank, empty)).as_py():
            return None
    return blank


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
