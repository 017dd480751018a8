"""Interventional SHAP values: exact where the model's form allows, and sampled otherwise."""

from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge

from whybox.attributions.explanandum import Explanandum
from whybox.attributions.inside import Inside, final_estimator, is_boosted, is_forest, look_inside
from whybox.core.compiled import compiled
from whybox.core.errors import require
from whybox.core.seeds import global_seed

BACKGROUND_ROWS = 100
_MOST_ENUMERATED = 10  # columns, for trees whose output is no sum of leaves
_FLOAT32_ERROR = 1e-5  # of a sum of leaves, as a share of the largest output


def shap_values(explanandum: Explanandum) -> np.ndarray:
    """An absent column takes its value from a reference row. A column's dummies are one player."""
    shap, estimator = require("shap", "attributions"), final_estimator(explanandum)
    values, trees = (
        _additive_values(shap, explanandum),
        is_forest(estimator) or is_boosted(estimator),
    )
    if values is not None and _add_up(values, explanandum):
        return values
    rows = range(len(explanandum.rows))
    return np.array([_kernel_values(shap, explanandum, i, thorough=trees) for i in rows])


def _additive_values(shap: Any, explanandum: Explanandum) -> np.ndarray | None:
    """Only where the output itself is a sum of terms or leaves.

    A booster's probability is not. shap rescales the values of its log-odds, which add up to the
    probability but are not its Shapley values.
    """
    estimator = final_estimator(explanandum)
    linear = isinstance(estimator, LinearRegression | Ridge | ElasticNet)
    boosted = is_boosted(estimator) and explanandum.outputs.classes is None
    if not (linear or boosted or is_forest(estimator)) or not (inside := look_inside(explanandum)):
        return None
    rows, background = map(
        inside.design, (explanandum.rows, explanandum.reference[:BACKGROUND_ROWS])
    )
    if linear:
        return inside.unit * inside.by_source((rows - background.mean(axis=0)) * estimator.coef_)
    try:
        trees = shap.TreeExplainer(estimator).model.trees
    except (NotImplementedError, ValueError):  # shap cannot read it
        return None
    return inside.unit * _tree_values(trees, inside, rows, background, explanandum.explained)


def _tree_values(
    trees: list[Any], inside: Inside, rows: np.ndarray, background: np.ndarray, outputs: np.ndarray
) -> np.ndarray:
    """shap's own algorithm would make each dummy a player, which gives other values."""
    owned = inside.owner[:, None] == inside.columns
    players = np.where(owned.any(axis=1), owned.argmax(axis=1), -1)
    rows, background = (np.ascontiguousarray(a, np.float32) for a in (rows, background))
    values = np.zeros((len(rows), len(inside.columns)))
    for tree in trees:
        links = (tree.features, tree.children_left, tree.children_right, tree.children_default)
        nodes, thresholds = np.column_stack(links).astype(np.intp), tree.thresholds.astype(float)
        for row, output, own in zip(rows, outputs, values, strict=True):
            leaves = tree.values[:, output].astype(float)
            _add_tree(nodes, thresholds, leaves, players, row, background, own)
    return values / len(background)


@compiled
def _add_tree(
    nodes: np.ndarray,
    thresholds: np.ndarray,
    leaves: np.ndarray,
    players: np.ndarray,
    row: np.ndarray,
    background: np.ndarray,
    values: np.ndarray,
) -> None:
    """Interventional Tree SHAP: walk to each leaf that a mix of the row and a donor reaches.

    A leaf is reached if the players on its `path` are `present` or absent just so.
    """
    path, present = np.empty(len(values), np.intp), np.empty(len(values), np.bool_)
    for donor in background:
        forks, node, depth = [(0, 0, 0)][:0], 0, 0
        while True:
            while nodes[node, 1] >= 0:
                feature = nodes[node, 0]
                own = _child(nodes, node, thresholds[node], row[feature])
                other = _child(nodes, node, thresholds[node], donor[feature])
                node, player, k = own, players[feature], 0
                if own != other and player >= 0:
                    while k < depth and path[k] != player:
                        k += 1
                    if k == depth:
                        forks.append((other, depth, player))
                        path[k], present[k], depth = player, True, depth + 1
                    node = own if present[k] else other
            kept, worth = present[:depth].sum(), leaves[node]
            for k in range(kept):  # the share of orders in which all those come first
                worth *= (k + 1) / (depth - k)
            for k in range(depth):
                values[path[k]] += worth / (kept if present[k] else kept - depth)
            if not forks:
                break
            node, k, player = forks.pop()
            path[k], present[k], depth = player, False, k + 1


@compiled
def _child(nodes: np.ndarray, node: int, threshold: float, value: float) -> int:
    return nodes[node, 3 if np.isnan(value) else 1 if value <= threshold else 2]


def _add_up(values: np.ndarray, explanandum: Explanandum) -> bool:
    """Whether each row's values reach the model's output. Under a link function they don't."""
    background = explanandum.reference[:BACKGROUND_ROWS, explanandum.columns]
    each = np.arange(len(values))
    bases = np.array([explanandum.row_output(i, background) for i in each.tolist()])
    error = (
        bases.mean(axis=1)
        + values.sum(axis=1)
        - explanandum.row_outputs[each, explanandum.explained]
    )
    return bool(np.abs(error).max() <= _FLOAT32_ERROR * np.abs(bases).max())


def _kernel_values(shap: Any, explanandum: Explanandum, i: int, thorough: bool) -> np.ndarray:
    """Each row draws its own small background, so that the error averages out over the rows.

    Trees are cheap to ask, so they get the whole background, and every coalition of a few columns.
    """
    rng = explanandum.generator("shap", explanandum.rows[i].tolist())
    count, donors = len(explanandum.columns), explanandum.reference[:BACKGROUND_ROWS]
    coalitions = min(2**count, 4 * count + explanandum.samples // 32)
    if not thorough:
        size = min(max(2, explanandum.samples // coalitions), len(donors))
        donors = explanandum.reference[rng.choice(len(explanandum.reference), size, replace=False)]
    elif count <= _MOST_ENUMERATED:
        coalitions = 2**count
    row, donors = explanandum.rows[i, explanandum.columns], donors[:, explanandum.columns]

    # shap plays on masks, so it never sees NaN or a category, and builds one row a coalition.
    def worth(masks: np.ndarray) -> np.ndarray:
        values = np.where(masks[:, None, :] > 0, row, donors).reshape(-1, count)
        return explanandum.row_output(i, values).reshape(len(masks), -1).mean(axis=1)

    with global_seed(int(rng.integers(2**32))):
        explainer = shap.KernelExplainer(worth, np.zeros((1, count)))
        values = explainer.shap_values(
            np.ones(count), nsamples=coalitions, l1_reg=False, silent=True
        )
    # The regression would give some of its error to a column that never changed.
    return np.where((donors == row).all(axis=0), 0.0, values)
