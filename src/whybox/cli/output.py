"""The files that a command writes: checked before the work, and written whole or not at all."""

import os
from pathlib import Path

import pandas as pd

from whybox.core.atomic import write_text
from whybox.core.errors import InputError
from whybox.display.escaping import csv_cell


def check_places(outputs: dict[str, Path | None], inputs: list[str]) -> None:
    """Refuse a place that cannot take its file before the work, not after. Keys are flags."""
    taken = {Path(name).resolve(): "an input" for name in inputs}
    for flag, path in outputs.items():
        if path is None:
            continue
        folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
        if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
            raise InputError(f"Cannot write {path}: give a file in a folder you can write to.")
        if path.exists() and not path.is_file():
            raise InputError(f"Cannot write {path}: it is not an ordinary file.")
        if path.resolve() in taken:
            raise InputError(f"{flag} {path} would overwrite {taken[path.resolve()]}.")
        taken[path.resolve()] = f"the file of {flag}"


def write(path: Path, text: str) -> None:
    try:
        write_text(path, text)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}. It is left as it was.") from error


def csv_text(table: pd.DataFrame) -> str:
    """For a spreadsheet: no cell runs as a formula, and the mark tells Excel that it is UTF-8."""
    # Not `DataFrame.map`, which makes floats of the whole numbers in a column with an empty cell.
    lines = [list(map(csv_cell, line)) for line in table.astype(object).to_numpy()]
    cells = pd.DataFrame(lines, columns=list(map(csv_cell, table.columns)), dtype=object)
    return "\ufeff" + str(cells.to_csv(index=False, lineterminator="\r\n"))
