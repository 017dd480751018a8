"""The LORE paper's measures of a surrogate tree."""

from typing import Any

import numpy as np

from whybox.bench.scoring.metrics import f1, share
from whybox.data.boxes import box_of, covered
from whybox.rules.lore.explainer import Fit


def paper_measures(fit: Fit) -> dict[str, Any]:
    """All compare the tree with the model, on the neighborhood that the tree was fitted to."""
    explanation, instance, (rows, classes), tree = fit
    schema, own = instance.schema, instance.own_class
    mimicked = tree.predict(rows)
    inside = covered(box_of(explanation.rule, schema), schema, rows)
    counterfactuals = explanation.counterfactuals
    # Leaves don't overlap, and on its own leaf a rule predicts its class for every row.
    others = np.zeros(len(rows), dtype=bool)
    for counterfactual in counterfactuals:
        others |= covered(box_of(counterfactual.rule, schema), schema, rows)
    measures: dict[str, Any] = {
        "hit": float(explanation.rule.prediction == explanation.prediction),
        "fidelity": f1(mimicked == own, classes == own),
        "l_fidelity": f1(mimicked[inside] == own, classes[inside] == own),
        "c_hit": share([c.confirmed for c in counterfactuals]),
        "cl_fidelity": f1(others[others], classes[others] == mimicked[others]),
        "precision": share(classes[inside] == mimicked[inside]),
        "depth": tree.depth,
        "conditions": len(explanation.rule.conditions),
        "nf": share([len(c.changes) for c in counterfactuals]),
    }
    reasons = ["the tree has no leaf of another class"] * (not counterfactuals)
    if np.isnan(measures["l_fidelity"]):
        reasons.append("neither the tree nor the model gives the row's class under the rule")
    return measures | {"undefined": "; ".join(reasons)}
