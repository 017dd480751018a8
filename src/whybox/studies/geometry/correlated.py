"""The paper's fifth example: a model of the even features, interpreted in the odd ones."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.linear_model import LogisticRegression

from whybox.geometry.interpreting import interpretation
from whybox.render import geometry_plots as plots
from whybox.render.style import INK, panels, styled
from whybox.seeds import generator_from

ODD, EVEN = ["x1", "x3", "x5"], ["x2", "x4", "x6"]
_ROWS = 1000


@styled()
def correlated_figure(sample_size: int, seed: int) -> Any:
    rng = generator_from(seed, "correlated")
    odd = rng.standard_normal((_ROWS, 3))
    even = odd * [1.0, -2.0, 0.5] + 0.08 * rng.standard_normal(odd.shape)
    X = pd.DataFrame(np.hstack([odd, even]), columns=ODD + EVEN)
    y = even @ [1.0, 0.4, 1.0] + 0.3 * rng.standard_normal(_ROWS) > 0
    model = LogisticRegression().fit(X[EVEN], y.astype(int))
    labels = model.predict(X[EVEN])
    placement = interpretation(model, X, X.iloc[0], ODD, size=sample_size, random_state=seed)

    figure, (pairs, lower) = panels(2, 3, (3.0, 2.9))
    for axes, pair in zip(pairs, zip(ODD, EVEN, strict=True), strict=True):
        plots.draw_classes(axes, X[list(pair)], labels)
        axes.set_title(f"correlation {X[pair[0]].corr(X[pair[1]]):.3f}")
    grid = lower[0].get_gridspec()
    for axes in lower:
        axes.remove()
    if placement.plane:
        axes = figure.add_subplot(grid[1, :])
        sides = {
            "left side of the inequality, from x1, x3, x5": X[ODD]
            @ pd.Series(placement.plane.coefficients),
            "model's score, from x2, x4, x6": model.decision_function(X[EVEN]),
        }
        plots.draw_classes(axes, pd.DataFrame(sides), labels)
        axes.axvline(placement.plane.threshold, color=INK, lw=1, label="threshold")
        axes.set_title(plots.summary(placement))
    plots.draw_legend(figure)
    return figure
