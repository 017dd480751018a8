"""A module beside the method, which the method imports."""

import math
from itertools import pairwise

from whybox import Interval


def conditions_on_path(tree, row):
    """One interval for each column that the row's path tests."""
    nodes, ends = tree.decision_path(row).indices, {}
    for node, child in pairwise(nodes):
        name, cut = row.columns[tree.tree_.feature[node]], tree.tree_.threshold[node]
        low, high = ends.get(name, (-math.inf, math.inf))
        ends[name] = (low, cut) if child == tree.tree_.children_left[node] else (cut, high)
    return [Interval(name, low, high, low_open=True) for name, (low, high) in ends.items()]
