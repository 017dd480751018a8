"""The widest, shortest rule whose expected error is within a limit."""

from typing import NamedTuple

import numpy as np
from scipy.special import logit

from whybox.core.compiled import inlined, loop
from whybox.rules.certified.moves import Landscape, Moves, moves_from
from whybox.rules.certified.settings import SearchSettings


class Candidate(NamedTuple):
    """A rule and its moves, each with the log-odds of an error and its worth."""

    allowed: np.ndarray
    moves: Moves
    log_odds: np.ndarray
    worth: np.ndarray
    score: float


class Widest:
    """A rule's worth is the logarithm of its coverage, less a cost for each condition."""

    def __init__(self, land: Landscape, limit: float, settings: SearchSettings) -> None:
        self._land, self._settings, self._log_odds_limit = land, settings, logit(limit)
        self._candidates: dict[bytes, Candidate] = {}

    def run(self, start: np.ndarray) -> Candidate:
        """Change one or two columns at a time, for as long as that proves better."""
        rule = self._candidate(start)
        untried, disappointments = np.ones(len(rule.log_odds), dtype=bool), 0
        for _ in range(self._settings.steps):
            trial, made = self._moved(rule, untried)
            if trial is rule:
                break
            if trial.score <= rule.score:
                trial = self._moved(trial, np.ones(len(trial.log_odds), dtype=bool))[0]
            if trial.score > rule.score:
                rule, untried = trial, np.ones(len(trial.log_odds), dtype=bool)
            else:
                untried &= (
                    rule.moves.column != rule.moves.column[made[rule.log_odds[made].argmax()]]
                )
                disappointments += 1
                if disappointments == self._settings.patience:
                    break
        return rule

    def _moved(self, rule: Candidate, among: np.ndarray) -> tuple[Candidate, np.ndarray]:
        """The rule after the best moves of those `among`, and those moves."""
        moves, room = rule.moves, self._settings.max_conditions - int(rule.moves.length[0])
        at, *changes = _useful(moves, rule.log_odds, rule.worth, among)
        slack = self._log_odds_limit - rule.log_odds[0]
        made = at[list(_best_pair(*changes, slack, room, self._settings.excess_cost))]
        made = made[made > 0]
        allowed = rule.allowed.copy()
        allowed[moves.column[made]] = moves.allowed[made]
        return self._candidate(allowed), made

    def _candidate(self, allowed: np.ndarray) -> Candidate:
        key = allowed.tobytes()
        if key not in self._candidates:
            moves = moves_from(allowed, self._land)
            costs = self._settings.condition_cost, self._settings.error_cost
            log_odds, worth = np.empty((2, len(moves.error)))
            _fill_worth(log_odds, worth, moves.error, moves.coverage, moves.length, *costs)
            score = worth[0] - self._settings.excess_cost * max(
                log_odds[0] - self._log_odds_limit - 0.03, 0
            )
            self._candidates[key] = Candidate(allowed, moves, log_odds, worth, score)
        return self._candidates[key]


@loop
def _fill_worth(
    log_odds: np.ndarray, worth: np.ndarray, errors: np.ndarray, coverage: np.ndarray,
    length: np.ndarray, price: float, error_cost: float,
) -> None:  # fmt: skip
    """With C's logarithm, since NumPy's rounds by the processor."""
    for k in range(len(errors)):
        error = 1e-5 if errors[k] < 1e-5 else 1 - 1e-5 if errors[k] > 1 - 1e-5 else errors[k]
        worth[k] = np.log(coverage[k]) - price * length[k] - error_cost * error
        log_odds[k] = np.log(error / (1 - error))


def _useful(
    moves: Moves, log_odds: np.ndarray, worth: np.ndarray, among: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """The moves that gain something: positions, columns, and changes in log_odds, worth, length."""
    gains = (log_odds < log_odds[0] - 0.02) | (worth > worth[0])
    useful = among & gains & (moves.coverage != moves.coverage[0])
    useful[0] = True
    at = np.flatnonzero(useful)
    length = moves.length[at] - moves.length[0]
    return at, moves.column[at], log_odds[at] - log_odds[0], worth[at] - worth[0], length


@loop
def _best_pair(
    column: np.ndarray,
    log_odds: np.ndarray,
    worth: np.ndarray,
    length: np.ndarray,
    slack: float,
    room: int,
    excess_cost: float,
) -> tuple[int, int]:
    """The best one or two moves, if their changes add up. The first move changes nothing."""
    best, first, second = 0.01 - excess_cost * _excess(0.0, slack), 0, 0
    most, safest = worth[0], log_odds[0]
    for a in range(len(worth)):
        most = worth[a] if worth[a] > most else most
        safest = log_odds[a] if log_odds[a] < safest else safest
    for a in range(len(log_odds)):
        if worth[a] + most - excess_cost * _excess(log_odds[a] + safest, slack) <= best:
            continue
        for b in range(a + 1, len(log_odds)):
            if (a == 0 or column[a] != column[b]) and length[a] + length[b] <= room:
                score = (
                    worth[a] + worth[b] - excess_cost * _excess(log_odds[a] + log_odds[b], slack)
                )
                if score > best:
                    best, first, second = score, a, b
    return first, second


@inlined
def _excess(log_odds: float, slack: float) -> float:
    return log_odds - slack if log_odds > slack else 0.0
