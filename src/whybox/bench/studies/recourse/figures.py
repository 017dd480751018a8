"""The recourse study's figure."""

from typing import Any

import pandas as pd

from whybox.bench.plotting import draw_points
from whybox.bench.studies.recourse.measures import MEASURES
from whybox.bench.studies.recourse.tables import boards, estimates
from whybox.display.style import panels, styled


@styled()
def recourse_tradeoff(suite: pd.DataFrame, selected: pd.DataFrame, own: list[str]) -> Any:
    """Survival against distance

    Up and to the left is better. Each point is a method's mean over its own successes, and bars are
    95% intervals. Slow peers have fewer rows.
    """
    shown = boards(suite, selected)
    figure, axes = panels(2, max(1, len(shown)), size=(3.4, 2.6), sharex="col", sharey="row")
    for column, (name, records) in zip(axes.T, shown.items(), strict=False):
        points = estimates(records, ["distance", "retraining", "noise"])
        for ax, measure in zip(column, ("retraining", "noise"), strict=True):
            draw_points(ax, points, "distance", measure, own)
        column[0].set_title(f"the {name} datasets")
        column[1].set(xlabel="distance, in deviations", xlim=(0, None))
    for ax, measure in zip(axes[:, 0], ("retraining", "noise"), strict=True):
        ax.set_ylabel(MEASURES[measure])
    handles = axes[0, 0].get_legend_handles_labels()
    figure.legend(*handles, loc="outside lower center", ncols=2 * axes.shape[1])
    return figure
