"""The widest, shortest rule whose expected error is within a limit: a local search over moves."""

from typing import NamedTuple

import numpy as np

from whybox.rules.certify.moves import Landscape, Moves, moves_from

CONDITION_COST = 0.25  # a condition must be worth this much of the logarithm of coverage
_ERROR_COST = 2.0  # so that rows are worth covering only if most of them are right
_MOST_STEPS = 60


class View(NamedTuple):
    """A rule, its moves, and for each its error on one scale and its worth."""

    allowed: np.ndarray
    moves: Moves
    error: np.ndarray
    worth: np.ndarray


class Widest:
    """Perturbed rows may err up to `limit`, and real ones up to `real_limit`."""

    def __init__(
        self, land: Landscape, limit: float, real_limit: float, max_conditions: int
    ) -> None:
        self._land, self._limit, self._real_limit = land, limit, real_limit
        self._max_conditions = max_conditions
        self._views: dict[bytes, View] = {}

    def search(self, start: np.ndarray | None, thorough: bool) -> View:
        empty = np.ones(self._land.mass.shape, dtype=bool)
        starts = [empty] if start is None else [start, empty] if thorough else [start]
        best = max((self._settle(allowed) for allowed in starts), key=self._rank)
        if thorough:
            # One-column moves cannot swap a condition for another: drop each, and mend without it.
            for j in np.flatnonzero(~best.allowed.all(axis=1)):
                if not best.allowed[j].all():
                    without = best.allowed.copy()
                    without[j] = True
                    best = max(best, self._settle(without, barred=j), key=self._rank)
        return best

    def _rank(self, view: View) -> tuple[float, float]:
        # Each column's table estimates the same rule's error a little differently.
        return -max(view.error[0], 1.05 * self._limit), view.worth[0]

    def _settle(self, allowed: np.ndarray, barred: int = -1) -> View:
        """Narrow the rule until it is within the limit, then spend what slack is left."""
        view = self._view(allowed)
        for choose in (self._narrowing, self._improving):
            for _ in range(_MOST_STEPS):
                value = choose(view)
                value[
                    (view.moves.length > self._max_conditions) | (view.moves.column == barred)
                ] = 0
                move = value.argmax()
                if value[move] <= 0:
                    break
                allowed = view.allowed.copy()
                allowed[view.moves.column[move]] = view.moves.allowed[move]
                view = self._view(allowed)
        return view

    def _narrowing(self, view: View) -> np.ndarray:
        """Safety gained, up to the limit, for the worth given up."""
        risk = np.clip(view.error, 0.97 * self._limit, 1 - 1e-9)
        risk = np.log(risk / (1 - risk))
        gain = risk[0] - risk
        helps = (gain > 0.02) & (view.error[0] > self._limit) & self._changes(view)
        return helps * gain / (np.maximum(view.worth[0] - view.worth, 0) + 0.05)

    def _improving(self, view: View) -> np.ndarray:
        """Worth gained, for the slack used."""
        gain = view.worth - view.worth[0]
        fits = (view.error <= max(self._limit, view.error[0])) & (gain > 0.01) & self._changes(view)
        return fits * gain / (np.maximum(view.error - view.error[0], 0) + 0.3 * self._limit)

    def _changes(self, view: View) -> np.ndarray:
        return view.moves.coverage != view.moves.coverage[0]

    def _view(self, allowed: np.ndarray) -> View:
        key = allowed.tobytes()
        if key not in self._views:
            moves = moves_from(allowed, self._land)
            error = np.maximum(moves.error, moves.real_error * self._limit / self._real_limit)
            worth = (
                np.log(moves.coverage) - CONDITION_COST * moves.length - _ERROR_COST * moves.error
            )
            self._views[key] = View(allowed, moves, error, worth)
        return self._views[key]
