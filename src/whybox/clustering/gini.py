"""CART as the SpEx authors use it: a leaf's gain in Gini impurity is not weighted by its size."""

import numpy as np

from whybox.clustering.growth import Proposal, propose
from whybox.clustering.sweep import Node
from whybox.core.compiled import compiled


class Gini:
    def __init__(self, labels: np.ndarray) -> None:
        self.labels = labels

    def __call__(self, leaf: Node) -> Proposal | None:
        counts = np.bincount(self.labels[leaf.rows])

        def score(_: int, rows: np.ndarray, out: np.ndarray) -> None:
            _impurities(rows, self.labels, counts, out)

        return propose(leaf, score, 1 - int(counts @ counts) / len(leaf.rows) ** 2)


@compiled(error_model="numpy")
def _impurities(rows: np.ndarray, labels: np.ndarray, counts: np.ndarray, out: np.ndarray) -> None:
    moved = np.zeros_like(counts)
    left_squares, right_squares, n = 0, (counts**2).sum(), len(rows)
    for i in range(n - 1):
        c = labels[rows[i]]
        left_squares += 2 * moved[c] + 1
        right_squares -= 2 * (counts[c] - moved[c]) - 1
        moved[c] += 1
        out[i] = 1 - (left_squares / (i + 1) + right_squares / (n - i - 1)) / n
