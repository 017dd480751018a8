"""Totals to predictions, with the C `exp` that the boosters use: NumPy's rounds differently."""

import numpy as np

from whybox.core.compiled import compiled


@compiled
def exp(numbers: np.ndarray) -> np.ndarray:
    powers = np.empty_like(numbers)
    for i in range(numbers.shape[0]):
        for k in range(numbers.shape[1]):
            powers[i, k] = np.exp(numbers[i, k])
    return powers


def softmax(totals: np.ndarray) -> np.ndarray:
    powers = exp(totals - totals.max(axis=1, keepdims=True))
    in_order = powers.cumsum(axis=1, dtype=float)[:, -1:]
    return powers / in_order.astype(totals.dtype)


def flat(output: np.ndarray) -> np.ndarray:
    return output[:, 0] if output.shape[1] == 1 else output
