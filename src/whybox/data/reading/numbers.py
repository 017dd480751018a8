"""Numbers as people write them: 1,234.5 or 1.234,5, (12) or 12- for -12, with a currency or %."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from whybox.data.frames import EXACT_IN_FLOAT

_UNITS = "$€£¥₹%"
_OTHER = {".": ",", ",": "."}
_EITHER_WAY = r"^[-+]?([1-9]\d{0,2}[.,]\d{3}|\d{1,3})$"
_SIGNS = {r"^\((.*)\)$": r"-\1", r"^([^-]+)-$": r"-\1", "^[−–]": "-", r"^\+": ""}  # noqa: RUF001


@dataclass(frozen=True)
class Reading:
    """A column's numbers under one decimal mark, with null for each cell that is not one."""

    decimal: str
    numbers: pa.Array
    unit: str = ""


def readings(text: pa.Array, decimals: str) -> list[Reading]:
    """The readings that make numbers of the most cells. Two mean that the text doesn't tell."""
    for decimal in decimals:
        numbers = _plain(text, decimal)
        if numbers is not None and (len(decimals) == 1 or not _reads_either_way(text)):
            return [Reading(decimal, numbers)]
    cells = text.dictionary_encode()
    words = cells.dictionary
    if not pc.any(pc.match_substring_regex(words, r"^\PL*\pN\PL*([eE][-+]?\d+)?$")).as_py():
        return []
    words, unit = _without_unit(pc.utf8_normalize(words, "NFKC"))
    for pattern, replacement in _SIGNS.items():
        words = pc.replace_substring_regex(words, pattern, replacement)
    found = [Reading(d, _written(words, d).take(cells.indices), unit) for d in decimals]
    fewest = min(reading.numbers.null_count for reading in found)
    best = [reading for reading in found if reading.numbers.null_count == fewest]
    return best[:1] if best[0].numbers.equals(best[-1].numbers) else best


def is_zero_padded(text: pa.Array) -> bool:
    """Whether whole numbers are written like 007, as codes are."""
    padded = pc.and_(pc.starts_with(text, "0"), pc.greater(pc.binary_length(text), 1))
    return bool(pc.any(padded).as_py())


def rounds_together(text: pa.Array, floats: pa.Array) -> bool:
    """Whether numbers that are written in full differ only in digits that a float cannot hold."""
    long = pc.greater_equal(pc.abs(floats), float(EXACT_IN_FLOAT))
    text, floats = text.filter(long), floats.filter(long)
    in_full = pc.invert(pc.match_substring(text, "e", ignore_case=True))
    return len(floats.filter(in_full).unique()) < len(text.filter(in_full).unique())


def _plain(text: pa.Array, decimal: str) -> pa.Array | None:
    if decimal == ",":
        if pc.any(pc.match_substring(text, ".")).as_py():
            return None
        text = pc.replace_substring(text, ",", ".")
    try:
        text[:100].cast(pa.float64())  # a cast is slow to fail on a long column of words
        numbers = text.cast(pa.float64())
    except pa.ArrowInvalid:
        return None
    return _whole_if_written_so(text, numbers)


def _whole_if_written_so(text: pa.Array, numbers: pa.Array) -> pa.Array:
    digits = pc.ascii_is_decimal(pc.ascii_ltrim(text, "+-"))
    try:
        return pc.ascii_ltrim(text, "+").cast(pa.int64()) if pc.all(digits).as_py() else numbers
    except pa.ArrowInvalid:  # too long for 64 bits
        return numbers


def _reads_either_way(text: pa.Array) -> bool:
    marked = (pc.any(pc.match_substring(text, mark)).as_py() for mark in ".,")
    return any(marked) and all(
        pc.all(pc.match_substring_regex(part, _EITHER_WAY), min_count=0).as_py()
        for part in (text[:100], text)
    )


def _without_unit(words: pa.Array) -> tuple[pa.Array, str]:
    """A sign is dropped only if it is the column's one sign: 5% among fractions is no number."""
    for unit in _UNITS:
        marked = pc.match_substring(words, unit)
        if 2 * pc.sum(marked).as_py() > len(words):
            bare = pc.replace_substring_regex(words, f" ?[{unit}] ?", "", max_replacements=1)
            return (pc.if_else(marked, bare, None) if unit == "%" else bare), unit
    return words, ""


def _written(words: pa.Array, decimal: str) -> pa.Array:
    group = f"[{_OTHER[decimal]} '’]"  # noqa: RUF001
    whole = rf"(\d+|[1-9]\d{{0,2}}({group}\d{{2,3}})*{group}\d{{3}})"
    number = rf"^-?({whole}([{decimal}]\d*)?|[{decimal}]\d+)([eE][-+]?\d+)?$"
    valid = pc.if_else(pc.match_substring_regex(words, number), words, None)
    text = pc.replace_substring(pc.replace_substring_regex(valid, group, ""), decimal, ".")
    return _whole_if_written_so(text, text.cast(pa.float64()))
