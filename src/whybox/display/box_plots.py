"""Box plots with a box a method, in its color."""

from typing import Any

import pandas as pd

from whybox.display.style import INK, method_color


def method_boxes(ax: Any, records: pd.DataFrame, measure: str) -> None:
    """Boxes span the quartiles and whiskers 5% to 95%; a diamond marks the mean."""
    groups = {
        str(name): values.dropna()
        for name, values in records.groupby("method", sort=False)[measure]
    }
    if not groups:
        return
    drawn = ax.boxplot(
        list(groups.values()),
        tick_labels=list(groups),
        whis=(5, 95),
        widths=0.6,
        patch_artist=True,
        showfliers=False,
        showmeans=True,
        medianprops={"color": INK},
        meanprops={
            "marker": "D",
            "markersize": 4,
            "markerfacecolor": "white",
            "markeredgecolor": INK,
        },
    )
    for box, method in zip(drawn["boxes"], groups, strict=True):
        box.set(facecolor=method_color(method), edgecolor=method_color(method))
    ax.grid(axis="y")
