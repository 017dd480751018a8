"""The growth loop that every method shares. A method is the criterion that it passes."""

import heapq
from collections.abc import Callable
from typing import NamedTuple

from whybox.clustering.sweep import TOLERANCE, Node, Scorer
from whybox.clustering.tree import Cut, Tree


class Proposal(NamedTuple):
    gain: float
    cut: Cut


Criterion = Callable[[Node], Proposal | None]  # a leaf's best cut, or None to leave it whole


def grow(root: Node, criterion: Criterion, n_leaves: int, start: Tree | None = None) -> Tree:
    """Split the leaf of largest gain, the oldest among equals, until there are `n_leaves`.

    The tree has fewer if no leaf has a cut left. It extends `start`, and uses up `root`.
    """
    tree = start.copy() if start else Tree()
    fresh = {0: root}
    for number, cut in tree.cuts.items():
        fresh.update(zip(tree.children[number], fresh.pop(number).split(cut), strict=True))
    queue: list[tuple[int, int, Cut, Node]] = []
    while tree.n_leaves < n_leaves:
        for number, leaf in fresh.items():
            if proposal := criterion(leaf):
                rank = -round(proposal.gain / TOLERANCE)
                heapq.heappush(queue, (rank, number, proposal.cut, leaf))
        if not queue:
            break
        _, number, cut, leaf = heapq.heappop(queue)
        children = tree.split(number, cut)
        if tree.n_leaves < n_leaves:
            fresh = dict(zip(children, leaf.split(cut), strict=True))
    return tree


def propose(leaf: Node, score: Scorer, unsplit: float) -> Proposal | None:
    """The leaf's best cut, whose gain is how far it lowers the score from `unsplit`."""
    best = leaf.sweep(score)
    return best and Proposal(unsplit - best[0], best[1])
