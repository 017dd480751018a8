"""Searches that share their model calls.

A search is a generator: it yields rows of codes, is sent their classes, and returns its result.
Many advance together, so the model gets a few large batches while each search reads as if it
were alone.
"""

from collections.abc import Callable, Generator, Iterable
from typing import Any, TypeVar

import numpy as np

T = TypeVar("T")
Search = Generator[np.ndarray, np.ndarray, T]


def together(searches: Iterable[Search[T]]) -> Search[list[T]]:
    """One search that advances all of them, and returns their results in order."""
    running = dict(enumerate(searches))
    results: list[Any] = [None] * len(running)
    answers: dict[int, Any] = dict.fromkeys(running)
    while True:
        asked = {}
        for position, answer in answers.items():
            try:
                asked[position] = running[position].send(answer)
            except StopIteration as finished:
                results[position] = finished.value
        if not asked:
            return results
        classes = yield np.concatenate(list(asked.values()))
        ends = np.cumsum([len(rows) for rows in asked.values()]).tolist()
        answers = {
            p: classes[end - len(asked[p]) : end] for p, end in zip(asked, ends, strict=True)
        }


def run(search: Search[T], classify: Callable[[np.ndarray], np.ndarray]) -> T:
    try:
        rows = next(search)
        while True:
            rows = search.send(classify(rows))
    except StopIteration as finished:
        return finished.value
