"""The paper's second example: two overlapping classes in three features, approximated in two."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis

from whybox.geometry.interpreting import approximation
from whybox.geometry.tracing import trace
from whybox.render import geometry_plots as plots
from whybox.render.style import panels, styled
from whybox.seeds import generator_from

ROW = {"x1": 1.2, "x2": 1.0, "x3": 0.0}
_ROWS_A_CLASS = 500


@styled()
def approximation_figure(sample_size: int, seed: int) -> Any:
    rng = generator_from(seed, "clouds")
    shape = [[1.0, -0.35, 0.0], [-0.35, 0.5, 0.0], [0.0, 0.0, 1.0]]
    center = np.array([0.7, 0.6, 0.1])  # the classes hardly differ in x3
    clouds = [
        rng.multivariate_normal(s * center, shape, _ROWS_A_CLASS, method="cholesky")
        for s in (-1, 1)
    ]
    X = pd.DataFrame(np.vstack(clouds), columns=list(ROW))
    model = QuadraticDiscriminantAnalysis().fit(X, np.repeat([0, 1], _ROWS_A_CLASS))
    whole = trace(model, X, ROW, size=sample_size, random_state=seed)
    reduced = approximation(model, X, ROW, 2, size=sample_size, random_state=seed)
    kept = sorted(reduced.features)
    (dropped,) = set(ROW) - set(kept)

    figure, ((left, right),) = panels(1, 2, (4.4, 4.0))
    for axes, placement, features in ((left, whole, [kept[0], dropped]), (right, reduced, kept)):
        plots.draw_classes(axes, X[features], model.predict(X))
        plots.draw_intervals(axes, placement, features)
        heading = f"{placement.kind.capitalize()} in {', '.join(sorted(placement.features))}"
        axes.set_title(f"{heading}\n{plots.summary(placement)}")
    plots.draw_legend(figure)
    return figure
