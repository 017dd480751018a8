"""Efforts on a grid of values often tie, so their last bit steers the search."""

import numpy as np
import pandas as pd
import pytest

import whybox
from whybox.counterfactuals.effort import Effort


@pytest.mark.parametrize("margin", [0, "auto"])
def test_a_rows_effort_is_the_same_to_the_last_bit_in_any_batch(monkeypatch, margin):
    X = pd.DataFrame(np.random.default_rng(0).integers(0, 13, (400, 30))).add_prefix("x")
    effort_of, alike = Effort.__call__, []

    def checked(self, rows):
        efforts = effort_of(self, rows)
        alike.extend(
            effort_of(self, row[None])[0] == e for row, e in zip(rows, efforts, strict=True)
        )
        return efforts

    monkeypatch.setattr(Effort, "__call__", checked)
    explainer = whybox.CounterfactualExplainer(lambda X: X.sum(axis=1) > 200, X, margin=margin)
    explainer.explain(X.loc[X.sum(axis=1).idxmin()])
    assert len(alike) > 100 and all(alike)
