"""The ellipse before and after its mapping."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.geometry.boundary import decision_boundary
from whybox.geometry.plane import Plane
from whybox.geometry.tracing import trace
from whybox.render import geometry_plots as plots
from whybox.render.style import GREY, PALETTE, RED, panels, styled
from whybox.studies.geometry.ellipse import ROW, interpreted, mapping, model


@styled()
def ellipse_figure(sample_size: int, seed: int) -> Any:
    X, placement = interpreted(sample_size, seed)
    boundary = decision_boundary(model, X, size=sample_size, random_state=seed)
    traced = trace(model, X, ROW, size=sample_size, random_state=seed)
    image, labels, row = mapping(X), model(X), mapping(pd.DataFrame([ROW])).iloc[0]

    figure, ((before, after, edge_on),) = panels(1, 3, (3.9, 4.0))
    plots.draw_classes(before, X, labels)
    plots.draw_boundary(before, boundary.points)
    plots.draw_intervals(before, traced, list(ROW))
    before.set_title(f"Before: the trace\n{plots.summary(traced)}")

    after.remove()
    after = figure.add_subplot(1, 3, 2, projection="3d", computed_zorder=False)
    colors = np.where(labels == "inside", *PALETTE[:2])
    after.scatter(*image.to_numpy().T, c=colors, s=7, linewidths=0, depthshade=False)
    after.scatter(*row, color=RED, edgecolor="white", s=60, depthshade=False)
    after.set(**dict(zip(("xlabel", "ylabel", "zlabel"), image.columns, strict=True)))
    after.locator_params(nbins=4)
    after.view_init(elev=18, azim=-155)
    after.set_box_aspect(None, zoom=0.9)
    after.set_title(f"After: the interpretation\n{plots.summary(placement)}")
    if placement.plane:
        _draw_plane(after, edge_on, placement.plane, image, labels)
    plots.draw_legend(figure)
    return figure


def _draw_plane(solid: Any, flat: Any, plane: Plane, image: pd.DataFrame, labels: Any) -> None:
    a, b, c = plane.coefficients.values()
    square, x1 = np.meshgrid(*np.linspace(image.min(), image.max(), 50).T[:2])
    height = (plane.threshold - a * square - b * x1) / c
    height[(height < 0) | (height > image["x2²"].max())] = np.nan
    solid.plot_surface(
        square, x1, height, color=GREY, alpha=0.3, shade=False, lw=0, rasterized=True
    )

    across = a * image["x1²"] + b * image["x1"]
    plots.draw_classes(
        flat, pd.DataFrame({"its terms in x1² and x1": across, "x2²": image["x2²"]}), labels
    )
    ends = np.array([across.min(), plane.threshold])
    flat.plot(ends, (plane.threshold - ends) / c, color=GREY, lw=2, label="plane")
    flat.set_title("The same plane, seen edge on")
