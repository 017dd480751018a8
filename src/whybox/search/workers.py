"""Sharing the rows of a batch among joblib's workers."""

import math
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from typing import TypeVar

import joblib
import pandas as pd

T = TypeVar("T")

_FEWEST_ROWS = 4  # in a worker's part; fewer take less time than sending them


def in_parts(
    work: Callable[[pd.DataFrame], list[T]], frame: pd.DataFrame, most: int, n_jobs: int | None
) -> Iterator[T]:
    """The results of `work` on parts of at most `most` rows, in order and as they come."""
    workers = min(joblib.effective_n_jobs(n_jobs), len(frame) // _FEWEST_ROWS)
    if workers <= 1:
        parts = (frame.iloc[start : start + most] for start in range(0, len(frame), most))
        return chain.from_iterable(map(work, parts))
    # Equal parts, the same number for each worker, so that none is left to finish alone.
    count = workers * math.ceil(len(frame) / most / workers)
    ends = [len(frame) * part // count for part in range(count + 1)]
    tasks = (joblib.delayed(work)(frame.iloc[a:b]) for a, b in pairwise(ends) if a < b)
    return chain.from_iterable(joblib.Parallel(n_jobs, return_as="generator", batch_size=1)(tasks))
