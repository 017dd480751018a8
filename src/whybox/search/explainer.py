"""What the explainers of a row share: taking rows, and explaining them in lockstep."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import replace
from typing import Any, Generic, TypeVar

import numpy as np
import pandas as pd

from whybox.core.errors import InputError
from whybox.core.seeds import resolve_seed
from whybox.data.frames import Value, as_frame, as_rows, plain
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox
from whybox.search.instance import Instance
from whybox.search.lockstep import Search, run, together
from whybox.search.reference import Reference

T = TypeVar("T")
Result = TypeVar("Result")

# Enough rows to hide the fixed cost of a model call, and few enough to bound the memory.
_ROWS_TOGETHER = 100
_CELLS_TOGETHER = 2000


class RowExplainer(ABC, Generic[Result]):
    def __init__(
        self, model: Any, X: Any, categorical: Iterable[Hashable] | None, random_state: Any
    ) -> None:
        schema = Schema.infer(X, categorical)
        if not schema.usable.any():
            raise InputError("Every column of X is set aside, so there is nothing to explain with.")
        self._seed = resolve_seed(random_state)
        self._black_box = BlackBox(model, schema)
        self._reference = Reference(schema, schema.encode(as_frame(X)))
        self._labels: list[Value] = []
        self._rows_together = _ROWS_TOGETHER

    def explain(self, row: Any) -> Result:
        """Explain a Series, a dict or a one-row DataFrame. Columns are matched by name."""
        frame = as_rows(row, self._reference.schema.names)
        if len(frame) != 1:
            raise InputError(f"explain takes one row; got {len(frame)}. Use explain_many.")
        return self.explain_many(frame)[0]

    def explain_many(
        self, rows: Any, progress: Callable[[int, int], Any] | None = None
    ) -> list[Result]:
        """What `explain` gives for each row, much faster. `progress` gets (done, total)."""
        frame = as_rows(rows, self._reference.schema.names)
        explanations = []
        for explanation in self._each(frame, self._explain):
            explanations.append(explanation)
            if progress:
                progress(len(explanations), len(frame))
        return explanations

    @abstractmethod
    def _explain(self, instance: Instance) -> Search[Result]: ...

    def _each(self, frame: pd.DataFrame, search: Callable[[Instance], Search[T]]) -> Iterator[T]:
        size = max(1, min(self._rows_together, _CELLS_TOGETHER // frame.shape[1]))
        for start in range(0, len(frame), size):
            part = frame.iloc[start : start + size]
            results: dict[int, T] = {}
            for novelty, positions in self._by_novelty(part).items():
                try:
                    results.update(
                        zip(
                            positions,
                            self._run(part.iloc[positions], bool(novelty), search),
                            strict=True,
                        )
                    )
                except InputError as error:
                    if not novelty or error.__cause__ is None:
                        raise
                    news = ", ".join(
                        f"{name!r} is {'missing' if v is None else repr(v)}" for name, v in novelty
                    )
                    raise InputError(f"The row is unlike X: {news}. {error}") from error
            yield from (results[position] for position in range(len(part)))

    def _by_novelty(self, frame: pd.DataFrame) -> dict[tuple[tuple[Any, Value], ...], list[int]]:
        """Rows with values new to the schema run apart, so that they change no other's result."""
        novelties: list[tuple[tuple[Any, Value], ...]] = [()] * len(frame)
        for column in self._reference.schema:
            if not column.set_aside:
                values = frame[column.name]
                for i in np.flatnonzero(column.unseen(values)):
                    novelties[i] += ((column.name, plain(values.iloc[i])),)
        groups: dict[tuple[tuple[Any, Value], ...], list[int]] = {}
        for position, novelty in enumerate(novelties):
            groups.setdefault(novelty, []).append(position)
        return groups

    def _run(
        self, frame: pd.DataFrame, novel: bool, search: Callable[[Instance], Search[T]]
    ) -> list[T]:
        schema = self._reference.schema
        if novel or not schema.usable.all():
            schema = schema.admit(frame)
        reference = replace(self._reference, schema=schema)
        black_box = self._black_box.under(schema)
        rows = np.ascontiguousarray(schema.encode(frame))
        searches = (search(Instance(row, self._labels, reference, self._seed)) for row in rows)
        return run(together(searches), lambda codes: self._classify(codes, black_box))

    def _classify(self, codes: np.ndarray, black_box: BlackBox | None = None) -> np.ndarray:
        indices, distinct = pd.factorize((black_box or self._black_box).classify(codes))
        labels = [plain(label) for label in distinct]
        self._labels += [label for label in labels if label not in self._labels]
        return np.array([self._labels.index(label) for label in labels], np.intp)[indices]
