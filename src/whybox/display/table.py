"""A result table, and its CSV, Markdown and LaTeX. Every cell stays text in each."""

import math
import re
import unicodedata
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from whybox.display.escaping import csv_cell, latex_text, markdown_text
from whybox.display.numbers import UNDEFINED, number

_PAGE_WIDTH, _COLUMN_GAP = 112, 3  # in characters of \footnotesize, with 2 cm margins


@dataclass
class Table:
    """`data` is the numbers, for the CSV. `views` are what a reader sees, by heading.

    In `data`, float columns are measures and the others are keys or counts. A column with
    "cpu" in its name is a timing, which differs between runs.
    """

    data: pd.DataFrame
    views: dict[str, pd.DataFrame] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    def to_csv(self) -> str:
        safe = self.data.astype(object).map(_rounded).map(csv_cell).rename(columns=csv_cell)
        return safe.to_csv(index=False, lineterminator="\n")

    def to_markdown(self, title: str, caption: str) -> str:
        blocks = [f"## {markdown_text(title)}", markdown_text(caption)]
        for heading, view in self._shown().items():
            ruler = ["---:" if right else "---" for right in _right_aligned(view)]
            header, *body = _cells(view, markdown_text)
            blocks += [f"### {markdown_text(heading)}"] if heading else []
            blocks.append("\n".join(f"| {' | '.join(row)} |" for row in [header, ruler, *body]))
        return "\n\n".join([*blocks, *map(markdown_text, self.notes)]) + "\n"

    def to_latex(self, title: str, caption: str) -> str:
        lines = [
            r"% Needs \usepackage[T1]{fontenc} and \usepackage{array,booktabs,longtable}.",
            r"{\footnotesize",
        ]
        for position, (heading, view) in enumerate(self._shown().items()):
            header, *body = _cells(view, latex_text)
            words = f"{title}: {heading}." if heading else f"{title}."
            words += "" if position else f" {caption}"
            lines += [
                rf"\begin{{longtable}}{{{_column_types(view)}}}",
                rf"\caption{{{latex_text(words)}}}\\",
                r"\toprule " + " & ".join(header) + r" \\ \midrule \endhead",
                *(r"\relax " + " & ".join(row) + r" \\" for row in body),
                r"\bottomrule",
                r"\end{longtable}",
            ]
        lines += [rf"\noindent {latex_text(note)}\par" for note in self.notes]
        return "\n".join([*lines, "}"]) + "\n"

    def _shown(self) -> dict[str, pd.DataFrame]:
        views = self.views or {"": self.data}
        nothing = pd.DataFrame({"result": ["nothing to show in this run"]})
        return {heading: nothing if view.empty else view for heading, view in views.items()}


def _rounded(value: Any) -> Any:
    """Six figures, so that the last bits of a sum don't make two runs differ."""
    return float(f"{value:.6g}") if isinstance(value, float) and math.isfinite(value) else value


def _text(value: Any) -> str:
    if isinstance(value, float) or pd.isna(value):
        return number(value)
    return unicodedata.normalize("NFC", str(value))


def _cells(view: pd.DataFrame, escape: Any) -> list[list[str]]:
    rows = [view.columns, *view.astype(object).itertuples(index=False)]
    return [[escape(_text(value)) for value in row] for row in rows]


def _right_aligned(view: pd.DataFrame) -> list[bool]:
    numeric = re.compile(rf"[-+\d][-+\d.,%x±\[\]()/ ]*|{UNDEFINED}|")
    return [all(numeric.fullmatch(_text(v)) for v in values) for _, values in view.items()]


def _column_types(view: pd.DataFrame) -> str:
    """The widest columns wrap, until the table fits the page."""
    texts = [[str(name), *map(_text, values)] for name, values in view.items()]
    widths = [max(map(len, column)) for column in texts]
    narrowest = [
        max(len(word) for text in column for word in [*text.split(), ""]) for column in texts
    ]
    room = _PAGE_WIDTH - _COLUMN_GAP * len(widths)
    fitted = widths
    for cap in range(max(widths), 0, -1):
        fitted = [
            max(min(width, cap), least) for width, least in zip(widths, narrowest, strict=True)
        ]
        if sum(fitted) <= room:
            break
    return "".join(
        rf">{{\raggedright\arraybackslash}}p{{{fit / _PAGE_WIDTH:.3f}\linewidth}}"
        if fit < width
        else "lr"[right]
        for fit, width, right in zip(fitted, widths, _right_aligned(view), strict=True)
    )
