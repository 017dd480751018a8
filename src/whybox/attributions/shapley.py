"""SHAP values from the `shap` package: exact for trees and linear models, sampled for the rest."""

from functools import partial
from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet, LinearRegression, Ridge

from whybox.attributions.inside import Inside, final_estimator, is_boosted, is_forest, look_inside
from whybox.attributions.subject import Subject
from whybox.errors import require
from whybox.seeds import global_seed

BACKGROUND_ROWS = 100
_MOST_NODES = 2**15 - 1  # shap indexes a tree's nodes with 16 bits
_ADDITIVITY_TOLERANCE = 1e-3


def shap_values(subject: Subject) -> np.ndarray:
    """Interventional Shapley values: an absent feature takes its value from a reference row."""
    shap = require("shap", "attributions")
    exact = _exact_algorithm(shap, subject)
    if exact and (inside := look_inside(subject)):
        values = _exact_values(exact, inside, subject)
        if values is not None:
            return inside.by_source(values)
    return np.array([_kernel_values(shap, subject, i) for i in range(len(subject.rows))])


def _exact_algorithm(shap: Any, subject: Subject) -> Any:
    """Only where it explains the value or probability itself, and not the log-odds."""
    estimator, classes = final_estimator(subject), subject.outputs.classes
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


def _exact_values(algorithm: Any, inside: Inside, subject: Subject) -> np.ndarray | None:
    """None where shap cannot read the estimator, or its values don't add up to the output."""
    background, each = subject.reference[:BACKGROUND_ROWS], np.arange(len(subject.rows))
    try:
        explainer = algorithm(inside.estimator, inside.design(background))
        options = {"check_additivity": False} if isinstance(algorithm, partial) else {}
        values = inside.unit * explainer.shap_values(inside.design(subject.rows), **options)
    except Exception:  # it raises many kinds, and sampling works for every model
        return None
    if values.ndim == 3:
        values = values[each, :, subject.explained]
    outputs = subject.outputs(background)
    gains = (subject.row_outputs - outputs.mean(axis=0))[each, subject.explained]
    error = np.abs(values.sum(axis=1) - gains).mean()
    return values if error <= _ADDITIVITY_TOLERANCE * np.ptp(outputs) else None


def _kernel_values(shap: Any, subject: Subject, i: int) -> np.ndarray:
    """Each row draws its own small background, so that the error averages out over the rows."""
    rng = subject.generator("shap", subject.rows[i].tolist())
    count = len(subject.columns)
    coalitions = min(2**count, 4 * count + subject.samples // 32)
    size = min(max(2, subject.samples // coalitions), len(subject.reference), BACKGROUND_ROWS)
    donors = subject.reference[rng.choice(len(subject.reference), size, replace=False)]
    row, donors = subject.rows[i, subject.columns], donors[:, subject.columns]

    # shap plays on masks, so it never sees a gap or a category, and builds one row a coalition.
    def worth(masks: np.ndarray) -> np.ndarray:
        values = np.where(masks[:, None, :] > 0, row, donors).reshape(-1, count)
        return subject.row_output(i, values).reshape(len(masks), size).mean(axis=1)

    with global_seed(int(rng.integers(2**32))):
        explainer = shap.KernelExplainer(worth, np.zeros((1, count)))
        values = explainer.shap_values(
            np.ones(count), nsamples=coalitions, l1_reg=False, silent=True
        )
    # The regression would give some of its error to a column that never changed.
    return np.where((donors == row).all(axis=0), 0.0, values)
