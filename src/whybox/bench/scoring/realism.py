"""Whether a changed row could be real. It shares no code with any method."""

from functools import cache
from itertools import product

import numpy as np

_FEWEST_BREAKING = 0.01  # of the rows, once each column is shuffled apart from the others
_ROUNDING = 1e-9


def within_data(
    training: np.ndarray, numeric: np.ndarray, row: np.ndarray, changed: np.ndarray
) -> np.ndarray:
    """For each changed row: its numbers lie in the training range, or no further out than the
    row's own, and its other changed values occur in training.
    """
    within = np.ones(len(changed), bool)
    same = (changed == row) | (np.isnan(changed) & np.isnan(row))
    for j in np.flatnonzero(~same.all(axis=0)):
        values, seen = changed[:, j], training[:, j]
        if numeric[j]:
            low, high = np.fmin.reduce(seen, initial=row[j]), np.fmax.reduce(seen, initial=row[j])
            slack = _ROUNDING * (high - low)
            known = (low - slack <= values) & (values <= high + slack)
        else:
            known = np.isin(values, seen)
        within &= same[:, j] | known | (np.isnan(values) & np.isnan(seen).any())
    return within


class Relations:
    """Bounds on the difference of two numbers, and pairs of categories that never occur.

    One counts if no real row breaks it, and 1% would if the columns were independent.
    """

    def __init__(self, rows: np.ndarray, numeric: np.ndarray) -> None:
        self._rows, self._numeric = np.asfortranarray(rows), numeric
        self._most = cache(self._most_by_which)

    def broken_by(self, changed: np.ndarray, columns: np.ndarray) -> bool:
        """`columns` are those that differ from a real row, so every broken relation has one."""
        for a, b in product(columns.tolist(), range(len(changed))):
            if a == b or self._numeric[a] != self._numeric[b]:
                continue
            if self._numeric[a]:
                apart = changed[a] - changed[b]
                if apart > self._most(a, b) or -apart > self._most(b, a):
                    return True
            else:
                first, second = (self._rows[:, j] == changed[j] for j in (a, b))
                if first.mean() * second.mean() >= _FEWEST_BREAKING and not (first & second).any():
                    return True
        return False

    def _most_by_which(self, a: int, b: int) -> float:
        """The most that column a exceeds column b by, or infinity if that is no relation."""
        first, second = self._rows[:, a], self._rows[:, b]
        most = np.fmax.reduce(first - second)
        if np.isnan(most):
            return np.inf
        most += _ROUNDING * np.nanmax(np.abs([first, second]))
        breaking = np.searchsorted(np.sort(second), first[~np.isnan(first)] - most).sum()
        return float(most) if breaking >= _FEWEST_BREAKING * len(first) ** 2 else np.inf
