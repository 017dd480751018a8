"""A local surrogate of the model: the log-odds that it agrees, as one weight a column and bin.

It only steers the search. Nothing that is reported rests on it.
"""

import numpy as np

from whybox.core.compiled import kernel, loop
from whybox.rules.certified.bins import WIDTH
from whybox.rules.certified.settings import SearchSettings

_ONE, _LEAST_ODDS, _MOST_ODDS = np.float32(1), np.float32(1e-18), np.float32(1e18)


def refit(
    weights: np.ndarray,
    bins: np.ndarray,
    agrees: np.ndarray,
    importance: np.ndarray,
    numeric: np.ndarray,
    settings: SearchSettings,
) -> None:
    """Improve `weights` in place. `bins` has a row for each of their columns."""
    agrees, importance = agrees.astype(np.float32), importance.astype(np.float32)
    penalty = settings.ridge, settings.smoothing, settings.longest_step
    if not weights.any():  # a rough fit to a sample tells which rows are easy
        few = (part[..., ::4].copy() for part in (bins, agrees, importance))
        _backfit(weights, *few, numeric, settings.rough_sweeps, penalty)
    margins = np.zeros(len(agrees))
    _add_margins(margins, weights, bins)
    # One easy row stands in for several.
    easy = margins * (2 * agrees - 1) > settings.easy_margin
    kept = np.flatnonzero(~easy | (np.arange(len(easy)) % settings.thinning == 0))
    importance = np.where(easy, importance * np.float32(settings.thinning), importance)[kept]
    bins, agrees = bins.take(kept, axis=1), agrees[kept]
    _backfit(weights, bins, agrees, importance, numeric, settings.sweeps, penalty)


def _backfit(
    weights: np.ndarray,
    bins: np.ndarray,
    agrees: np.ndarray,
    importance: np.ndarray,
    numeric: np.ndarray,
    sweeps: int,
    penalty: tuple[float, float, float],
) -> None:
    """One Newton step a column, column after column."""
    odds, terms = np.ones(len(agrees), np.float32), np.empty(len(agrees), np.complex64)
    scratch = np.empty((4, WIDTH), np.complex64), np.empty(WIDTH, np.float32)
    system = np.zeros(WIDTH), np.zeros(WIDTH), np.zeros(WIDTH + 1)
    _sweep(
        weights, bins, agrees, importance, numeric, sweeps, penalty, odds, terms, *scratch, *system
    )


@loop
def _sweep(
    weights: np.ndarray, bins: np.ndarray, agrees: np.ndarray, importance: np.ndarray,
    numeric: np.ndarray, sweeps: int, penalty: tuple[float, float, float], odds: np.ndarray,
    terms: np.ndarray, tallies: np.ndarray, factor: np.ndarray, gradient: np.ndarray,
    curvature: np.ndarray, step: np.ndarray,
) -> None:  # fmt: skip
    for j in range(len(bins)):
        _scale(odds, bins[j], weights[j], factor)
    for _ in range(sweeps):
        for j in range(len(bins)):
            for i in range(len(odds)):
                doubt = _ONE / (_ONE + odds[i])
                slope, bend = agrees[i] - _ONE + doubt, doubt * (_ONE - doubt)
                terms[i] = complex(importance[i] * slope, importance[i] * bend)  # added as one
            _tally(tallies, terms, bins[j])
            for b in range(WIDTH):
                both = tallies[0, b] + tallies[1, b] + tallies[2, b] + tallies[3, b]
                gradient[b], curvature[b] = both.real, both.imag
            _penalized_step(step, weights[j], gradient, curvature, numeric[j], penalty)
            for b in range(WIDTH):
                weights[j, b] += step[b]
            _scale(odds, bins[j], step, factor)


@loop
def _add_margins(margins: np.ndarray, weights: np.ndarray, bins: np.ndarray) -> None:
    for j in range(len(bins)):
        for i in range(len(margins)):
            margins[i] += weights[j, bins[j, i]]


@kernel
def _scale(odds: np.ndarray, bins: np.ndarray, log_odds: np.ndarray, factor: np.ndarray) -> None:
    for b in range(WIDTH):
        factor[b] = np.exp(np.float32(log_odds[b]))
    for i in range(len(odds)):
        scaled = odds[i] * factor[bins[i]]
        scaled = scaled if scaled > _LEAST_ODDS else _LEAST_ODDS
        odds[i] = scaled if scaled < _MOST_ODDS else _MOST_ODDS


@kernel
def _tally(tallies: np.ndarray, terms: np.ndarray, bins: np.ndarray) -> None:
    # Four tallies in turn, or each addition to a crowded bin would wait for the last.
    for k in range(4):
        for b in range(WIDTH):
            tallies[k, b] = 0
    whole = len(terms) // 4
    for i in range(whole):
        for k in range(4):
            tallies[k, bins[4 * i + k]] += terms[4 * i + k]
    for i in range(4 * whole, len(terms)):
        tallies[0, bins[i]] += terms[i]


@kernel
def _penalized_step(
    step: np.ndarray, weights: np.ndarray, gradient: np.ndarray, curvature: np.ndarray,
    numeric: bool, penalty: tuple[float, float, float],
) -> None:  # fmt: skip
    """Solve the tridiagonal Newton system of one column."""
    ridge, link, longest_step = penalty
    ridge, link = (ridge / 30, link) if numeric else (ridge, 0.0)
    for b in range(WIDTH):
        gradient[b] -= ridge * weights[b]
        curvature[b] += ridge
    for b in range(2, WIDTH):  # the missing value's bin has no neighbors
        pull = link * (weights[b] - weights[b - 1])
        gradient[b] -= pull
        gradient[b - 1] += pull
        curvature[b] += link
        curvature[b - 1] += link
    for b in range(2, WIDTH):
        share = link / curvature[b - 1]
        curvature[b] -= share * link
        gradient[b] += share * gradient[b - 1]
    longest = longest_step
    for b in range(WIDTH - 1, -1, -1):
        step[b] = (gradient[b] + (link * step[b + 1] if b else 0.0)) / curvature[b]
        longest = abs(step[b]) if abs(step[b]) > longest else longest
    for b in range(WIDTH):
        step[b] *= longest_step / longest
