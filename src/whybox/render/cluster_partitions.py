"""Two-dimensional data, colored by cluster, with each tree's cuts drawn."""

from typing import Any

import pandas as pd

from whybox.render.style import INK, PALETTE, panels, styled

_MARKERS = "o^sD"  # for more clusters than colors


@styled()
def partition_panels(drawn: pd.DataFrame, notes: list[str]) -> Any:
    """A row a dataset, a column a panel. `drawn` has points, and cuts, which have an `x_end`."""
    shape = drawn["dataset"].nunique(), drawn["panel"].nunique()
    figure, axes = panels(*shape, size=(1.9, 2.15), sharex="row", sharey="row")
    for line, (name, dataset) in zip(axes, drawn.groupby("dataset", sort=False), strict=True):
        first = dataset.iloc[0]
        line[0].set_ylabel(f"{name}\n{first['y_name']}")
        for ax, (title, panel) in zip(line, dataset.groupby("panel", sort=False), strict=True):
            # Numbered from the left, so that a cluster tends to keep its color along the row.
            clusters = sorted((rows for _, rows in panel.groupby("cluster")), key=_position)
            for number, points in enumerate(clusters):
                turn, color = divmod(number, len(PALETTE))
                style = {"c": PALETTE[color], "marker": _MARKERS[turn % len(_MARKERS)]}
                ax.scatter(points["x"], points["y"], s=6, linewidths=0, **style)
            for cut in panel.dropna(subset="x_end").itertuples():
                ax.plot([cut.x, cut.x_end], [cut.y, cut.y_end], color=INK, linewidth=0.8)
            ax.set_title(f"{title}\nARI {panel['ari'].iloc[0]:.2f}", fontsize=9)
            ax.set_xlabel(first["x_name"])
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=8)
    return figure


def _position(points: pd.DataFrame) -> float:
    return points["x"].mean()
