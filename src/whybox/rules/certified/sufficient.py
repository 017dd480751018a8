"""Which columns are enough at the row's own values, by the surrogate."""

import numpy as np

from whybox.core.compiled import kernel, loop
from whybox.rules.certified.moves import Landscape

_SWAPS = 3  # columns added past the most allowed, so that as many weaker ones are then dropped


class OwnValues:
    """Expected errors on reference rows with some columns pinned: a mask, `pinned[column]`."""

    def __init__(self, land: Landscape) -> None:
        self._scores = np.zeros(land.base.shape[1], np.float32)
        self._gains, self._factors = np.empty((2, *land.base.shape), np.float32)
        given = land.weights, land.own, land.base, np.empty(land.weights.shape[1])
        _fill_gains(self._scores, self._gains, self._factors, *given)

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
        """The error, and what it would be with each column switched."""
        odds, toggled = self._scores.copy(), np.empty(len(pinned))
        error = _fill_errors(toggled, odds, np.empty_like(odds), self._gains, self._factors, pinned)
        return error / len(odds), toggled / len(odds)


def log_odds(error: float) -> float:
    error = min(max(error, 1e-4), 0.99)
    return float(np.log(error / (1 - error)))


@loop
def _fill_gains(
    scores: np.ndarray, gains: np.ndarray, factors: np.ndarray, weights: np.ndarray,
    own: np.ndarray, base: np.ndarray, factor: np.ndarray,
) -> None:  # fmt: skip
    """Each base row's log-odds; what pinning a column adds to them; and that as a factor."""
    for j in range(len(base)):
        for b in range(len(factor)):
            factor[b] = np.exp(weights[j, own[j]] - weights[j, b])
        for i in range(len(scores)):
            b = base[j, i]
            scores[i] += weights[j, b]
            gains[j, i], factors[j, i] = weights[j, own[j]] - weights[j, b], factor[b]


@loop
def _fill_errors(
    toggled: np.ndarray, odds: np.ndarray, errors: np.ndarray, gains: np.ndarray,
    factors: np.ndarray, pinned: np.ndarray,
) -> float:  # fmt: skip
    """As sums over the rows. `odds` comes as their log-odds."""
    error, one, most = 0.0, np.float32(1), np.float32(40)
    for j in range(len(gains)):
        for i in range(len(odds) if pinned[j] else 0):
            odds[i] += gains[j, i]
    for i in range(len(odds)):
        odds[i] = np.exp(odds[i] if odds[i] < most else most)
        error += one / (one + odds[i])
    for j in range(len(gains)):
        for i in range(len(odds)):
            factor = one / factors[j, i] if pinned[j] else factors[j, i]
            errors[i] = one / (one + odds[i] * factor)
        toggled[j] = _sum_in_halves(errors)
    return error


@kernel
def _sum_in_halves(values: np.ndarray) -> float:
    """As fast as vectors allow, in an order that no processor changes. It spoils `values`."""
    count = np.uint64(len(values))
    while count > 1:
        half = (count + np.uint64(1)) // np.uint64(2)
        for i in range(count - half):
            values[i] += values[half + i]
        count = half
    return values[0]
