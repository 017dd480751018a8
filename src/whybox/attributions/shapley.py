"""SHAP values from the `shap` package: exact for trees and linear models, sampled for the rest."""

import io
from contextlib import redirect_stderr
from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge

from whybox.attributions.explanandum import Explanandum
from whybox.attributions.inside import Inside, final_estimator, is_boosted, is_forest, look_inside
from whybox.core.errors import require
from whybox.core.seeds import global_seed

BACKGROUND_ROWS = 100
_MOST_NODES = 2**15 - 1  # shap indexes a tree's nodes with 16 bits
_ADDITIVITY_TOLERANCE = 1e-3


def shap_values(explanandum: Explanandum) -> np.ndarray:
    """Interventional Shapley values: an absent feature takes its value from a reference row."""
    shap = require("shap", "attributions")
    exact = _exact_algorithm(shap, explanandum)
    if exact and (inside := look_inside(explanandum)):
        values = _exact_values(exact, inside, explanandum)
        if values is not None:
            return inside.by_source(values)
    return np.array([_kernel_values(shap, explanandum, i) for i in range(len(explanandum.rows))])


def _exact_algorithm(shap: Any, explanandum: Explanandum) -> Any:
    """Only where it explains the value or probability itself, and not the log-odds."""
    estimator, classes = final_estimator(explanandum), explanandum.outputs.classes
    if isinstance(estimator, LinearRegression | Ridge | ElasticNet):
        return shap.LinearExplainer
    trees = partial(shap.TreeExplainer, feature_perturbation="interventional")
    if is_forest(estimator):
        nodes = max(
            tree.tree_.node_count for tree in getattr(estimator, "estimators_", [estimator])
        )
        return trees if nodes <= _MOST_NODES else None
    if is_boosted(estimator) and (classes is None or len(classes) == 2):
        return partial(trees, model_output="raw" if classes is None else "probability")
    return None


def _exact_values(algorithm: Any, inside: Inside, explanandum: Explanandum) -> np.ndarray | None:
    """None where shap cannot read the estimator, or its values don't add up to the output."""
    background, each = explanandum.reference[:BACKGROUND_ROWS], np.arange(len(explanandum.rows))
    try:
        explainer = algorithm(inside.estimator, inside.design(background))
        options = {"check_additivity": False} if isinstance(algorithm, partial) else {}
        rows = inside.design(explanandum.rows)
        with redirect_stderr(io.StringIO()):  # after 10 s its C code draws a bar, with no switch
            values = inside.unit * explainer.shap_values(rows, **options)
    except Exception:  # it raises many kinds, and sampling works for every model
        return None
    if values.ndim == 3:
        values = values[each, :, explanandum.explained]
    outputs = explanandum.outputs(background)
    gains = (explanandum.row_outputs - outputs.mean(axis=0))[each, explanandum.explained]
    error = np.abs(values.sum(axis=1) - gains).mean()
    return values if error <= _ADDITIVITY_TOLERANCE * np.ptp(outputs) else None


def _kernel_values(shap: Any, explanandum: Explanandum, i: int) -> np.ndarray:
    """Each row draws its own small background, so that the error averages out over the rows."""
    rng = explanandum.generator("shap", explanandum.rows[i].tolist())
    count = len(explanandum.columns)
    coalitions = min(2**count, 4 * count + explanandum.samples // 32)
    size = min(
        max(2, explanandum.samples // coalitions), len(explanandum.reference), BACKGROUND_ROWS
    )
    donors = explanandum.reference[rng.choice(len(explanandum.reference), size, replace=False)]
    row, donors = explanandum.rows[i, explanandum.columns], donors[:, explanandum.columns]

    # shap plays on masks, so it never sees NaN or a category, and builds one row a coalition.
    def worth(masks: np.ndarray) -> np.ndarray:
        values = np.where(masks[:, None, :] > 0, row, donors).reshape(-1, count)
        return explanandum.row_output(i, values).reshape(len(masks), size).mean(axis=1)

    with global_seed(int(rng.integers(2**32))):
        explainer = shap.KernelExplainer(worth, np.zeros((1, count)))
        values = explainer.shap_values(
            np.ones(count), nsamples=coalitions, l1_reg=False, silent=True
        )
    # The regression would give some of its error to a column that never changed.
    return np.where((donors == row).all(axis=0), 0.0, values)
