"""Totals by walking down each tree, which suits deep trees and wide tables."""

import numpy as np

from whybox.core.compiled import loop
from whybox.models.trees.ensemble import Ensemble, Unmatched

_FLAG = 2**31  # on a child: it is a leaf; on a feature: a missing value goes right
_ROWS_A_BLOCK = 4096


class Walker:
    """It reads matrices with the columns `features`, or with every feature."""

    def __init__(self, ensemble: Ensemble, features: np.ndarray | None = None) -> None:
        if ensemble.subsets:
            raise Unmatched("splits on categories")
        nodes, roots = ensemble.nodes, ensemble.roots
        inner = nodes.left >= 0
        # Splits and leaves are numbered apart, so that more splits stay in cache.
        number = np.where(inner, inner.cumsum() - 1, (~inner).cumsum() - 1 + _FLAG)
        feature = nodes.feature[inner]
        if features is not None:
            order = np.argsort(features)
            feature = order[np.searchsorted(features[order], feature)]
        fields = [("children", "u4", 2), ("feature", "u4"), ("threshold", nodes.threshold.dtype)]
        self._splits = np.empty(len(feature), np.dtype(fields, align=True))
        self._splits["children"] = number[np.c_[nodes.left[inner], nodes.right[inner]]]
        self._splits["feature"] = feature + _FLAG * nodes.missing_right[inner]
        self._splits["threshold"] = nodes.threshold[inner]
        self._values = nodes.value[~inner]
        self._roots = number[roots].astype(np.uint32)
        self._columns, self._base = ensemble.tree_columns.astype(np.uint32), ensemble.base

    def totals(self, matrix: np.ndarray, until_decided: bool = False) -> np.ndarray:
        """`until_decided` leaves out the votes that cannot change which total is the largest."""
        matrix = np.ascontiguousarray(matrix, self._splits.dtype["threshold"])
        totals = np.tile(self._base, (len(matrix), 1))
        for start in range(0, len(matrix), _ROWS_A_BLOCK):
            block = slice(start, start + _ROWS_A_BLOCK)
            _add_leaves(
                matrix[block],
                self._roots,
                self._columns,
                self._splits,
                self._values,
                bool(np.isnan(matrix[block].min(initial=0))),
                until_decided,
                totals[block],
                np.empty((4, len(totals[block])), np.uint32),
            )
        return totals


@loop
def _add_leaves(
    rows: np.ndarray,
    roots: np.ndarray,
    columns: np.ndarray,
    splits: np.ndarray,
    values: np.ndarray,
    any_missing: bool,
    until_decided: bool,
    totals: np.ndarray,
    scratch: np.ndarray,
) -> None:
    index = np.uint64  # an unsigned index needs no check for wrapping round
    open_rows, walking, at, leaves = scratch[0], scratch[1], scratch[2], scratch[3]
    n_open = index(len(rows))
    for k in range(n_open):
        open_rows[k] = k
    for t in range(len(roots)):
        # All rows descend together, without branches, so the processor overlaps their loads.
        for k in range(n_open):
            walking[k], at[k], leaves[open_rows[k]] = open_rows[k], roots[t], roots[t]
        count = n_open if roots[t] < _FLAG else index(0)
        while count:
            kept = index(0)
            for k in range(count):
                i, split = walking[k], splits[at[k]]
                cell = rows[i, index(split.feature & (_FLAG - 1))]
                right = cell > split.threshold
                if any_missing:
                    right |= (cell != cell) & (split.feature >= _FLAG)
                child = split.children[index(right)]
                walking[kept], at[kept], leaves[i] = i, child, child
                kept += index(child < _FLAG)
            count = kept
        for k in range(n_open):
            i = open_rows[k]
            for c in range(index(values.shape[1])):
                totals[i, columns[t] + c] += values[index(leaves[i] - _FLAG), c]
        remaining = len(roots) - 1 - t
        if until_decided and remaining <= t and remaining % 4 == 1:
            kept = index(0)
            for k in range(n_open):
                i, first, second = open_rows[k], 0.0, 0.0
                for c in range(totals.shape[1]):
                    first, second = max(first, totals[i, c]), max(second, min(first, totals[i, c]))
                open_rows[kept] = i
                kept += index(first - second <= remaining + 1e-6)
            n_open = kept
