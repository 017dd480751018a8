"""The one way to record a failure."""

from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

import pandas as pd

from whybox.core.errors import describe

T = TypeVar("T")


def each_or_failure(
    explain: Callable[[pd.DataFrame], Iterable[T]], rows: pd.DataFrame
) -> Iterator[T | str]:
    """A result for each row, or the reason why the method failed on it. The rest go on."""
    done = 0
    try:
        for result in explain(rows):
            yield result
            done += 1
    except Exception:
        for position in range(done, len(rows)):
            try:
                (alone,) = explain(rows.iloc[[position]])
                yield alone
            except Exception as error:
                yield describe(error)
