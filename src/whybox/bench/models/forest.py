"""scikit-learn's forests, walked in compiled code. Sums run in its order, so outputs are equal."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from whybox.core.compiled import compiled

_LEAF = 2**31  # marks a child that is a leaf
_ROWS_A_BLOCK = 4096


class _FastForest:
    def fit(self: Any, X: np.ndarray, y: np.ndarray) -> Any:
        super().fit(X, y)  # type: ignore[misc]
        trees = [estimator.tree_ for estimator in self.estimators_]
        self._roots = np.cumsum([0] + [tree.node_count for tree in trees[:-1]]).astype(np.uint32)
        self._nodes = np.concatenate(
            [_pack(t, root) for t, root in zip(trees, self._roots, strict=True)]
        )
        self._values = np.concatenate([tree.value[:, 0] for tree in trees])
        return self

    def _mean(self: Any, X: np.ndarray, stop_when_decided: bool = False) -> np.ndarray:
        rows = np.ascontiguousarray(X, np.float32)
        totals = np.zeros((len(rows), self._values.shape[1]))
        for i in range(0, len(rows), _ROWS_A_BLOCK):
            part = slice(i, i + _ROWS_A_BLOCK)
            _add_leaves(
                rows[part], self._roots, self._nodes, self._values, stop_when_decided, totals[part]
            )
        return totals / len(self._roots)


class FastForestClassifier(_FastForest, RandomForestClassifier):
    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        return self._mean(X)

    def predict(self, X: np.ndarray) -> np.ndarray:
        return self.classes_[self._mean(X, stop_when_decided=True).argmax(axis=1)]


class FastForestRegressor(_FastForest, RandomForestRegressor):
    def predict(self, X: np.ndarray) -> np.ndarray:
        return self._mean(X)[:, 0]


def _pack(tree: Any, root: int) -> np.ndarray:
    """A row a node: left child, right child, feature, and the threshold's bits."""
    leaf = tree.children_left < 0
    children = np.column_stack([tree.children_left, tree.children_right])
    children[leaf] = np.flatnonzero(leaf)[:, None]  # a tree of one node leads to itself
    # Rows are float32, so rounding a threshold down changes no comparison.
    rounded = tree.threshold.astype(np.float32)
    rounded = np.where(rounded > tree.threshold, np.nextafter(rounded, -np.inf), rounded)
    parts = [
        root + children + _LEAF * leaf[children],
        np.where(leaf, 0, tree.feature),
        rounded.view(np.uint32),
    ]
    return np.column_stack(parts).astype(np.uint32)


@compiled
def _add_leaves(
    rows: np.ndarray,
    roots: np.ndarray,
    nodes: np.ndarray,
    values: np.ndarray,
    stop_when_decided: bool,
    totals: np.ndarray,
) -> None:
    index = np.uint64  # an unsigned index needs no check for wrapping round
    links, thresholds = nodes.ravel(), nodes.ravel().view(np.float32)
    cells, width = rows.ravel(), index(rows.shape[1])
    open_rows = np.arange(len(rows)).astype(np.uint32)
    walking, at, leaves = open_rows.copy(), open_rows.copy(), open_rows.copy()
    for t, root in enumerate(roots):
        # All rows descend together, without branches, so the processor overlaps their loads.
        count = index(len(open_rows))
        for k in range(count):
            walking[k], at[k] = open_rows[k], root
        while count:
            kept = index(0)
            for k in range(count):
                i, node = walking[k], index(at[k]) * index(4)
                right = cells[i * width + links[node + index(2)]] > thresholds[node + index(3)]
                child = links[node + index(right)]
                walking[kept], at[kept], leaves[i] = i, child, child
                kept += index(child < _LEAF)
            count = kept
        for i in open_rows:
            for c in range(values.shape[1]):
                totals[i, c] += values[index(leaves[i] - _LEAF), c]
        remaining = len(roots) - 1 - t
        if stop_when_decided and remaining < t and remaining % 4 == 0:
            open_rows = _undecided(open_rows, totals, remaining)


@compiled
def _undecided(open_rows: np.ndarray, totals: np.ndarray, remaining: int) -> np.ndarray:
    """The rows whose leading class the remaining trees could still overturn."""
    keep = np.empty(len(open_rows), np.bool_)
    for k, i in enumerate(open_rows):
        first = second = 0.0
        for c in range(totals.shape[1]):
            first, second = max(first, totals[i, c]), max(second, min(first, totals[i, c]))
        keep[k] = first - second <= remaining + 1e-6
    return open_rows[keep]
