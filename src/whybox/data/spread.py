"""A standard deviation that survives very large and very small numbers."""

import numpy as np


def deviation(numbers: np.ndarray) -> float:
    """`np.nanstd`, to the last bit. Scaling by a power of two keeps the squares in range."""
    _, exponent = np.frexp(np.nanmax(np.abs(numbers)))
    return float(np.ldexp(np.nanstd(np.ldexp(numbers, -exponent)), exponent))
