"""Open a text file, gzipped or not, in the encoding that it was saved in."""

import gzip
import io
import re
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

import chardet

from whybox.core.errors import InputError, notify

MAX_BYTES = 16 * 2**30
# A table has too few accents to tell one 8-bit encoding from another, so only one is offered.
_ENCODINGS = ["ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
_NOT_WESTERN = re.compile(rb"[\x80-\xff]{4}|[\xc2\xc3][\x80-\xbf]")  # another script, or UTF-8
_ASK = "Set the option encoding (such as cp1250, cp1251 or shift_jis), or save it as UTF-8."


def check_size(size: int, limit: int = MAX_BYTES) -> None:
    if size > limit:
        raise InputError(f"It holds over {limit // 2**30} GB, which is the limit. Take a sample.")


class TextFile:
    def __init__(self, path: Path, encoding: str | None) -> None:
        self.path = path
        sample = self._sample()
        self.encoding = encoding or _detected_encoding(sample)
        if self.encoding == "cp1252" and not encoding:
            notify(
                f"Read {path.name} as Windows-1252. If accents look wrong, set the option encoding."
            )

    def binary(self) -> IO[bytes]:
        with self.path.open("rb") as stream:
            opener: Any = gzip.open if stream.read(2) == b"\x1f\x8b" else open
        return opener(self.path, "rb")

    def lines(self) -> Iterator[str]:
        codec, count = "utf-8-sig" if self.encoding == "utf-8" else self.encoding, 0
        with io.TextIOWrapper(self.binary(), codec, newline="") as stream:
            try:
                for line in stream:
                    count += 1
                    yield line
            except UnicodeError as error:
                if isinstance(error, UnicodeDecodeError):  # the stream decodes some lines ahead
                    count += error.object.count(b"\n", 0, error.start)
                raise InputError(
                    f"Line {count + 1} is not valid {self.encoding} text. {_ASK}"
                ) from error

    def _sample(self) -> bytes:
        """The file's start, and the part where it stops being ASCII, which may come late."""
        with self.binary() as stream:
            start, rest = stream.read(2**12), b""
            while block := stream.read(2**14):
                if not rest and not (start.isascii() and block.isascii()):
                    rest = block + stream.read(2**20)
                check_size(stream.tell())
        return (start + rest).removesuffix(b"\x1a")  # the end-of-file mark of DOS looks binary


def _detected_encoding(sample: bytes) -> str:
    found = chardet.detect(
        sample, max_bytes=2**21, include_encodings=_ENCODINGS, compat_names=False
    )["encoding"]
    if found is None and not sample.isascii():
        raise InputError("It is not a table. The formats are CSV, TSV, Parquet, xlsx and ARFF.")
    foreign = found == "cp1252" and _NOT_WESTERN.search(sample)  # fails as UTF-8, at its line
    return "utf-8" if found is None or found in ("ascii", "utf-8-sig") or foreign else found
