"""Rows near a counterfactual. A decision that holds for them is no ripple (Hamman et al. 2023)."""

import numpy as np
from scipy.special import ndtri

from whybox.search.instance import Instance
from whybox.search.nearness import differs

SIZE = 32
_SHIFT = 0.35  # of a number's deviation
_MISS = 0.15  # the same, where only the changed numbers move
_REDRAWN = 0.2  # of the categories that stay as they are
_LEVELS = (np.arange(SIZE) + 0.5) / SIZE


class Nearby:
    """One Latin hypercube for all of a row's candidates, so that none is luckier than another."""

    def __init__(self, instance: Instance) -> None:
        schema, row, rng = instance.schema, instance.row, instance.generator("nearby")
        levels = rng.permuted(np.tile(_LEVELS[:, None], len(row)), axis=0)
        self._row, self._numeric = row, schema.numeric & instance.view.free
        self._whole = np.array([column.integer for column in schema])
        self._dates = [(j, column) for j, column in enumerate(schema) if column.calendar]
        self._low = np.where(self._numeric, np.fmin([c.low for c in schema], row), -np.inf)
        self._high = np.where(self._numeric, np.fmax([c.high for c in schema], row), np.inf)
        self._noise = ndtri(levels) * instance.reference.deviations * self._numeric
        # Rounding at random lets a column of a few whole numbers move too.
        dither = (rng.random(levels.shape) - 0.5) * (self._whole & self._numeric)
        redrawn = (levels < _REDRAWN) & ~schema.numeric & instance.view.free
        shifted = row + _SHIFT * self._noise + dither
        self._similar = np.where(redrawn, instance.reference.sample(SIZE, rng), shifted)

    def around(self, rows: np.ndarray, part: slice, misses_only: bool) -> np.ndarray:
        """For each row in turn, that part of its nearby rows."""
        moved = rows[:, None] + (_MISS if misses_only else _SHIFT) * self._noise[part]
        kept = self._row if misses_only else self._similar[part]
        near = np.where(differs(rows, self._row)[:, None], moved, kept).reshape(-1, rows.shape[1])
        near = np.where(self._whole, np.rint(near), near).clip(self._low, self._high)
        for j, column in self._dates:
            near[:, j] = column.stored(near[:, j])
        return near
