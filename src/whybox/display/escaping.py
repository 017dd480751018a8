"""Users' text stays text in Markdown, LaTeX and spreadsheets."""

import re
from typing import Any

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    **{character: "\\" + character for character in "&%$#_{}"},
}
_LAST_LATIN = 0x125  # pdflatex has no glyphs for much of what follows


def markdown_text(text: str) -> str:
    text = " ".join(text.split())
    # Only what could be read as markup is escaped, so that the source stays readable.
    markup = r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|<(?![= \d])|&(?=#?\w+;)|\](?=[(\[:])|^[#>]"
    return re.sub(markup, lambda match: "\\" + match[0], text)


def latex_text(text: str) -> str:
    def escaped(c: str) -> str:
        typeset = c.isprintable() and ord(c) <= _LAST_LATIN
        return _LATEX.get(c, c) if typeset else f"[U+{ord(c):04X}]"

    return "".join(map(escaped, " ".join(text.split())))


def csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    runs = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))
    return f"'{value}" if runs else value
