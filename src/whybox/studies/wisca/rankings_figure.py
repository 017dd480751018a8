"""The `wisca_rankings` figure."""

from typing import Any

import pandas as pd

from whybox.render.style import RED, styled
from whybox.studies.wisca import names
from whybox.studies.wisca.drawing import (
    NOT_RUN,
    feature_labels,
    one_panel_each,
    say_instead,
    scaled,
)

_FEATURES = 12


@styled()
def rankings_figure(scores: pd.DataFrame, absent: list[str]) -> Any:
    """The synthetic sets, or in a run without any, the others."""
    if scores.empty:
        figure, _ = one_panel_each([], 1, (4, 2))
        say_instead(figure.axes[0], NOT_RUN if absent else "nothing to show in this run")
        return figure
    if (synthetic := scores["group"] != names.REAL).any():
        scores = scores[synthetic]
    # Each seed draws the columns in another order, so only the first is shown.
    scores = scaled(scores[scores["seed"] == scores["seed"].min()])
    methods = list(scores["method"].unique())
    size = (3.5 if scores["dataset"].nunique() > 2 else 5, 1.3 + 0.135 * len(methods))
    figure, grid = one_panel_each(list(scores["dataset"].unique()), 3, size)
    for dataset, axes in grid.items():
        own = scores[scores["dataset"] == dataset]
        means = own.pivot_table("score", "method", "feature").reindex(methods)
        expected = own.groupby("feature")["expected"].any()
        order = pd.DataFrame({"expected": expected, "score": means.mean()})
        shown = order.sort_values(["expected", "score"], ascending=False).index[:_FEATURES]
        image = axes.imshow(means[shown], cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(shown)), feature_labels(own, shown), rotation=90, fontsize=8)
        labelled = axes.get_subplotspec().is_first_col()
        axes.set_yticks(range(len(methods) * labelled), methods * labelled, fontsize=8)
        if 0 < expected.sum() < len(shown):
            axes.axvline(expected.sum() - 0.5, color=RED)
    label = "score, scaled to [0, 1] and averaged over the models"
    figure.colorbar(
        image, ax=figure.axes, location="bottom", shrink=0.5, aspect=50, pad=0.02, label=label
    )
    return figure
