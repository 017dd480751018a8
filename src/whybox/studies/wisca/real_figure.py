"""The `wisca_real` figure."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.render.style import INK, method_color, styled
from whybox.studies.wisca import names
from whybox.studies.wisca.drawing import (
    NOT_RUN,
    feature_labels,
    one_panel_each,
    say_instead,
    scaled,
)

_FEATURES = 8
_OFFSETS = {"wisca": -0.2, "faithful": 0.2}


@styled()
def real_figure(scores: pd.DataFrame, absent: list[str]) -> Any:
    if len(scores):
        scores = scores[(scores["group"] == names.REAL) & scores["method"].isin(list(_OFFSETS))]
    datasets = list(scores["dataset"].unique()) if len(scores) else []
    figure, grid = one_panel_each([*datasets, *absent], 2, (5, 3.4))
    if not grid:
        say_instead(figure.axes[0], "no real dataset in this run")
    for dataset in absent:
        say_instead(grid[dataset], NOT_RUN)
    for dataset in datasets:
        _draw(grid[dataset], scaled(scores[scores["dataset"] == dataset]))
    if datasets:
        figure.legend(
            *grid[datasets[0]].get_legend_handles_labels(), loc="outside lower center", ncols=3
        )
    return figure


def _draw(axes: Any, scores: pd.DataFrame) -> None:
    shown = scores.groupby("feature")["score"].mean().nlargest(_FEATURES).index
    for method, offset in _OFFSETS.items():
        by_model = scores[scores["method"] == method].pivot_table("score", "feature", "model")
        by_model, places = by_model.reindex(shown), np.arange(len(shown)) + offset
        axes.barh(places, by_model.mean(axis=1), 0.38, color=method_color(method), label=method)
        dots = axes.plot(by_model.to_numpy(), places, ".", color=INK, markersize=3)
    dots[0].set_label("one model")
    axes.set_yticks(range(len(shown)), feature_labels(scores, shown))
    axes.set(xlabel="score, scaled to [0, 1]", xlim=(0, 1.03), ylim=(len(shown) - 0.4, -0.6))
