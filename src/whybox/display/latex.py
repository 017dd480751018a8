"""Tables as floats that fit a two-column paper. Lengths are in ems of \\footnotesize.

Widths are estimated here because page breaks need them, and tabularx's equal columns overflow.
"""

import math
import re
from collections.abc import Iterator
from typing import NamedTuple

from whybox.display.escaping import latex_text

_COLUMN, _PAGE, _PADDING = 26.0, 54.0, 0.75  # as in \documentclass[twocolumn]{article}
_LINES = 48  # of a page's 57, since wrapping is estimated
_LONGEST_WORD = 14.0  # a longer one may break anywhere
_EMS = {
    **dict.fromkeys(" ,.:;!'[]()fijlrt-", 0.37),
    **dict.fromkeys("ABCDEFGHIJKLNOPQRSTUVXYZw&+=<>#±", 0.8),
    **dict.fromkeys("mMW%@", 1.0),
}
_INTERVAL = re.compile(r"(?<=\d,) (?=-?[\d.,]+\])")  # the space in [low, high]
# It shrinks a table only if that is still too wide when its columns have wrapped.
_FITTED = r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%"


class Best(str):
    """A cell that is set in bold."""


class TextTable(NamedTuple):
    heading: str
    rows: list[list[str]]  # the header first
    numeric: list[bool]


def floats(views: list[TextTable], title: str, caption: str, notes: list[str], label: str) -> str:
    """A float a view, or several for a long one. Their labels are tab:LABEL, tab:LABEL-2, ..."""
    parts: list[str] = []
    for view in views:
        widths = _widths(view)
        words = f"{title}: {view.heading}." if view.heading else f"{title}."
        first = words if parts else f"{words} {caption}"
        below = notes if view is views[-1] else []
        room = _LINES - 1.5 * _height(first, _PAGE) - sum(_height(n, _PAGE) for n in below)
        pages = list(_pages(view.rows, widths, max(room, 10)))
        for k, rows in enumerate(pages):
            name = f"{label}-{len(parts) + 1}" if parts else label
            said = f"{words} Continued." if k else first
            last = below if rows is pages[-1] else []
            parts.append(_float(view._replace(rows=rows), widths, said, last, name))
    return "\n".join([r"% Needs \usepackage{array,booktabs,graphicx}.", *parts])


def _float(view: TextTable, widths: list[float], caption: str, notes: list[str], label: str) -> str:
    short = sum(_height(text, _COLUMN) for text in [caption, *notes]) + len(view.rows) < _LINES / 2
    kind = "table" if short and sum(widths) + _PADDING * len(widths) <= _COLUMN else "table*"
    header, *body = (" & ".join(map(_cell, row)) + r" \\" for row in view.rows)
    lines = [
        rf"\begin{{{kind}}}[tp]",
        r"\centering\sloppy",
        rf"\caption{{{_breakable(caption)}}}\label{{tab:{label}}}",
        r"\smallskip\footnotesize\setlength{\tabcolsep}{3pt}",
        _FITTED,
        rf"\begin{{tabular}}{{{''.join(_column_types(view, widths))}}}",
        rf"\toprule\relax {header} \midrule",
        *(rf"\relax {row}" for row in body),  # or \\ would take a leading [ as its argument
        r"\bottomrule",
        r"\end{tabular}}",
        *(rf"\par\smallskip\raggedright {_breakable(note)}" for note in notes),
        rf"\end{{{kind}}}",
    ]
    return "\n".join(lines) + "\n"


def _column_types(view: TextTable, widths: list[float]) -> Iterator[str]:
    for column, width, right in zip(
        zip(*view.rows, strict=True), widths, view.numeric, strict=True
    ):
        if max(map(_width, column)) <= width:
            yield "lr"[right]
        else:
            ragged = "raggedleft" if right else "raggedright"
            yield rf">{{\{ragged}\arraybackslash}}p{{{width + 0.2:.1f}em}}"


def _widths(view: TextTable) -> list[float]:
    """Headers wrap first, and then the widest cells, until the table fits the page."""
    columns = list(zip(*view.rows, strict=True))
    least = [
        min(_LONGEST_WORD, max(_width(w, text) for text in column for w in ["", *_words(text)]))
        for column in columns
    ]
    whole = [max(map(_width, column)) for column in columns]
    room = _PAGE - _PADDING * len(columns)
    if sum(whole) <= room:
        return whole
    cells = [max(map(_width, column[1:])) for column in columns]
    cap = max(cells)
    while True:
        widths = [max(word, min(cell, cap)) for word, cell in zip(least, cells, strict=True)]
        if sum(widths) <= room or cap <= 0:
            return widths
        cap = min(cap, room) - 0.5


def _pages(rows: list[list[str]], widths: list[float], lines: float) -> Iterator[list[list[str]]]:
    heights = [max(map(_height, row, widths)) for row in rows]
    page, used = rows[:1], heights[0]
    for row, height in zip(rows[1:], heights[1:], strict=True):
        if used + height > lines and page[1:]:
            yield page
            page, used = rows[:1], heights[0]
        page.append(row)
        used += height
    yield page


def _width(text: str, cell: str | None = None) -> float:
    """A little over the truth. `cell` is what the text is a part of."""
    bold = isinstance(text if cell is None else cell, Best)
    return sum(_EMS.get(character, 0.56) for character in text) * (1.15 if bold else 1)


def _height(text: str, width: float) -> int:
    return 1 if _width(text) <= width else math.ceil(1.1 * _width(text) / width)


def _words(text: str) -> list[str]:
    return [word.replace("\0", " ") for word in _INTERVAL.sub("\0", text).split(" ")]


def _breakable(text: str) -> str:
    def word_of(word: str) -> str:
        joint = r"\allowbreak{}" if _width(word) > _LONGEST_WORD else ""
        return joint.join("~" if c == " " else latex_text(c) for c in word)

    return " ".join(map(word_of, _words(" ".join(text.split()))))


def _cell(text: str) -> str:
    return rf"\textbf{{{_breakable(text)}}}" if isinstance(text, Best) else _breakable(text)
