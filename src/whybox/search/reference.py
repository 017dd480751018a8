"""The user's data as the source of realistic values."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from whybox.data.boxes import Box, holds
from whybox.data.conditions import Condition
from whybox.data.schema import Schema


@dataclass(frozen=True, eq=False)
class Reference:
    schema: Schema
    codes: np.ndarray
    _tallies: dict[int, Any] = field(default_factory=dict, repr=False)

    def __len__(self) -> int:
        return len(self.codes)

    def tally(self, j: int) -> tuple[np.ndarray, np.ndarray]:
        """A column's distinct codes in order, a missing value last, and how often each occurs."""
        if j not in self._tallies:
            values, counts = np.unique(self.codes[:, j], return_counts=True)
            self._tallies[j] = values, counts.astype(np.int32)
        return self._tallies[j]

    def draw(
        self, j: int, condition: Condition, own: float, count: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Values of column `j` that meet the condition, as often as in the data; else `own`."""
        values, counts = self.tally(j)
        mass = np.cumsum(counts * holds(condition, self.schema[j], values))
        if not mass[-1]:
            return np.full(count, own)
        return values[np.searchsorted(mass, rng.integers(mass[-1], size=count), side="right")]

    def perturb(
        self, box: Box, row: np.ndarray, count: int, rng: np.random.Generator, skip: float = 0.0
    ) -> np.ndarray:
        """A sample of the distribution that certificates are about (docs/certified.md).

        These are reference rows, with each feature that violates its condition redrawn. To
        explore round a rule, each redraw is left out with probability `skip`.
        """
        sample = self.codes[rng.integers(len(self), size=count)]
        for j, condition in box.items():
            violated = ~holds(condition, self.schema[j], sample[:, j])
            if skip:
                violated &= rng.random(count) >= skip
            sample[violated, j] = self.draw(j, condition, row[j], int(violated.sum()), rng)
        return sample


class Labelled(NamedTuple):
    rows: np.ndarray
    classes: np.ndarray

    def take(self, positions: np.ndarray) -> "Labelled":
        return Labelled(self.rows[positions], self.classes[positions])

    def join(self, other: "Labelled") -> "Labelled":
        return Labelled(
            np.concatenate([self.rows, other.rows]), np.concatenate([self.classes, other.classes])
        )
