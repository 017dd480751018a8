"""Measures of rules that the LORE and rules studies share. NaN means undefined."""

from collections.abc import Iterable
from itertools import combinations
from typing import Any

import numpy as np


def f1(predicted: np.ndarray, actual: np.ndarray) -> float:
    """Of two masks of the positive class. Undefined where neither has a positive."""
    positives = int(predicted.sum() + actual.sum())
    return 2 * int((predicted & actual).sum()) / positives if positives else np.nan


def share(mask: Any) -> float:
    return float(np.mean(mask)) if len(mask) else np.nan


def jaccard(first: Iterable[Any], second: Iterable[Any]) -> float:
    """Two empty rules are the same rule."""
    a, b = set(first), set(second)
    return len(a & b) / len(a | b) if a | b else 1.0


def stability(feature_sets: list[Iterable[Any]]) -> float:
    """The mean Jaccard index over distinct pairs of runs."""
    return share([jaccard(a, b) for a, b in combinations(feature_sets, 2)])
