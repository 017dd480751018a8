"""The widest, shortest rule whose expected error is within a limit."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from whybox.core.compiled import compiled
from whybox.rules.certified.combining import EXCESS_COST, best_combination, best_pair
from whybox.rules.certified.moves import Landscape, Moves, moves_from

_ERROR_COST = 2.0  # so that rows are worth covering only if most of them are right
_KNAPSACK_ROUNDS = 4
_STEPS = 20
_DISAPPOINTMENTS = 2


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
        without: frozenset[str],
    ) -> None:
        self._prices = prices
        self._land, self._risk_limit, self._real_scale = land, logit(limit), limit / real_limit
        self._max_conditions, self._without = max_conditions, without
        self._views: dict[bytes, View] = {}

    def run(self, start: np.ndarray) -> View:
        view = self._view(start)
        view = view if "knapsack" in self._without else self._knapsack_search(view)
        return view if "local_search" in self._without else self._local_search(view)

    def _knapsack_search(self, view: View) -> View:
        """Change many columns at once. Their effects only roughly add up, so look and repeat."""
        visited = [view]
        for _ in range(_KNAPSACK_ROUNDS):
            view = self._moved(view, best_combination, np.ones(len(view.risk), dtype=bool))[0]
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
                trial = self._moved(trial, best_pair, np.ones(len(trial.risk), dtype=bool))[0]
            if trial.score > view.score:
                view, untried = trial, np.ones(len(trial.risk), dtype=bool)
            else:
                untried &= view.moves.column != view.moves.column[made[view.risk[made].argmax()]]
                disappointments += 1
                if disappointments == _DISAPPOINTMENTS:
                    break
        return view

    def _moved(
        self, view: View, choose: Callable[..., np.ndarray], among: np.ndarray
    ) -> tuple[View, np.ndarray]:
        """The rule after the moves that `choose` makes, and those moves."""
        moves, room = view.moves, self._max_conditions - int(view.moves.length[0])
        at, *changes = _useful(moves, view.risk, view.worth, among)
        made = at[choose(*changes, self._risk_limit - view.risk[0], room)]
        made = made[made > 0]
        allowed = view.allowed.copy()
        allowed[moves.column[made]] = moves.allowed[made]
        return self._view(allowed), made

    def _view(self, allowed: np.ndarray) -> View:
        key = allowed.tobytes()
        if key not in self._views:
            moves = moves_from(allowed, self._land)
            risk, worth = _risk_and_worth(allowed, moves, self._prices, self._real_scale)
            score = worth[0] - EXCESS_COST * max(risk[0] - self._risk_limit - 0.03, 0)
            self._views[key] = View(allowed, moves, risk, worth, score)
        return self._views[key]


@compiled(error_model="numpy")
def _risk_and_worth(
    allowed: np.ndarray, moves: Moves, prices: np.ndarray, real_scale: float
) -> tuple[np.ndarray, np.ndarray]:
    paid = 0.0
    for j in range(len(allowed)):
        paid += 0.0 if allowed[j].all() else prices[j]
    risk, worth = np.empty(len(moves.column)), np.empty(len(moves.column))
    for m, j in enumerate(moves.column):
        error = min(max(moves.error[m], moves.real_error[m] * real_scale, 1e-5), 1 - 1e-5)
        price = paid + prices[j] * (moves.length[m] - moves.length[0])
        risk[m] = np.log(error / (1 - error))
        worth[m] = np.log(moves.coverage[m]) - price - _ERROR_COST * moves.error[m]
    return risk, worth


@compiled
def _useful(
    moves: Moves, risk: np.ndarray, worth: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The moves that gain something: positions, columns, and changes in risk, worth, length."""
    gains = (risk < risk[0] - 0.02) | (worth > worth[0])
    useful = among & gains & (moves.coverage != moves.coverage[0])
    useful[0] = True
    at = np.flatnonzero(useful)
    length = moves.length[at] - moves.length[0]
    return at, moves.column[at], risk[at] - risk[0], worth[at] - worth[0], length


def _score(view: View) -> float:
    return view.score
