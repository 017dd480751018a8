"""Read a model as a sum of terms, where its kind and its steps allow that."""

import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from whybox.data.schema import Schema
from whybox.models.additive.from_linear import NO_ENSEMBLE, additive_line, is_linear
from whybox.models.additive.from_trees import additive_trees
from whybox.models.additive.terms import Additive
from whybox.models.trees.design import direct_design
from whybox.models.trees.ensemble import Unmatched
from whybox.models.trees.predictor import TreePredictor
from whybox.models.wrappers import only_passes_on, opened

_LAST_BITS = 1e-4  # of the largest answer: a library may add in single precision


def additive_of(model: Any, schema: Schema, predictor: TreePredictor | None) -> Additive | None:
    """None for any other model."""
    with suppress(Unmatched), warnings.catch_warnings(action="ignore"):
        if predictor and predictor.design.traced:
            return additive_trees(predictor.ensemble, predictor.design.traced, schema)
        inside = opened(model)
        if is_linear(inside.estimator) and only_passes_on(inside) and inside.same_output:
            traced = direct_design(inside, NO_ENSEMBLE, schema).traced
            assert traced is not None
            line = additive_line(inside.estimator, traced, schema)
            return line if _agrees(line, model, traced.trial, schema) else None
    return None


def _agrees(line: Additive, model: Any, codes: np.ndarray, schema: Schema) -> bool:
    method = "predict_proba" if "predict_proba" in line.outputs else "predict"
    try:
        theirs = np.ravel(getattr(model, method)(schema.model_input(codes)))
        ours = np.ravel(line.outputs[method](line.totals(codes)))
    except Exception:  # the model refuses the rows, and says why when it is asked itself
        return False
    if ours.dtype.kind != "f" or ours.shape != theirs.shape:
        return np.array_equal(ours, theirs)
    return bool(np.abs(ours - theirs).max() <= _LAST_BITS * np.abs(theirs).max())
