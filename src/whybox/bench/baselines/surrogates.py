"""Other short descriptions of a whole model: a surrogate tree, and a cover by local rules."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.tree import DecisionTreeClassifier

from whybox.data.conditions import Interval
from whybox.data.rule import Rule
from whybox.data.schema import Schema
from whybox.rules.rulebook.listing import first_met


class Description(NamedTuple):
    predict: Callable[[pd.DataFrame], np.ndarray]
    rules: int  # a tree's leaves, or a list's rules without its default
    conditions: int


def conditions_in(rules: Sequence[Rule]) -> int:
    """An interval with two ends counts twice, since a tree needs two splits for it."""
    return sum(
        1 + (isinstance(c, Interval) and bool(np.isfinite([c.low, c.high]).all()))
        for rule in rules
        for c in rule.conditions
    )


def surrogate_tree(
    schema: Schema, X: pd.DataFrame, said: np.ndarray, weights: np.ndarray | None, splits: int
) -> Description:
    """CART, grown best first. Its splits may name sets of categories, as a rule's conditions do.

    For that, a category comes as its dummy, and also as each class's rate in it.
    """
    codes, classes = schema.encode(X), pd.get_dummies(said).to_numpy(float)

    def levels(codes: np.ndarray, j: int) -> np.ndarray:
        return np.nan_to_num(codes[:, j], nan=len(schema[j].labels)).astype(np.intp)

    tables = {}
    for j in np.flatnonzero(~schema.numeric & schema.usable).tolist():
        count = len(schema[j].labels) + 1
        sums = np.tile(classes.mean(axis=0), (count, 1))  # one row's worth, for an empty category
        np.add.at(sums, levels(codes, j), classes)
        tables[j] = np.hstack([np.eye(count), sums / sums.sum(axis=1, keepdims=True)], dtype="f4")

    def matrix(codes: np.ndarray) -> np.ndarray:
        coded = (table[levels(codes, j)] for j, table in tables.items())
        return np.hstack([codes[:, schema.numeric & schema.usable], *coded], dtype="f4")

    tree = DecisionTreeClassifier(max_leaf_nodes=max(splits, 1) + 1, random_state=0).fit(
        matrix(codes), said, weights
    )
    leaves = int(tree.get_n_leaves())
    return Description(lambda rows: tree.predict(matrix(schema.encode(rows))), leaves, leaves - 1)


def greedy_cover(
    candidates: Sequence[Rule], X: pd.DataFrame, said: np.ndarray, max_rules: int
) -> Description:
    """Append the rule that adds most agreement, given the best default for the rows left."""
    labels, classes = np.unique(said, return_inverse=True)
    covers = [rule.covers(X) for rule in candidates]
    right = [said == rule.prediction for rule in candidates]
    chosen, left = [], np.ones(len(X), bool)

    def by_default(rows: np.ndarray) -> np.ndarray:
        return np.bincount(classes[rows], minlength=len(labels))

    for _ in range(max_rules if candidates else 0):
        agreeing = [
            (held & left & hit).sum() + by_default(left & ~held).max()
            for held, hit in zip(covers, right, strict=True)
        ]
        if agreeing[best := int(np.argmax(agreeing))] <= by_default(left).max():
            break
        chosen.append(candidates[best])
        left &= ~covers[best]
    decisions = np.array(
        [*(r.prediction for r in chosen), labels[by_default(left).argmax()]], object
    )
    return Description(
        lambda rows: decisions[first_met(chosen, rows)], len(chosen), conditions_in(chosen)
    )
