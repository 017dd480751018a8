"""The records behind `lore_neighborhood_2d`: two neighborhoods of one row, in two dimensions."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons
from sklearn.svm import SVC

from whybox.rules.lore import Lore

_GRID = 200


def neighborhood_points(settings: dict[str, Any], seed: int) -> pd.DataFrame:
    """Points of each `kind`: the row, a grid, and a random and a genetic neighborhood."""
    X, y = make_moons(600, noise=0.25, random_state=seed)
    model = SVC().fit(X, y)
    # Some way from the boundary: a row right on it would make any neighborhood look good.
    row = X[np.argsort(np.abs(model.decision_function(X)))[len(X) // 6]]
    low, high = X.min(axis=0), X.max(axis=0)
    points = {
        "row": row[None],
        "grid": np.stack(np.meshgrid(*np.linspace(low, high, _GRID).T), axis=-1).reshape(-1, 2),
        "random": np.random.default_rng(seed).uniform(low, high, (settings["size"], 2)),
        "genetic": next(Lore(model, X, random_state=seed, **settings)._fits(row)).sample.rows,
    }
    return pd.concat(
        pd.DataFrame({"kind": kind, "x0": p[:, 0], "x1": p[:, 1], "label": model.predict(p)})
        for kind, p in points.items()
    )
