"""What the results about a whole model share."""

import math
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import Field, PlainSerializer, PlainValidator

from whybox.core.declared import Pairs
from whybox.core.errors import InputError
from whybox.core.stored import Stored
from whybox.data.conditions import name_text, printable, value_text
from whybox.data.frames import Value
from whybox.display.described import Described
from whybox.display.html import as_page

_MARKS = 1000  # at least, in the range of a column's unlinked contributions
_SCORES = {
    "log-odds": "log-odds of {}",
    "probability": "probability of {}",
    "margin": "margin toward {}",
    "decision": "indicator of {}",
    "prediction": "prediction, signed toward {}",
}


def _numbers(given: Any) -> np.ndarray:
    array = np.asarray(given)
    if array.dtype.kind not in "if" or not np.isfinite(array).all():
        raise ValueError("it must hold numbers")
    return array


Numbers = Annotated[np.ndarray, PlainValidator(_numbers), PlainSerializer(np.ndarray.tolist)]


def rounded(numbers: np.ndarray, most: float) -> np.ndarray:
    """To the greatest power of ten that is no more than `most`."""
    return numbers.round(-math.floor(math.log10(most))) + 0.0 if most > 0 else numbers


@dataclass(frozen=True, eq=False, repr=False)
class Scored(Stored, Described):
    """A result about one score of the model.

    Attributes:
        scale: What the score is: `"log-odds"`, `"probability"`, `"prediction"`, `"margin"`, or
            `"decision"`, which is 1 or 0.
        toward: The decision toward which the score grows. It is `None` for a plain prediction.
        columns: The columns and groups that get a contribution.
        labels: The user's words for them.
        notes: What a reader must know, such as what is an estimate.
    """

    _TITLE: ClassVar[str]

    scale: Annotated[str, Field(pattern=f"^({'|'.join(_SCORES)})$")]
    toward: Value
    columns: tuple[Hashable, ...]
    labels: Pairs[str]
    notes: tuple[str, ...]

    def to_html(self) -> str:
        """Make a page that needs no other file, and return its HTML."""
        return as_page(self._sections(), self._TITLE)

    @property
    def _score(self) -> str:
        """How a sentence names the score."""
        if self.toward is None:
            return "prediction" if self.scale == "prediction" else "margin of the prediction"
        return _SCORES[self.scale].format(value_text(self.toward))

    def _said(self, column: Hashable) -> str:
        """How a sentence names it."""
        return printable(self.labels[column]) if column in self.labels else name_text(column)

    def _by_column(self, numbers: Any, name: str) -> pd.Series:
        return pd.Series(numbers, pd.Index(self.columns, name="column"), name=name)

    def __repr__(self) -> str:
        return f"<{type(self).__name__} of {len(self.columns):,} columns; print it>"


@dataclass(frozen=True, eq=False, repr=False)
class ByRow(Scored):
    """A result with contributions for each row.

    Attributes:
        base: The mean over `X`. With a row's contributions, it adds up to the row's value.
        shares: `contributions` as an array.
        share_errors: `errors` as an array, or `None` where the contributions are exact.
        unlinked: Whether each column of `shares` is rounded and sorted by itself, so that no row
            can be put together. A stored report's are. They give the importance and the plots.
    """

    _index: ClassVar[pd.Index | None] = None  # the rows' labels may name people, so are not stored

    base: float
    shares: Numbers
    share_errors: Numbers | None
    unlinked: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        errors = self.shares if self.share_errors is None else self.share_errors
        if self.shares.shape[1:] != (len(self.columns),) or errors.shape != self.shares.shape:
            raise ValueError("its contributions do not fit its columns")

    @property
    def contributions(self) -> pd.DataFrame:
        """By row and column. A result that was read from JSON numbers its rows from 0."""
        return pd.DataFrame(self.shares, self._rows, list(self.columns), copy=True)

    @property
    def errors(self) -> pd.DataFrame:
        """The standard error of each contribution, which is 0 where they are exact."""
        errors = np.zeros_like(self.shares) if self.share_errors is None else self.share_errors
        return pd.DataFrame(errors, self._rows, list(self.columns), copy=True)

    @property
    def exact(self) -> bool:
        """Whether the contributions are exact."""
        return self.share_errors is None

    @property
    def values(self) -> pd.Series:
        """Each row's `base` plus its contributions."""
        return pd.Series(self.base + self.shares.sum(axis=1), self._rows, name=self.scale)

    @property
    def importance(self) -> pd.Series:
        """Each column's mean absolute contribution, largest first."""
        sizes = self._by_column(np.abs(self.shares).mean(axis=0), "importance")
        return sizes.sort_values(ascending=False, kind="stable")

    def to_frame(self) -> pd.DataFrame:
        """Make a table of each column's `importance`, its `share` of all, and its signed `mean`."""
        sizes = self.importance
        mean = self._by_column(self.shares.mean(axis=0), "mean").reindex(sizes.index)
        return sizes.to_frame().assign(share=sizes / (sizes.sum() or 1), mean=mean)

    @property
    def _rows(self) -> pd.Index | None:
        if self.unlinked:
            raise InputError(
                "A stored report holds no row. For each row's contributions, store the result of "
                "overview or compare."
            )
        return self._index

    def _without_rows(self, shown: Any = ()) -> Self:
        """Unlinked, since a linear model's rows follow from their contributions.

        The rows at the positions `shown` are sorted among themselves.
        """
        shares = np.column_stack([rounded(own, np.ptp(own) / _MARKS) for own in self.shares.T])
        shown = np.isin(np.arange(len(shares)), shown)
        for rows in (shown, ~shown):
            shares[rows] = np.sort(shares[rows], axis=0)
        errors = None if self.share_errors is None else np.sort(self.share_errors, axis=0)
        return replace(self, shares=shares, share_errors=errors, unlinked=True)

    def _with(self, **unstored: Any) -> Self:
        vars(self).update(unstored)
        return self

    def __reduce__(self) -> tuple[Callable[..., Any], tuple[Any, ...], dict[str, Any]]:
        """Without the model and the rows."""
        return self.from_dict, (self.to_dict(),), {"_index": self._index}
