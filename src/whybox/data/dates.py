"""Dates and periods as days since 1970, and durations as days, to be searched as numbers."""

import datetime
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

_DAY = 86_400_000_000  # microseconds
_SECOND = 1_000_000
_STEPS = {"s": _SECOND, "ms": 1000, "us": 1, "ns": 1}
_FORMATS = {"%Y-%m-%d": _DAY, "%Y-%m-%d %H:%M:%S": _SECOND, "%Y-%m-%dT%H:%M:%S": _SECOND}
_DURATION = re.compile(r"-?\d+ days?\b.*")


class Date(float):
    """The end of an interval on dates: a number of days that prints as its date."""

    zoned: bool  # it is a time in UTC, for a column with a time zone

    def __new__(cls, days: float, zoned: bool = False) -> "Date":
        date = super().__new__(cls, round(days * _DAY) / _DAY)
        date.zoned = zoned
        return date

    @classmethod
    def parse(cls, value: Any) -> "Date":
        if isinstance(value, Date):
            return value
        (days,) = as_days(pd.Series([value], dtype=object))
        if _is_duration(value) and not np.isnan(days):
            return Duration(days)
        if np.isnan(days) or (isinstance(value, str) and value[4:5] != "-"):  # not 2998.5
            raise ValueError(f"{value!r} is not a date such as 2024-01-31")
        return cls(days, pd.Timestamp(value).tz is not None)

    def __str__(self) -> str:
        time = pd.Timestamp(round(self * _DAY), unit="us", tz="UTC" if self.zoned else None)
        return str(time).removesuffix(" 00:00:00")

    def __repr__(self) -> str:
        return repr(str(self))


class Duration(Date):
    """The end of an interval on durations."""

    def __str__(self) -> str:
        return str(pd.Timedelta(round(self * _DAY), "us")).removesuffix(" 00:00:00")


def as_days(values: pd.Series) -> np.ndarray:
    """NaN for what is no date, period or duration, nor the text of one.

    A period counts from its start, and a time with a zone in UTC.
    """
    if isinstance(values.dtype, pd.PeriodDtype):
        values = values.dt.start_time
    if values.dtype.kind not in "mM":
        values = pd.Series([_as_time(value) for value in values], dtype=object)
    if values.dtype.kind == "m" or any(map(_is_duration, values.dropna().iloc[:1])):
        times = pd.to_timedelta(values, errors="coerce").to_numpy("timedelta64[us]")
    else:
        dates = pd.to_datetime(values, errors="coerce", utc=True, format="ISO8601")
        times = dates.dt.tz_localize(None).to_numpy("datetime64[us]")
    return np.where(np.isnat(times), np.nan, times.astype(np.int64) / _DAY)


def _as_time(value: Any) -> Any:
    if isinstance(value, pd.Period):
        return value.start_time
    kinds = (str, datetime.date, datetime.timedelta, np.datetime64, np.timedelta64)
    return value if isinstance(value, kinds) else None


def _is_duration(value: Any) -> bool:
    if isinstance(value, str):
        return bool(_DURATION.fullmatch(value))
    return isinstance(value, datetime.timedelta | np.timedelta64)


@dataclass(frozen=True)
class Calendar:
    """The form in which one column holds its dates, periods or durations."""

    dtype: Any
    step: int  # the finest that the form can hold, in microseconds
    format: str | None = None  # for text
    objects: bool = False  # `datetime.date` objects
    zoned: bool = False

    @classmethod
    def of(cls, present: pd.Series) -> "Calendar | None":
        """None unless the values come back from their numbers as they were."""
        kind, dtype, days = types.infer_dtype(present), present.dtype, as_days(present)
        if kind == "string":
            forms = [cls(dtype, step, format) for format, step in _FORMATS.items()]
        elif kind == "date":
            forms = [cls(dtype, _DAY, objects=types.is_object_dtype(dtype))]
        elif dtype.kind == "M":
            forms = [cls(dtype, _STEPS[present.dt.unit], zoned=present.dt.tz is not None)]
        elif dtype.kind == "m":
            forms = [cls(dtype, _STEPS[present.dt.unit])]
        elif isinstance(dtype, pd.PeriodDtype):
            forms = [cls(dtype, _SECOND)]
        else:
            return None
        if present.empty or np.isnan(days).any():
            return None
        return next((f for f in forms if (f.decode(days).array == present.array).all()), None)

    @property
    def durations(self) -> bool:
        return bool(self.dtype.kind == "m")

    @property
    def periods(self) -> bool:
        return isinstance(self.dtype, pd.PeriodDtype)

    def end(self, days: float) -> Date:
        return Duration(days) if self.durations else Date(days, self.zoned)

    def held(self, days: np.ndarray) -> np.ndarray:
        """The nearest that the column can hold, or the start of the period."""
        return as_days(self.decode(days)) if self.periods else _rounded(days, self.step)

    def tidy(self, days: np.ndarray) -> np.ndarray:
        """Made-up times need no fractions of a second."""
        return _rounded(days, max(self.step, _SECOND))

    def decode(self, days: np.ndarray, missing_value: Any = None) -> pd.Series:
        kind = "timedelta64[us]" if self.durations else "datetime64[us]"
        times = pd.Series(np.rint(_rounded(days, self.step) * _DAY).astype(kind))
        if self.periods:
            return times.dt.to_period(self.dtype.freq)
        if self.zoned:
            times = times.dt.tz_localize("UTC")
        if self.format or self.step == _DAY:
            values = times.dt.strftime(self.format) if self.format else times.dt.date
            times = values.astype(object).where(~np.isnan(days), missing_value)
        return times.astype(self.dtype)

    def text(self, days: float) -> str:
        if self.periods:
            return str(self.decode(np.array([days]))[0])
        date = str(self.end(days))
        return pd.Timestamp(date).strftime(self.format) if self.format else date


def _rounded(days: np.ndarray, step: int) -> np.ndarray:
    return np.rint(days * (_DAY // step)) * step / _DAY
