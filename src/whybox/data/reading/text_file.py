"""Open a text file, gzipped or not, in the encoding that it was saved in."""

import codecs
import gzip
import io
import re
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, Any

from whybox.core.errors import InputError, notify

MAX_BYTES = 16 * 2**30
_BLOCK = 2**20
_MARKS = {  # UTF-32's marks begin with UTF-16's, so they come first
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_ASK = "Set the option encoding (such as cp1250, cp1251 or shift_jis), or save it as UTF-8."


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(f"It holds over {limit // 2**30} GB, which is the limit. Take a sample.")


@dataclass(frozen=True)
class TextFile:
    path: Path
    encoding: str

    @classmethod
    def detect(cls, path: Path, encoding: str | None) -> "TextFile":
        """The whole file is checked, so that no later step meets a byte it cannot decode."""
        with cls(path, "").binary() as stream:
            start = stream.read(4096)
        known = encoding or _marked_encoding(start)
        file = cls(path, known or "utf-8")
        if (fault := file._first_fault()) is None:
            return file
        line, block = fault
        western = cls(path, "cp1252")
        if known or not _looks_western(block) or western._first_fault():
            raise InputError(f"Line {line} is not valid {file.encoding} text. {_ASK}")
        notify(f"Read {path.name} as Windows-1252. If accents look wrong, set the option encoding.")
        return western

    def binary(self) -> IO[bytes]:
        with self.path.open("rb") as stream:
            zipped = stream.read(2) == b"\x1f\x8b"
        opener: Any = gzip.open if zipped else open
        return opener(self.path, "rb")

    def text(self) -> IO[str]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return io.TextIOWrapper(self.binary(), encoding, newline="")

    def _first_fault(self) -> tuple[int, bytes] | None:
        """The line that cannot be decoded, and the bytes round it."""
        decoder, line, size = codecs.getincrementaldecoder(self.encoding)(), 1, 0
        with self.binary() as stream:
            try:
                for block in iter(partial(stream.read, _BLOCK), b""):
                    check_size(size := size + len(block))
                    line += decoder.decode(block).count("\n")
                decoder.decode(b"", final=True)
            except UnicodeDecodeError as error:
                return line + error.object.count(b"\n", 0, error.start), error.object
            except UnicodeError:  # UTF-16 without its mark
                return line, b""
        return None


def _marked_encoding(start: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if start.startswith(mark):
            return encoding
    for zeros, encoding in ((start[1::2], "utf-16-le"), (start[::2], "utf-16-be")):
        if zeros.count(0) > len(start) / 4 and start.count(0) < 1.1 * zeros.count(0):
            return encoding
    if len(re.findall(rb"[\x01-\x08\x0e-\x19]", start)) > len(start) / 50:
        raise InputError("It is not a table. The formats are CSV, TSV, Parquet, xlsx and ARFF.")
    return None


def _looks_western(block: bytes) -> bool:
    """Western accents stand alone. Runs of high bytes are another script, or UTF-8 mixed in."""
    return not re.search(rb"[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]", block)
