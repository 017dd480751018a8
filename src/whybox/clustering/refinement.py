"""Refit a tree's cuts for agreement with the reference, keeping its shape and its leaf count."""

import numpy as np

from whybox.clustering.sweep import TOLERANCE, Node
from whybox.clustering.tree import Tree
from whybox.core.compiled import compiled


def refine(tree: Tree, X: np.ndarray, labels: np.ndarray) -> Tree:
    """Give each node in turn the cut of highest adjusted Rand index, with the others fixed.

    A cut changes only if that raises the index and empties no leaf, so the passes end, at a
    tree that no change of one cut improves.
    """
    tree, root = tree.copy(), Node.root(X)
    ends = tree.descend(X, np.arange(len(X)))
    table = np.zeros((2 * tree.n_leaves - 1, labels.max() + 1), dtype=np.int64)
    np.add.at(table, (ends, labels), 1)
    improved = bool(tree.cuts)
    while improved:
        improved, waiting = False, [(0, root.copy())]
        while waiting:
            number, node = waiting.pop()
            improved |= _refit(tree, number, node, labels, ends, table)
            sides = zip(tree.children[number], node.split(tree.cuts[number]), strict=True)
            waiting += [(child, side) for child, side in sides if child in tree.cuts]
    return tree


def _refit(
    tree: Tree, number: int, node: Node, labels: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> bool:
    """Improve one cut. `ends` (each row's leaf) and `table` (leaves by labels) are kept true."""
    members = node.rows
    if_left, if_right = np.empty((2, len(labels)), dtype=np.int32)
    for side, child in zip((if_left, if_right), tree.children[number], strict=True):
        side[members] = tree.descend(node.X, members, child)

    def moved_to(leaves: np.ndarray) -> np.ndarray:
        moved = table.copy()
        np.subtract.at(moved, (ends[members], labels[members]), 1)
        np.add.at(moved, (leaves, labels[members]), 1)
        return moved

    all_right = moved_to(if_right[members])

    def score(_: int, rows: np.ndarray, out: np.ndarray) -> None:
        _disagreements(rows, labels, if_left, if_right, all_right.copy(), tree.n_leaves, out)

    best = node.sweep(score)
    if best is None or best[0] >= -_adjusted_rand(*_pair_counts(table)) - TOLERANCE:
        return False
    tree.cuts[number] = best[1]
    leaves = tree.descend(node.X, members, number)
    table[:] = moved_to(leaves)
    ends[members] = leaves
    return True


@compiled
def _pair_counts(table: np.ndarray) -> tuple[int, int, int, int]:
    """Ordered pairs of rows that share leaf and label, a leaf, a label, and all pairs."""
    n = table.sum()
    leaves, labels = table.sum(axis=1), table.sum(axis=0)
    return (table**2).sum() - n, (leaves**2).sum() - n, (labels**2).sum() - n, n * n - n


@compiled(error_model="numpy")
def _adjusted_rand(both: int, same_leaf: int, same_label: int, pairs: int) -> float:
    by_chance = same_leaf * (same_label / pairs)
    most = (same_leaf + same_label) / 2
    return (both - by_chance) / (most - by_chance) if most != by_chance else 1.0


@compiled
def _disagreements(
    rows: np.ndarray,
    labels: np.ndarray,
    if_left: np.ndarray,
    if_right: np.ndarray,
    table: np.ndarray,
    n_leaves: int,
    out: np.ndarray,
) -> None:
    """Minus the index, as the rows move from their leaf on the right to their leaf on the left."""
    both, same_leaf, same_label, pairs = _pair_counts(table)
    sizes = table.sum(axis=1)
    filled = (sizes > 0).sum()
    for i in range(len(rows) - 1):
        label, old, new = labels[rows[i]], if_right[rows[i]], if_left[rows[i]]
        table[old, label] -= 1
        sizes[old] -= 1
        both += 2 * (table[new, label] - table[old, label])
        same_leaf += 2 * (sizes[new] - sizes[old])
        filled += (sizes[new] == 0) - (sizes[old] == 0)
        table[new, label] += 1
        sizes[new] += 1
        index = _adjusted_rand(both, same_leaf, same_label, pairs)
        out[i] = -index if filled == n_leaves else np.inf
