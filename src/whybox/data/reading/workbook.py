"""One sheet of an Excel workbook."""

import datetime
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import closing
from itertools import chain, islice
from pathlib import Path
from typing import Any

import openpyxl
import pyarrow as pa

from whybox.data.reading.grid import (
    HEAD_ROWS,
    Grid,
    Row,
    drop_footer,
    find_header,
    grid_of,
    is_blank,
)
from whybox.data.reading.options import Options
from whybox.data.reading.text_file import check_size
from whybox.errors import InputError, check_choice, describe

MAX_UNPACKED_BYTES = 2 * 2**30


def read_workbook(path: Path, options: Options) -> Grid:
    try:
        with zipfile.ZipFile(path) as archive:
            check_size(sum(item.file_size for item in archive.infolist()), MAX_UNPACKED_BYTES)
            if not any(name.startswith("xl/workbook.xml") for name in archive.namelist()):
                raise InputError(
                    "It is an archive, but no xlsx workbook. Unpack it, or save as xlsx."
                )
        with path.open("rb") as stream, warnings.catch_warnings():
            warnings.filterwarnings("ignore", module="openpyxl")  # about styles and extensions
            with closing(openpyxl.load_workbook(stream, read_only=True, data_only=True)) as book:
                grid = _read_sheet(_choose_sheet(book, options.sheet), options)
    except (zipfile.BadZipFile, KeyError, SyntaxError, TypeError) as error:
        raise InputError(f"The workbook is damaged ({describe(error)}).") from error
    drop_footer(grid)
    return grid


def _choose_sheet(book: Any, name: str | None) -> Any:
    sheets = {sheet.title: sheet for sheet in book.worksheets}
    for sheet in sheets.values():
        sheet.reset_dimensions()  # some programs store a wrong size, which would cut rows off
    if name is not None:
        check_choice("sheet", str(name), sheets)
        return sheets[str(name)]
    visible = [sheet for sheet in sheets.values() if sheet.sheet_state == "visible"]
    tables = [sheet for sheet in visible if _holds_table(sheet)]
    if len(tables) > 1:
        titles = ", ".join(repr(sheet.title) for sheet in tables)
        raise InputError(f"It has tables on several sheets: {titles}. Set the option sheet.")
    return (tables or visible or book.worksheets)[0]


def _holds_table(sheet: Any) -> bool:
    rows = islice(sheet.values, HEAD_ROWS)
    return sum(sum(cell is not None for cell in row) > 1 for row in rows) > 1


def _read_sheet(sheet: Any, options: Options) -> Grid:
    last_text: dict[int, int] = {}  # by column, the last line whose cell is not a number

    def filled_rows() -> Iterator[Row]:
        for line, values in enumerate(sheet.values, 1):
            cells = list(map(_text, values))
            if line >= (options.header or 0) and line not in options.skip and not is_blank(cells):
                for j, value in enumerate(values):
                    if cells[j] and type(value) not in (int, float):
                        last_text[j] = line
                while not cells[-1]:
                    cells.pop()
                yield Row(line, cells)

    rows = filled_rows()
    head = list(islice(rows, HEAD_ROWS))
    width = max((len(row.cells) for row in head), default=0)
    header = find_header([_padded(row, width) for row in head], options.header)
    body = (_padded(row, width) for row in chain(head, rows) if row.line > header.line)
    grid = grid_of(header.cells, body)
    for j, column in enumerate(grid.columns):
        if last_text.get(j, 0) <= header.line:  # stored as numbers, so 1.234 is in no doubt
            grid.columns[j] = _numbers(column)
    return grid


def _padded(row: Row, width: int) -> Row:
    if len(row.cells) > width:
        raise InputError(f"Line {row.line} has a cell to the right of the table. Remove it.")
    return Row(row.line, row.cells + [""] * (width - len(row.cells)))


def _text(value: Any) -> str:
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return "" if value is None else str(value)


def _numbers(column: pa.ChunkedArray) -> pa.ChunkedArray:
    cells = pa.compute.if_else(pa.compute.equal(column, ""), None, column)
    try:
        return cells.cast(pa.int64())
    except pa.ArrowInvalid:
        return cells.cast(pa.float64())
