"""One source column, and its values as float codes: the number, or the category's index."""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from pandas.api import types

from whybox.core.errors import InputError, notify
from whybox.data.dates import Calendar, as_days
from whybox.data.frames import EXACT_IN_FLOAT, Value, as_decimal, plain, unmarked
from whybox.data.people import MANY, holds_people
from whybox.data.set_aside import reason_to_set_aside

MAX_CATEGORIES = 10_000
_COMMON, _SAMPLE = 16, 4000  # numbers that are noted, among so many rows
_THIN_SHARE = 0.1  # of the rows: of so many categories, even the commonest is that of a few people
_NUMBER_KINDS = {"integer", "floating", "mixed-integer-float", "decimal"}


@dataclass(frozen=True, eq=False)
class Column:
    name: Any
    dtype: Any
    categories: pd.Index | None = None  # None for a numeric column
    integer: bool = False
    decimal: bool = False  # the model gets `Decimal` objects, as a database gives them
    low: float = 0.0
    high: float = 0.0
    has_missing: bool = False
    missing_value: Any = np.nan  # the user's own, since models tell None from NaN
    marker: Value = None  # a value, such as -999, that the model reads as missing
    flag: bool = False  # it holds the numbers 0 and 1, and no others
    personal: bool = False  # its values may identify people, so they are never listed
    set_aside: str | None = None  # why no explanation may name the column
    calendar: Calendar | None = None  # set for dates that are coded as numbers of days
    codes: np.ndarray | None = None  # its only numbers, in order, if the model's are categories
    common: tuple[float, ...] = ()  # numbers that many rows share, such as a code for "unknown"

    @classmethod
    def infer(
        cls,
        values: pd.Series,
        categorical: bool = False,
        marker: Value = None,
        reason: str | None = None,
    ) -> "Column":
        """`reason` sets it aside, whatever it holds."""
        column = cls(plain(values.name), values.dtype)
        if marker is not None and column._can_hold(marker) and not values.isin([0, 1]).all():
            column = replace(column, marker=marker, missing_value=marker)
        missing = unmarked(values, column.marker).isna().to_numpy()
        present = values[~missing] if missing.any() else values
        column = replace(column, has_missing=bool(missing.any()))
        if missing.any() and values.dtype == object and column.marker is None:
            column = replace(column, missing_value=values.iloc[missing.argmax()])
        kind = types.infer_dtype(present)
        try:
            reason = reason or (None if categorical else reason_to_set_aside(present))
            if kind in _NUMBER_KINDS and not (categorical or reason):
                numbers = column.encode(present)
                low, high = (numbers.min(), numbers.max()) if len(numbers) else (0.0, 0.0)
                if kind != "integer" or max(-low, high) < EXACT_IN_FLOAT:
                    whole = bool((numbers == np.rint(numbers)).all())
                    column = replace(column, integer=whole, decimal=kind == "decimal")
                    column = replace(column, common=_commonest(numbers))
                    flag = whole and (low, high) == (0, 1)
                    return replace(column, low=float(low), high=float(high), flag=flag)
                reason = "identifiers"
            categories = _categories(present)
        except TypeError as error:
            raise InputError(f"Column {column.name!r} must hold single values: {error}.") from error
        if reason is None and len(categories) > MAX_CATEGORIES:
            raise InputError(
                f"Column {column.name!r} has {len(categories):,} categories; "
                f"the limit is {MAX_CATEGORIES:,}. Drop it, or group its values."
            )
        if kind in ("string", "mixed", "mixed-integer") and not (reason or categorical):
            _notice_stray_words(column.name, categories)
        thin = len(categories) > max(MANY, _THIN_SHARE * len(present))
        personal = bool(reason) or thin or (categorical and holds_people(present))
        return replace(column, categories=categories, set_aside=reason, personal=personal)

    def nameable(self, codes: np.ndarray) -> "tuple[Column, np.ndarray] | None":
        """This set-aside column in a form that a rule can name, and the codes under it.

        Only dates have one. A rule on an identifier, even a threshold, would name other people.
        """
        if self.set_aside != "dates":
            return None
        values = pd.Series(self.decode(codes), name=self.name)
        column = replace(self, set_aside=None, personal=False)
        if (calendar := Calendar.of(values.dropna())) is None:
            return (column, codes) if len(self.labels) <= MANY else None
        days = as_days(values)
        low, high = float(np.nanmin(days)), float(np.nanmax(days))
        column = replace(column, categories=None, calendar=calendar)
        return replace(column, integer=not (days % 1 > 0).any(), low=low, high=high), days

    def with_codes(self, values: pd.Series, learnt: list[Any]) -> "Column":
        """For numbers that the model takes as categories: only these and the learnt exist."""
        if not self.numeric:
            return self
        more = pd.to_numeric(pd.Series(learnt, dtype=object), "coerce").to_numpy(float)
        more = more[(more == self.valid(more)) & (more != self.marker)]
        codes = np.union1d(self.encode(values), more)
        codes = codes[~np.isnan(codes)]
        return replace(self, codes=codes) if 0 < len(codes) <= MAX_CATEGORIES else self

    @property
    def numeric(self) -> bool:
        return self.categories is None

    @property
    def fixed(self) -> bool:
        """Whether no change may touch it, since it is set aside."""
        return bool(self.set_aside)

    @cached_property
    def labels(self) -> list[Value]:
        """The categories as plain values."""
        return [] if self.categories is None else [plain(category) for category in self.categories]

    @property
    def span(self) -> float:
        """The range that distances are scaled by."""
        return (self.high - self.low) or 1.0

    @property
    def unit(self) -> float:
        """The step between the values of a fixed-point type, and otherwise 0."""
        return 0.0 if self._places is None else 10.0**-self._places

    def encode(self, values: pd.Series) -> np.ndarray:
        """Codes for the values, with NaN for a missing value."""
        values = self._understood(values)
        if self.categories is None:
            numbers = self._encode_numbers(values)
            if values.dtype != self.dtype and (bad := self._misfits(numbers)).any():
                reason = f"does not fit its type, {self.dtype}"
                raise self._refusal(values.iloc[bad.argmax()], reason)
            return numbers
        codes = self._positions(values).astype(float)
        missing = values.isna().to_numpy()
        if (unseen := (codes < 0) & ~missing).any():
            raise self._refusal(values.iloc[unseen.argmax()], "is not one of its categories")
        codes[missing] = np.nan
        return codes

    def decode(self, codes: np.ndarray) -> Any:
        """The values of the codes, as an array or Series of the column's own dtype."""
        if self.calendar:
            return self.calendar.decode(codes, self.missing_value)
        if self.numeric and self.marker is not None:
            codes = np.where(np.isnan(codes), self.missing_value, codes)
        if self.categories is not None:
            values = self._pool.take(np.where(np.isnan(codes), -1, codes).astype(np.intp))
        elif self.decimal:
            numbers = self.stored(codes).tolist()
            values = [self.missing_value if math.isnan(n) else as_decimal(n) for n in numbers]
        elif self.dtype == object:
            values = np.array(
                [self.missing_value if (v := self.value(c)) is None else v for c in codes], object
            )
        else:
            values = codes.astype(self.dtype) if isinstance(self.dtype, np.dtype) else codes
        # Frames are built far faster from arrays, but would guess a dtype for objects.
        exact = self.dtype != object and not isinstance(values, list) and self.dtype == values.dtype
        return values if exact else pd.Series(values, dtype=self.dtype, copy=False)

    def value(self, code: float) -> Value:
        """One code as a plain Python value."""
        if math.isnan(code):
            return None
        if self.categories is not None:
            return self.labels[int(code)]
        if self.calendar:
            return self.calendar.text(code)
        whole = self.integer and code == int(code) and abs(code) < EXACT_IN_FLOAT
        if not whole and self._number_type in (np.float32, np.float16):
            return float(str(self._number_type.type(code)))  # as typed: 4.1, not 4.099999904632568
        return int(code) if whole else float(code)

    def end(self, code: float) -> float:
        """A code as the end of an interval, which prints as a date if the column holds dates."""
        return self.calendar.end(code) if self.calendar and math.isfinite(code) else code

    def valid(self, numbers: np.ndarray) -> np.ndarray:
        """The nearest numbers that this numeric column can hold."""
        numbers = np.clip(numbers, self.low, self.high)
        if self.codes is not None:
            nearest = self.codes[((self.codes[1:] + self.codes[:-1]) / 2).searchsorted(numbers)]
            return np.where(np.isnan(numbers), np.nan, nearest)
        if self.calendar:
            tidy = np.rint(numbers) if self.integer else self.calendar.tidy(numbers)
            return np.clip(self.stored(tidy), self.low, self.high)
        return np.rint(numbers) if self.integer else self.stored(numbers)

    def stored(self, numbers: np.ndarray) -> np.ndarray:
        """The numbers as the model receives them: a float32 column rounds them."""
        if self.calendar:
            return self.calendar.held(numbers)
        if self._places is not None:
            return numbers.round(self._places)
        dtype = self._number_type
        narrow = dtype.kind == "f" and dtype.itemsize < 8
        return numbers.astype(dtype).astype(float) if narrow else numbers

    def unseen(self, values: pd.Series) -> np.ndarray:
        """Which values are new to the column: a gap, a category, a code or a fraction."""
        values = self._understood(values)
        if self.categories is None:
            numbers = self._encode_numbers(values)
            new = ~np.isin(numbers, (0, 1)) if self.flag else self.integer & (numbers % 1 > 0)
            new |= self._misfits(numbers)
            if self.codes is not None:
                new |= ~np.isin(numbers, self.codes)
            return np.where(np.isnan(numbers), not self.has_missing, new)
        return np.where(values.isna(), not self.has_missing, self._positions(values) < 0)

    def admit(self, values: pd.Series) -> "Column":
        """This column, widened to hold the values. Existing codes keep their meaning."""
        new = self._understood(values)[self.unseen(values)]
        if new.empty:
            return self
        column, gaps = self, new[new.isna()]
        if len(gaps):
            column = replace(column, has_missing=True)
            if self.marker is None and isinstance(self.dtype, np.dtype):
                column = column._with_room_for(gaps.iloc[0])
        if self.categories is None:
            numbers = self._encode_numbers(new.dropna())
            if self._misfits(numbers).any():
                column = replace(column, dtype=_float_like(self.dtype))
            if self.codes is not None:
                column = replace(column, codes=np.union1d(self.codes, numbers))
            whole = self.integer and not (numbers % 1).any()
            return replace(column, integer=whole, flag=self.flag and not len(numbers))
        added = new.dropna().astype(object).unique().tolist()
        for value in added:
            if not self._can_hold(value):
                known = ", ".join(repr(plain(category)) for category in self.categories[:12])
                listing = "" if self.personal else f" ({known})"
                raise self._refusal(value, f"is not one of its categories{listing}")
        return replace(column, categories=self.categories.append(pd.Index(added, dtype=object)))

    def _understood(self, values: pd.Series) -> pd.Series:
        """With the marker as a missing value, and ISO text as dates, which JSON has no type for."""
        if self.categories is not None and (self.dtype.kind, values.dtype.kind) == ("M", "O"):
            with suppress(TypeError, ValueError):  # the caller then names the value
                return pd.to_datetime(values, format="ISO8601").astype(self.dtype)
        return unmarked(values, self.marker)

    def _with_room_for(self, gap: Any) -> "Column":
        """NumPy's whole numbers and booleans hold no gap. Objects hold the user's own kind."""
        if self.dtype.kind in "iu":
            if any(abs(label) >= EXACT_IN_FLOAT for label in self.labels):  # type: ignore[arg-type]
                raise self._refusal(None, f"cannot be held by its type, {self.dtype}")
            return replace(self, dtype=np.dtype(float))
        if self.dtype.kind == "b":
            return replace(self, dtype=np.dtype(object))
        return replace(self, missing_value=gap) if self.dtype == object else self

    def _misfits(self, numbers: np.ndarray) -> np.ndarray:
        """The numbers that a type of whole numbers cannot hold."""
        if not types.is_integer_dtype(self.dtype):
            return np.zeros(len(numbers), bool)
        limits = np.iinfo(self._number_type)
        return (numbers % 1 > 0) | (numbers < limits.min) | (numbers > limits.max)

    def _can_hold(self, value: Any) -> bool:
        if isinstance(self.dtype, pd.CategoricalDtype) or not types.is_scalar(value):
            return False
        try:
            return bool(pd.Series([value], dtype=object).astype(self.dtype).iloc[0] == value)
        except (OverflowError, TypeError, ValueError):
            return False

    def _positions(self, values: pd.Series) -> np.ndarray:
        assert self.categories is not None
        if values.dtype is self.dtype and isinstance(self.dtype, pd.CategoricalDtype):
            return values.array.codes.astype(np.intp)
        try:
            codes, distinct = pd.factorize(values)
        except TypeError as error:
            raise InputError(f"Column {self.name!r} must hold single values: {error}.") from error
        return np.append(self.categories.get_indexer(distinct.astype(object)), -1)[codes]

    def _encode_numbers(self, values: pd.Series) -> np.ndarray:
        if self.calendar:
            days = as_days(values)
            if (bad := (self.stored(days) != days) & values.notna().to_numpy()).any():
                example = self.value(self.high)
                raise self._refusal(
                    values.iloc[bad.argmax()], f"is not a date or time like {example}"
                )
            return days
        native = isinstance(values.dtype, np.dtype) and values.dtype.kind in "iuf"
        if native and values.dtype == self.dtype:
            numbers = values.to_numpy().astype(float)
            if not np.isinf(numbers).any():  # nothing to refuse
                return numbers
        parsed = values
        if not types.is_numeric_dtype(values):
            parsed = pd.to_numeric(values.astype(object), errors="coerce")
        numbers = self.stored(parsed.to_numpy(dtype=float, na_value=np.nan))
        if (bad := ~np.isfinite(numbers) & values.notna().to_numpy()).any():
            raise self._refusal(values.iloc[bad.argmax()], "is not a finite number")
        return numbers

    @cached_property
    def _number_type(self) -> Any:
        """The NumPy type under a nullable, Arrow or sparse one."""
        return getattr(self.dtype, "numpy_dtype", getattr(self.dtype, "subtype", self.dtype))

    @cached_property
    def _places(self) -> int | None:
        return getattr(getattr(self.dtype, "pyarrow_dtype", None), "scale", None)

    @cached_property
    def _pool(self) -> Any:
        """Each category in the column's dtype, with the missing value last so that -1 takes it."""
        assert self.categories is not None
        values = [*self.categories, self.missing_value] if self.has_missing else self.categories
        return pd.Series(values, dtype=object).astype(self.dtype).array

    def _refusal(self, value: Any, reason: str) -> InputError:
        shown = "a missing value" if value is None else f"the value {plain(value)!r}"
        return InputError(f"In column {self.name!r}, {shown} {reason}.")


def _commonest(numbers: np.ndarray) -> tuple[float, ...]:
    values, counts = np.unique(numbers[:: 1 + len(numbers) // _SAMPLE], return_counts=True)
    most = np.argsort(-counts, kind="stable")[:_COMMON]
    return tuple(values[most[counts[most] > 1]].tolist())


def _float_like(dtype: Any) -> Any:
    """The type for any number, in the same family as this one for whole numbers."""
    if isinstance(dtype, pd.ArrowDtype):
        return types.pandas_dtype("float64[pyarrow]")
    return np.dtype(float) if isinstance(dtype, np.dtype | pd.SparseDtype) else pd.Float64Dtype()


def _categories(present: pd.Series) -> pd.Index:
    if isinstance(present.dtype, pd.CategoricalDtype):
        return present.cat.categories.astype(object)
    distinct = pd.Index(present.unique()).astype(object)
    if len(distinct) > MAX_CATEGORIES:
        return distinct
    return pd.Index(sorted(distinct, key=lambda v: (type(v).__name__, v)), dtype=object)


def _notice_stray_words(name: Any, categories: pd.Index) -> None:
    words = categories[pd.isna(pd.to_numeric(categories, errors="coerce"))]
    if len(categories) > 10 and 0 < len(words) <= 0.1 * len(categories):
        notify(
            f"Column {name!r} holds numbers but also {words[0]!r}, so it is treated as categories. "
            "Convert it to numbers, or name it in `categorical`."
        )
