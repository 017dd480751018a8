"""Which columns are enough at the row's own values, by the surrogate."""

import numpy as np

from whybox.core.compiled import compiled
from whybox.rules.certified.moves import Landscape


class OwnValues:
    """Expected errors on reference rows with some columns pinned: a mask, `pinned[column]`."""

    def __init__(self, land: Landscape) -> None:
        at = np.arange(len(land.own))
        terms = land.weights[at[:, None], land.base]
        self._scores = terms.sum(axis=0)
        self._gains = (land.weights[at, land.own][:, None] - terms).astype(np.float32)

    def error(self, pinned: np.ndarray) -> float:
        return _errors(self._scores, self._gains, pinned)[0]

    def expect(self, pinned: np.ndarray, error: float) -> None:
        """Shift the surrogate until it expects the error that was seen."""
        for _ in range(3):
            self._scores += log_odds(self.error(pinned)) - log_odds(error)

    def enough(self, start: np.ndarray, given: np.ndarray, limit: float, most: int) -> np.ndarray:
        """Add to `start` until the error is within `limit`, then drop all but `given` if spare."""
        pinned = start | given
        error, toggled = _errors(self._scores, self._gains, pinned)
        while error > limit and pinned.sum() < most:
            best = int(np.where(pinned, np.inf, toggled).argmin())
            if pinned[best] or toggled[best] >= error:
                break
            pinned[best] = True
            error, toggled = _errors(self._scores, self._gains, pinned)
        while (optional := pinned & ~given).any():
            least = int(np.where(optional, toggled, np.inf).argmin())
            if toggled[least] > max(limit, error) and pinned.sum() <= most:
                break
            pinned[least] = False
            error, toggled = _errors(self._scores, self._gains, pinned)
        return pinned

    def ranked(self, among: np.ndarray) -> list[int]:
        """Each column is the one that lowers the error most, given those before it."""
        pinned, order = np.zeros_like(among), []
        for _ in range(among.sum()):
            toggled = _errors(self._scores, self._gains, pinned)[1]
            order.append(int(np.where(among & ~pinned, toggled, np.inf).argmin()))
            pinned[order[-1]] = True
        return order


def log_odds(error: float) -> float:
    error = min(max(error, 1e-4), 0.99)
    return float(np.log(error / (1 - error)))


@compiled(fastmath=True, error_model="numpy")
def _errors(scores: np.ndarray, gains: np.ndarray, pinned: np.ndarray) -> tuple[float, np.ndarray]:
    """The error, and what it would be with each column switched."""
    scores = scores.astype(np.float32)
    for column in np.flatnonzero(pinned):
        scores += gains[column]
    toggled = np.zeros(len(gains))
    for j in range(len(gains)):
        sign = np.float32(-1 if pinned[j] else 1)
        for i in range(len(scores)):
            toggled[j] += _doubt(scores[i] + sign * gains[j, i])
    error = 0.0
    for score in scores:
        error += _doubt(score)
    return error / len(scores), toggled / len(scores)


@compiled(inline="always")
def _doubt(score: np.float32) -> np.float32:
    return np.float32(1) / (np.float32(1) + np.exp(min(score, np.float32(60))))
