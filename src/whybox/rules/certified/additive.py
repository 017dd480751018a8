"""A local surrogate of the model: the log-odds that it agrees, as one weight a column and bin.

It only steers the search. Nothing that is reported rests on it.
"""

import numpy as np

from whybox.core.compiled import compiled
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
    kept, importance = _thinned(
        weights, bins, agrees, importance, settings.easy_margin, settings.thinning
    )
    bins, agrees = bins.take(kept, axis=1), agrees[kept]
    _backfit(weights, bins, agrees, importance, numeric, settings.sweeps, penalty)


@compiled(error_model="numpy")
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
    odds, factor = np.ones(len(agrees), np.float32), np.empty(WIDTH, np.float32)
    for j in range(len(bins)):
        _scale(odds, bins[j], weights[j], factor)
    terms = np.empty(len(odds), np.complex64)  # slope and curvature, summed in one addition
    for _ in range(sweeps):
        for j in range(len(bins)):
            for i in range(len(odds)):
                doubt = _ONE / (_ONE + odds[i])
                slope, bend = agrees[i] - _ONE + doubt, doubt * (_ONE - doubt)
                terms[i] = complex(importance[i] * slope, importance[i] * bend)
            sums = _sum_by_bin(terms, bins[j])
            step = _penalized_step(
                weights[j], sums.real.copy(), sums.imag.copy(), numeric[j], penalty
            )
            weights[j] += step[:WIDTH]
            _scale(odds, bins[j], step, factor)


@compiled(error_model="numpy")
def _thinned(
    weights: np.ndarray,
    bins: np.ndarray,
    agrees: np.ndarray,
    importance: np.ndarray,
    easy_margin: float,
    thinning: int,
) -> tuple[np.ndarray, np.ndarray]:
    """The rows worth fitting to, and their importance. One easy row stands in for several."""
    margin = np.zeros(len(agrees))
    for j in range(len(bins)):
        for i in range(len(margin)):
            margin[i] += weights[j, bins[j, i]]
    kept, stands_for, count = np.empty(len(margin), np.intp), np.empty(len(margin), np.float32), 0
    for i in range(len(margin)):
        easy = margin[i] * (2 * agrees[i] - 1) > easy_margin
        kept[count], stands_for[count] = i, importance[i] * (thinning if easy else 1)
        count += (not easy) | (i % thinning == 0)
    return kept[:count], stands_for[:count]


@compiled
def _scale(odds: np.ndarray, bins: np.ndarray, log_odds: np.ndarray, factor: np.ndarray) -> None:
    for b in range(WIDTH):
        factor[b] = np.exp(np.float32(log_odds[b]))
    for i in range(len(odds)):
        odds[i] = min(max(odds[i] * factor[bins[i]], _LEAST_ODDS), _MOST_ODDS)


@compiled
def _sum_by_bin(terms: np.ndarray, bins: np.ndarray) -> np.ndarray:
    # Four tallies in turn, or each addition to a crowded bin would wait for the last.
    tallies, whole = np.zeros((4, WIDTH), terms.dtype), len(terms) // 4
    for i in range(whole):
        for k in range(4):
            tallies[k, bins[4 * i + k]] += terms[4 * i + k]
    for i in range(4 * whole, len(terms)):
        tallies[0, bins[i]] += terms[i]
    return (tallies[0] + tallies[1] + tallies[2] + tallies[3]).astype(np.complex128)


@compiled(error_model="numpy")
def _penalized_step(
    weights: np.ndarray,
    gradient: np.ndarray,
    curvature: np.ndarray,
    numeric: bool,
    penalty: tuple[float, float, float],
) -> np.ndarray:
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
    step, longest = np.zeros(WIDTH + 1), longest_step
    for b in range(WIDTH - 1, -1, -1):
        step[b] = (gradient[b] + (link * step[b + 1] if b else 0.0)) / curvature[b]
        longest = max(longest, abs(step[b]))
    for b in range(WIDTH):
        step[b] *= longest_step / longest
    return step
