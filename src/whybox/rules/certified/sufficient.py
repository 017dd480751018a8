"""Which columns are enough at the row's own values, by the surrogate."""

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.certified.moves import Landscape

_SWAPS = 3  # columns added past the most allowed, so that as many weaker ones are then dropped


class OwnValues:
    """Expected errors on reference rows with some columns pinned: a mask, `pinned[column]`."""

    def __init__(self, land: Landscape) -> None:
        self._scores, self._gains, self._factors = _gains(land.weights, land.own, land.base)

    def error(self, pinned: np.ndarray) -> float:
        return self._errors(pinned)[0]

    def expect(self, pinned: np.ndarray, error: float) -> None:
        """Shift the surrogate until it expects the error that was seen."""
        for _ in range(3):
            self._scores += log_odds(self.error(pinned)) - log_odds(error)

    def enough(self, start: np.ndarray, given: np.ndarray, limit: float, most: int) -> np.ndarray:
        """Add to `start` until the error is within `limit`, then drop all but `given` if spare."""
        pinned = start | given
        error, toggled = self._errors(pinned)
        while error > limit and pinned.sum() < most + _SWAPS:
            best = int(np.where(pinned, np.inf, toggled).argmin())
            if pinned[best] or toggled[best] >= error:
                break
            pinned[best] = True
            error, toggled = self._errors(pinned)
        while (optional := pinned & ~given).any():
            least = int(np.where(optional, toggled, np.inf).argmin())
            if toggled[least] > max(limit, error) and pinned.sum() <= most:
                break
            pinned[least] = False
            error, toggled = self._errors(pinned)
        return pinned

    def ranked(self, among: np.ndarray) -> list[int]:
        """Each column is the one that lowers the error most, given those before it."""
        pinned, order = np.zeros_like(among), []
        for _ in range(among.sum()):
            toggled = self._errors(pinned)[1]
            order.append(int(np.where(among & ~pinned, toggled, np.inf).argmin()))
            pinned[order[-1]] = True
        return order

    def _errors(self, pinned: np.ndarray) -> tuple[float, np.ndarray]:
        return _errors(self._scores, self._gains, self._factors, pinned)


def log_odds(error: float) -> float:
    error = min(max(error, 1e-4), 0.99)
    return float(np.log(error / (1 - error)))


@compiled
def _gains(
    weights: np.ndarray, own: np.ndarray, base: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each base row's log-odds; what pinning a column adds to them; and that as a factor."""
    scores = np.zeros(base.shape[1], np.float32)
    gains, factors = np.empty(base.shape, np.float32), np.empty(base.shape, np.float32)
    for j in range(len(base)):
        gain = weights[j, own[j]] - weights[j]
        factor = np.exp(gain)
        for i, b in enumerate(base[j]):
            scores[i] += weights[j, b]
            gains[j, i], factors[j, i] = gain[b], factor[b]
    return scores, gains, factors


@compiled(error_model="numpy")
def _errors(
    scores: np.ndarray, gains: np.ndarray, factors: np.ndarray, pinned: np.ndarray
) -> tuple[float, np.ndarray]:
    """The error, and what it would be with each column switched."""
    odds, one = scores.copy(), np.float32(1)
    for column in np.flatnonzero(pinned):
        odds += gains[column]
    error, toggled = 0.0, np.zeros(len(gains))
    for i in range(len(odds)):
        odds[i] = np.exp(min(odds[i], np.float32(40)))
        error += one / (one + odds[i])
    errors = np.empty_like(odds)
    for j in range(len(gains)):
        for i in range(len(odds)):
            factor = one / factors[j, i] if pinned[j] else factors[j, i]
            errors[i] = one / (one + odds[i] * factor)
        toggled[j] = _sum_in_halves(errors)
    return error / len(odds), toggled / len(odds)


@compiled
def _sum_in_halves(values: np.ndarray) -> float:
    """As fast as vectors allow, in an order that no processor changes. It spoils `values`."""
    while len(values) > 1:
        half = (len(values) + 1) // 2
        lower, upper = values[:half], values[half:]
        for i in range(len(upper)):
            lower[i] += upper[i]
        values = lower
    return values[0]
