"""The widest, shortest rule whose expected error is within a limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from whybox.rules.certified.combining import EXCESS_COST, best_combination, best_pair
from whybox.rules.certified.moves import Landscape, Moves, moves_from

_ERROR_COST = 2.0  # so that rows are worth covering only if most of them are right
_KNAPSACK_ROUNDS = 4
_STEPS = 20
_DISAPPOINTMENTS = 2
_RIVALS = 2


class View(NamedTuple):
    """A rule and its moves, each with the log-odds of an error and its worth."""

    allowed: np.ndarray
    moves: Moves
    risk: np.ndarray
    worth: np.ndarray
    score: float


class Widest:
    """A rule's worth is the logarithm of its coverage, less the `prices` of its columns.

    Perturbed rows may err up to `limit`, and real ones up to `real_limit`.
    """

    def __init__(
        self,
        land: Landscape,
        prices: np.ndarray,
        limit: float,
        real_limit: float,
        max_conditions: int,
    ) -> None:
        self._prices = prices
        self._land, self._risk_limit, self._real_scale = land, logit(limit), limit / real_limit
        self._max_conditions = max_conditions
        self._views: dict[bytes, View] = {}

    def run(self, start: np.ndarray, thorough: bool) -> View:
        best = self._local_search(self._knapsack_search(self._view(start)))
        if thorough:
            # A rule built on other columns can be far away. Bar the most telling ones in turn.
            moves = best.moves
            drops = np.flatnonzero(moves.length < moves.length[0])
            drops = drops[np.argsort(-best.risk[drops], kind="stable")]
            rivals = []
            for j in list(dict.fromkeys(moves.column[drops].tolist()))[:_RIVALS]:
                without = best.allowed.copy()
                without[j] = True
                rivals.append(self._knapsack_search(self._view(without), barred=j))
            if rivals:
                best = max(best, self._local_search(max(rivals, key=_score)), key=_score)
        return best

    def _knapsack_search(self, view: View, barred: int = -1) -> View:
        """Change many columns at once. Their effects only roughly add up, so look and repeat."""
        visited = [view]
        for _ in range(_KNAPSACK_ROUNDS):
            view = self._moved(view, best_combination, view.moves.column != barred)[0]
            if any(view is earlier for earlier in visited):
                break
            visited.append(view)
        return max(visited, key=_score)

    def _local_search(self, view: View) -> View:
        """Change one or two columns at a time, for as long as that proves better."""
        untried, disappointments = np.ones(len(view.risk), dtype=bool), 0
        for _ in range(_STEPS):
            trial, made = self._moved(view, best_pair, untried)
            if trial is view:
                break
            if trial.score <= view.score:
                trial = self._moved(trial, best_pair, True)[0]
            if trial.score > view.score:
                view, untried = trial, np.ones(len(trial.risk), dtype=bool)
            else:
                untried &= view.moves.column != view.moves.column[made[view.risk[made].argmax()]]
                disappointments += 1
                if disappointments == _DISAPPOINTMENTS:
                    break
        return view

    def _moved(
        self, view: View, choose: Callable[..., np.ndarray], among: np.ndarray | bool
    ) -> tuple[View, np.ndarray]:
        """The rule after the moves that `choose` makes, and those moves."""
        moves, risk, worth = view.moves, view.risk - view.risk[0], view.worth - view.worth[0]
        useful = among & ((risk < -0.02) | (worth > 0)) & (moves.coverage != moves.coverage[0])
        useful[0] = True
        at = np.flatnonzero(useful)
        length, room = (
            moves.length[at] - moves.length[0],
            self._max_conditions - int(moves.length[0]),
        )
        made = at[
            choose(
                moves.column[at], risk[at], worth[at], length, self._risk_limit - view.risk[0], room
            )
        ]
        made = made[made > 0]
        allowed = view.allowed.copy()
        allowed[moves.column[made]] = moves.allowed[made]
        return self._view(allowed), made

    def _view(self, allowed: np.ndarray) -> View:
        key = allowed.tobytes()
        if key not in self._views:
            moves = moves_from(allowed, self._land)
            error = np.maximum(moves.error, moves.real_error * self._real_scale)
            risk = logit(np.minimum(np.maximum(error, 1e-5), 1 - 1e-5))
            price = self._prices @ ~allowed.all(axis=1) + self._prices[moves.column] * (
                moves.length - moves.length[0]
            )
            worth = np.log(moves.coverage) - price - _ERROR_COST * moves.error
            score = worth[0] - EXCESS_COST * max(risk[0] - self._risk_limit - 0.03, 0)
            self._views[key] = View(allowed, moves, risk, worth, score)
        return self._views[key]


def _score(view: View) -> float:
    return view.score
