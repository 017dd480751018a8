"""Users' text stays text in Markdown, LaTeX and spreadsheets."""

import re
import unicodedata
from typing import Any

_LATEX = {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"{\ttfamily\char34}",
    "`": r"\`{}",
    "±": r"$\pm$",
    "≤": r"$\leq$",
    "≥": r"$\geq$",
    "→": r"$\to$",
    **{character: "\\" + character for character in "&%$#_{}"},
}
# What pdflatex can set with no package: ASCII, letters with the commoner accents, and a few more.
_TYPESET = re.compile(
    "[ -~ßæœøłÆŒØŁ£§°]|[A-Za-z][\u0300-\u0303\u0308\u030a\u0327]|[CcSsZzEeRrNn]\u030c"
)
_LAST_LATIN = 0x17E


def markdown_text(text: str) -> str:
    text = " ".join(text.split())
    # Only what could be read as markup is escaped, so that the source stays readable.
    markup = r"[\\`*|$~]|(?<![^\W_])_|_(?![^\W_])|<(?![= \d])|&(?=#?\w+;)|\](?=[(\[:])|^[#>]"
    return re.sub(markup, lambda match: "\\" + match[0], text)


def latex_text(text: str) -> str:
    def escaped(c: str) -> str:
        typeset = ord(c) <= _LAST_LATIN and _TYPESET.fullmatch(unicodedata.normalize("NFD", c))
        return _LATEX.get(c, c if typeset else f"[U+{ord(c):04X}]")

    return "".join(map(escaped, " ".join(text.split())))


def csv_cell(value: Any) -> Any:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe. -12 is none."""
    runs = isinstance(value, str) and value.lstrip(" ").startswith(tuple("=+-@\t\r"))
    return f"'{value}" if runs and not re.fullmatch(r"[-+]\d+(\.\d+)?", value) else value
