"""Weka's ARFF.

liac-arff refuses dates and unquoted spaces, rounds long integers, and is hidden by the `arff`
package that lore-sa installs. SciPy's reader takes neither strings nor accents.
"""

import re
from collections.abc import Iterator
from pathlib import Path

from whybox.core.errors import InputError
from whybox.data.reading.delimited import text_of
from whybox.data.reading.grid import CellGrid, Kind, Row, grid_of
from whybox.data.reading.options import ReadOptions
from whybox.data.schema import check_width

_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*\""""
_KINDS: dict[str, Kind] = {
    "numeric": "number", "real": "number", "integer": "number",
    "{": "nominal", "string": "text", "date": "text",
}  # fmt: skip
_ATTRIBUTE = re.compile(rf"(?i)@attribute\s+({_QUOTED}|[^\s{{]++)\s*({'|'.join(_KINDS)})")
_CELL = re.compile(rf"(?:^|,)\s*({_QUOTED}|[^,]*)\s*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


def read_arff(path: Path, options: ReadOptions) -> CellGrid:
    lines = (
        (number, line)
        for number, line in enumerate(map(str.strip, text_of(path, options.encoding)()), 1)
        if line and line[0] != "%" and number not in options.skip
    )
    attributes = list(_attributes(lines))
    if not attributes:
        raise InputError("It has no @attribute line, so it is empty or not ARFF.")
    check_width(len(attributes))
    grid = grid_of([name for name, _ in attributes], _rows(lines, len(attributes)))
    grid.declared = {j: kind for j, (_, kind) in enumerate(attributes)}
    grid.pointed = set(grid.declared)
    return grid


def _attributes(lines: Iterator[tuple[int, str]]) -> Iterator[tuple[str, Kind]]:
    for number, line in lines:
        if line.lower().startswith("@data"):
            return
        if match := _ATTRIBUTE.match(line):
            yield _unquoted(match[1]), _KINDS[match[2].lower()]
        elif not line.lower().startswith("@relation"):
            raise InputError(
                f"Line {number} should be @data, or a numeric, nominal, string or date "
                f"@attribute; it is {line[:40]!r}."
            )


def _rows(lines: Iterator[tuple[int, str]], width: int) -> Iterator[Row]:
    for number, line in lines:
        if line.startswith("{"):
            raise InputError(f"Line {number} is sparse ARFF. Save the data in the dense form.")
        quoted = "'" in line or '"' in line
        cells = list(map(_unquoted, _CELL.findall(line))) if quoted else line.split(",")
        if len(cells) != width:
            raise InputError(
                f"Line {number} has {len(cells)} cells where there are {width} attributes. "
                "Mend it, or leave it out with the option skip."
            )
        yield Row(number, cells)


def _unquoted(cell: str) -> str:
    if not re.fullmatch(_QUOTED, cell):
        return cell
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), cell[1:-1])
