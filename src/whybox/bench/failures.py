"""The one way to record that a measurement is missing.

A record's `failure` says why its method gave no answer, and `undefined` why an answer has no value
for some measure. Both are empty otherwise. The measures themselves are then NaN, never 0 or 1.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

import pandas as pd

from whybox.core.errors import InputError, describe

T = TypeVar("T")
_MOST_REASONS = 4
_WORDS = {
    "failure": "failed",
    "stability_failure": "failed in a repeat for stability",
    "undefined": "has undefined measures",
}


@dataclass(frozen=True)
class Failure:
    reason: str


def attempt(work: Callable[[], T]) -> T | Failure:
    """The result of the work, or why there is none."""
    try:
        return work()
    except Exception as error:
        return Failure(str(error) if isinstance(error, InputError) else describe(error))


def each_or_failure(
    explain: Callable[[pd.DataFrame], Iterable[T]], rows: pd.DataFrame
) -> Iterator[T | Failure]:
    """A result for each row. If the batch fails, the rows that are left are tried one by one."""
    done = 0
    try:
        for result in explain(rows):
            yield result
            done += 1
    except Exception:
        for position in range(done, len(rows)):
            yield attempt(partial(_only, explain, rows.iloc[[position]]))


def _only(explain: Callable[[pd.DataFrame], Iterable[T]], row: pd.DataFrame) -> T:
    (result,) = explain(row)
    return result


def failed(records: pd.DataFrame) -> pd.Series:
    return records["failure"] != "" if "failure" in records else pd.Series(False, records.index)


def status(records: pd.DataFrame) -> pd.Series:
    """Both columns as the one that a table shows."""
    shown = ("undefined: " + records["undefined"]).where(records["undefined"] != "", "ok")
    return shown.mask(failed(records), "not run: " + records["failure"])


def failure_notes(records: pd.DataFrame, unit: str = "rows", by: str = "method") -> list[str]:
    """Why measurements are missing, counted by method and reason."""
    notes = []
    for column, word in _WORDS.items():
        if column in records:
            counts = records[records[column].fillna("") != ""].groupby([by, column]).size()
            for method, reasons in counts.groupby(level=0):
                common = reasons.droplevel(0).sort_values(ascending=False, kind="stable")
                listed = "; ".join(f"{why} ({n})" for why, n in common[:_MOST_REASONS].items())
                listed += "; and more" * (len(common) > _MOST_REASONS)
                notes.append(f"{method} {word} on {common.sum()} {unit}: {listed}.")
    return notes
