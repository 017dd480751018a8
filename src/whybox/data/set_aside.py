"""Which columns are no features: identifiers, dates and free text."""

import re

import pandas as pd
from pandas.api import types

MANY = 20  # distinct values; fewer are categories, whatever they look like
PERSONAL_SHARE = 0.1  # of the rows: so many distinct values may be people, with a few rows each
_SAMPLE = 1000
_DATE_KINDS = {"datetime64", "datetime", "date", "timedelta64", "timedelta", "time", "period"}
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_DAY = (
    r"\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d{4}|\d\d)"
    rf"|\d\d?\.?[- ]{_MONTH}[- ,]+\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}}"
)
_DATE = re.compile(rf"({_DAY})([T, ]+\d\d?:\d\d.*)?", re.IGNORECASE)
_IDENTIFIER_NAME = re.compile(
    r"(?i:(.*[\W_])?(id|uuid|key)|id[\W_].*|index|row([\W_]?(no|num|number))?|unnamed: \d+)"
    r"|.*[a-z](Id|ID)"
)
_PERSONAL_NAME = re.compile(
    r".*(name|e-?mail|phone|address|iban|ssn|person|patient|customer|client|applicant|borrower"
    r"|employee|student|member|user|holder)s?",
    re.IGNORECASE,
)
_WORD = r"[A-ZÀ-Þ][^\W\d_]*([-'][^\W\d_]+)?\.?"
_PERSON = re.compile(
    rf"{_WORD},?( {_WORD}){{1,3}}|\S+@\S+\.\w+"
)  # a full name, or an email address
_FEWEST_PEOPLE = 5


def reason_to_set_aside(present: pd.Series) -> str | None:
    """What a named column without missing values holds, if no explanation should name it."""
    kind, name = types.infer_dtype(present), str(present.name)
    if kind == "categorical":  # the dtype makes a feature of a date, but not of people's names
        reason = reason_to_set_aside(present.astype(object))
        return None if reason == "dates" else reason
    if kind in _DATE_KINDS:
        return "dates"
    if kind in ("integer", "floating", "decimal"):
        named = _IDENTIFIER_NAME.fullmatch(name)
        return "identifiers" if named and _mostly_distinct(present) and _whole(present) else None
    if kind != "string" or present.empty:
        return None
    sample = present.iloc[:: max(1, len(present) // _SAMPLE)].tolist()
    if sum(bool(_DATE.fullmatch(text)) for text in sample) > 0.9 * len(sample):
        return "dates"
    wordy = sum(text.count(" ") for text in sample) >= 4 * len(sample)
    if _mostly_distinct(present, 0.2 if wordy else 0.5):
        return "free text" if wordy else "identifiers or free text"
    named = _IDENTIFIER_NAME.fullmatch(name) or _PERSONAL_NAME.fullmatch(name)
    if not (named or sum(bool(_PERSON.fullmatch(text)) for text in sample) > 0.9 * len(sample)):
        return None
    small = named and present.nunique() > max(_FEWEST_PEOPLE, 0.9 * len(present))
    return "identifiers" if small or _mostly_distinct(present, PERSONAL_SHARE) else None


def _mostly_distinct(present: pd.Series, share: float = 0.9) -> bool:
    return bool(present.nunique() > max(MANY, share * len(present)))


def _whole(numbers: pd.Series) -> bool:
    return bool((numbers.astype(float) % 1 == 0).all())
