"""The options of `read_table`, checked. The CLI's flags and the config's `read` share the names."""

import codecs
from dataclasses import dataclass
from typing import Any

from whybox.core.errors import InputError, check_choice, check_count
from whybox.data.frames import listed

# "None" is not here: it is often a real category.
MISSING_MARKERS = ("", "?", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")
_SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass
class ReadOptions:
    separator: str | None = None
    decimal: str | None = None
    encoding: str | None = None
    header: int | None = None
    skip: Any = ()
    sheet: str | None = None
    missing: Any = ()
    not_missing: Any = ()
    categorical: Any = ()
    numeric: Any = ()
    drop: Any = ()

    def __post_init__(self) -> None:
        for name in ("missing", "not_missing", "categorical", "numeric", "drop"):
            setattr(self, name, [str(item).strip() for item in listed(getattr(self, name))])
        self.skip = {check_count("skip", line) for line in listed(self.skip)}
        if self.header is not None:
            check_count("header", self.header, least=0)
        if self.decimal is not None:
            check_choice("decimal mark", self.decimal, ".,")
        if self.separator is not None:
            self.separator = _SEPARATOR_NAMES.get(str(self.separator), str(self.separator))
            if len(self.separator.encode()) != 1 or self.separator in '"\r\n':
                raise InputError(
                    f"separator must be one character, 'tab' or 'space'; got {self.separator!r}."
                )
        if self.encoding is not None:
            try:
                "".encode(self.encoding)
            except (LookupError, TypeError) as error:
                raise InputError(
                    f"Unknown encoding {self.encoding!r}. Try utf-8, cp1252 or utf-16."
                ) from error
            if codecs.lookup(self.encoding).name == "utf-8":
                self.encoding = "utf-8-sig"  # the same, with or without a byte order mark
        if both := [name for name in self.numeric if name in self.categorical]:
            raise InputError(f"Column {both[0]!r} is named in both categorical and numeric.")

    def refuse(self, kind: str, *names: str) -> None:
        """An option that this kind of file would ignore is a mistake."""
        for name in names:
            if getattr(self, name) not in (None, set()):
                raise InputError(f"The option {name} does not apply to {kind}.")

    @property
    def missing_markers(self) -> list[str]:
        """The cells that stand for a missing value."""
        return [text for text in (*MISSING_MARKERS, *self.missing) if text not in self.not_missing]
