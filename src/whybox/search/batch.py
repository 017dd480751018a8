"""The results for many rows: a list that also knows its failures, and gives tables."""

from collections.abc import Hashable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

import pandas as pd


class Tabular(Protocol):
    def _record(self) -> dict[str, Any]:
        """The result as one line of a table."""

    def _counterfactual_records(self) -> list[dict[str, Any]]:
        """One line for each change of each counterfactual."""


Result = TypeVar("Result", bound=Tabular)

_COUNTERFACTUAL_COLUMNS = {
    "counterfactual": "int64",
    "feature": object,
    "before": object,
    "after": object,
    "prediction": None,
    "score": float,
    "confirmed": bool,
    "distance": float,
}


class Failure(NamedTuple):
    position: int
    row: Hashable  # its label in the index
    error: str

    def __str__(self) -> str:
        where = "" if self.row == self.position else f" (at position {self.position})"
        return f"Row {self.row!r}{where}: {self.error}"


class Batch(list[Result]):
    """One result a row, in order. A row in `failures` has None."""

    def __init__(
        self,
        results: Iterable[Any] = (),
        rows: pd.Index | None = None,
        failures: Sequence[Failure] = (),
    ) -> None:
        """`results` alone will do, since `dataclasses.asdict` and the like rebuild a list so."""
        super().__init__(results)
        self.failures = list(failures)
        # Kept apart from the list, which its owner may sort or cut.
        self._rows = pd.RangeIndex(len(self)) if rows is None else rows
        self._results = tuple(self)

    def to_frame(self) -> pd.DataFrame:
        """One line a row, under the rows' own index. `error` says why a row failed."""
        records = [{} if result is None else result._record() for result in self._results]
        names = dict.fromkeys(["prediction", "score", *(name for r in records for name in r)])
        columns = {name: _column([record.get(name) for record in records]) for name in names}
        errors = {failure.position: failure.error for failure in self.failures}
        columns["score"] = columns["score"].astype(float)
        columns["error"] = pd.Series(list(map(errors.get, range(len(records)))), dtype="string")
        return pd.DataFrame(columns).set_axis(self._rows)

    def counterfactuals_frame(self) -> pd.DataFrame:
        """One line a changed value. `counterfactual` numbers those of a row from 1."""
        lines = list(self._counterfactual_lines())
        columns = {
            name: pd.Series([record[name] for _, record in lines], dtype=dtype)
            for name, dtype in _COUNTERFACTUAL_COLUMNS.items()
        }
        return pd.DataFrame(columns).set_axis(self._rows.take([at for at, _ in lines]))

    def _counterfactual_lines(self) -> Iterator[tuple[int, dict[str, Any]]]:
        for position, result in enumerate(self._results):
            if result is not None:
                yield from ((position, record) for record in result._counterfactual_records())


def _column(values: list[Any]) -> pd.Series:
    """A failed row's empty cell turns no whole number into a float, nor a flag into an object."""
    kinds = {type(value) for value in values}
    nullable = {bool: "boolean", int: "Int64"}
    for kind, dtype in nullable.items():
        if kinds == {kind, type(None)}:
            return pd.Series(values, dtype=dtype)
    return pd.Series(values, dtype=float if kinds <= {type(None)} else None)
