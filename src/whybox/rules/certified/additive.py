"""A local surrogate of the model: the log-odds that it agrees, as one weight a column and bin.

It only steers the search. Nothing that is reported rests on it.
"""

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.certified.bins import WIDTH

_RIDGE = 0.15  # pulls a category's weight to zero
_SMOOTHING = 1.0  # pulls a number's neighboring bins together
_LONGEST_STEP = 2.0


@compiled(fastmath=True, error_model="numpy")
def refit(
    weights: np.ndarray,
    bins: np.ndarray,
    agrees: np.ndarray,
    importance: np.ndarray,
    numeric: np.ndarray,
    sweeps: int,
) -> None:
    """Improve `weights` in place by backfitting: one Newton step a column, column after column."""
    odds = np.zeros(bins.shape[1])
    for j in range(len(bins)):
        for i in range(len(odds)):
            odds[i] += weights[j, bins[j, i]]
    odds = np.exp(odds)
    slope, bend = np.empty(len(odds)), np.empty(len(odds))
    for _ in range(sweeps):
        for j in range(len(bins)):
            for i in range(len(odds)):
                doubt = 1 / (1 + odds[i])
                slope[i] = importance[i] * (agrees[i] - 1 + doubt)
                bend[i] = importance[i] * doubt * (1 - doubt)
            gradient, curvature = np.zeros(WIDTH), np.zeros(WIDTH)
            for i in range(len(odds)):
                gradient[bins[j, i]] += slope[i]
                curvature[bins[j, i]] += bend[i]
            step = _penalized_step(weights[j], gradient, curvature, numeric[j])
            factor = np.empty(WIDTH)
            for b in range(WIDTH):
                weights[j, b] += step[b]
                factor[b] = np.exp(step[b])
            for i in range(len(odds)):
                odds[i] *= factor[bins[j, i]]


@compiled(fastmath=True, error_model="numpy")
def _penalized_step(
    weights: np.ndarray, gradient: np.ndarray, curvature: np.ndarray, numeric: bool
) -> np.ndarray:
    """Solve the tridiagonal Newton system of one column."""
    ridge, link = (_RIDGE / 30, _SMOOTHING) if numeric else (_RIDGE, 0.0)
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
    step, longest = np.zeros(WIDTH + 1), _LONGEST_STEP
    for b in range(WIDTH - 1, -1, -1):
        step[b] = (gradient[b] + (link * step[b + 1] if b else 0.0)) / curvature[b]
        longest = max(longest, abs(step[b]))
    for b in range(WIDTH):
        step[b] *= _LONGEST_STEP / longest
    return step
