"""The paper's first example: the boundary of a kNN classifier on half moons, and one trace."""

from typing import Any

import pandas as pd
from sklearn.datasets import make_moons
from sklearn.neighbors import KNeighborsClassifier

from whybox.geometry.boundary import decision_boundary
from whybox.geometry.tracing import trace
from whybox.render import geometry_plots as plots
from whybox.render.style import panels, styled
from whybox.seeds import seed_from

FEATURES = ["x1", "x2"]
ROW = {"x1": 0.0, "x2": 0.25}  # on the tip of one moon, with the other on either side


@styled()
def boundary_figure(sample_size: int, seed: int) -> Any:
    points, y = make_moons(400, noise=0.12, random_state=seed_from(seed, "moons"))
    X = pd.DataFrame(points, columns=FEATURES)
    model = KNeighborsClassifier().fit(X, y)
    boundary = decision_boundary(model, X, epsilon=0.08, size=sample_size, random_state=seed)
    placement = trace(model, X, ROW, size=sample_size, random_state=seed)

    figure, ((data, sample), (edge, row)) = panels(2, 2, (4.2, 3.2), sharex=True, sharey=True)
    plots.draw_classes(data, X, y)
    data.set_title("Data")
    for axes in (sample, edge, row):
        plots.draw_classes(axes, boundary.sample, boundary.labels, faint=True)
    sample.set_title("Synthetic sample, labelled by the model")
    plots.draw_boundary(edge, boundary.points)
    edge.set_title(f"Boundary points, ε = {boundary.epsilon}")
    plots.draw_intervals(row, placement, FEATURES)
    row.set_title(plots.summary(placement))
    plots.draw_legend(figure)
    return figure
