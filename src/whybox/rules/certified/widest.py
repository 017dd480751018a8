"""The widest, shortest rule whose expected error is within a limit."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from whybox.core.compiled import compiled
from whybox.rules.certified.moves import Landscape, Moves, moves_from

_ERROR_COST = 2.0  # so that rows are worth covering only if most of them are right
_EXCESS_COST = 15.0  # worth lost for each unit of risk over the limit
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
    """A rule's worth is the logarithm of its coverage, less a `price` for each condition."""

    def __init__(self, land: Landscape, price: float, limit: float, max_conditions: int) -> None:
        self._land, self._price, self._risk_limit = land, price, logit(limit)
        self._max_conditions = max_conditions
        self._views: dict[bytes, View] = {}

    def run(self, start: np.ndarray) -> View:
        """Change one or two columns at a time, for as long as that proves better."""
        view = self._view(start)
        untried, disappointments = np.ones(len(view.risk), dtype=bool), 0
        for _ in range(_STEPS):
            trial, made = self._moved(view, untried)
            if trial is view:
                break
            if trial.score <= view.score:
                trial = self._moved(trial, np.ones(len(trial.risk), dtype=bool))[0]
            if trial.score > view.score:
                view, untried = trial, np.ones(len(trial.risk), dtype=bool)
            else:
                untried &= view.moves.column != view.moves.column[made[view.risk[made].argmax()]]
                disappointments += 1
                if disappointments == _DISAPPOINTMENTS:
                    break
        return view

    def _moved(self, view: View, among: np.ndarray) -> tuple[View, np.ndarray]:
        """The rule after the best moves of those `among`, and those moves."""
        moves, room = view.moves, self._max_conditions - int(view.moves.length[0])
        at, *changes = _useful(moves, view.risk, view.worth, among)
        made = at[_best_pair(*changes, self._risk_limit - view.risk[0], room)]
        made = made[made > 0]
        allowed = view.allowed.copy()
        allowed[moves.column[made]] = moves.allowed[made]
        return self._view(allowed), made

    def _view(self, allowed: np.ndarray) -> View:
        key = allowed.tobytes()
        if key not in self._views:
            moves = moves_from(allowed, self._land)
            risk, worth = _risk_and_worth(moves, self._price)
            score = worth[0] - _EXCESS_COST * max(risk[0] - self._risk_limit - 0.03, 0)
            self._views[key] = View(allowed, moves, risk, worth, score)
        return self._views[key]


@compiled(error_model="numpy")
def _risk_and_worth(moves: Moves, price: float) -> tuple[np.ndarray, np.ndarray]:
    error = np.clip(moves.error, 1e-5, 1 - 1e-5)
    worth = np.log(moves.coverage) - price * moves.length - _ERROR_COST * error
    return np.log(error / (1 - error)), worth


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


@compiled
def _best_pair(
    column: np.ndarray,
    risk: np.ndarray,
    worth: np.ndarray,
    length: np.ndarray,
    slack: float,
    room: int,
) -> np.ndarray:
    """The best one or two moves, if their changes add up. The first move changes nothing."""
    best, chosen = 0.01 - _EXCESS_COST * max(-slack, 0.0), np.zeros(2, np.intp)
    for a in range(len(risk)):
        for b in range(a + 1, len(risk)):
            if (a == 0 or column[a] != column[b]) and length[a] + length[b] <= room:
                score = worth[a] + worth[b] - _EXCESS_COST * max(risk[a] + risk[b] - slack, 0.0)
                if score > best:
                    best, chosen[0], chosen[1] = score, a, b
    return chosen
