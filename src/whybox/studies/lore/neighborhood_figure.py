"""The `lore_neighborhood_2d` figure."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.render.style import GREEN, INK, PURPLE, panels, styled


@styled()
def draw(points: pd.DataFrame) -> Any:
    kinds = dict(list(points.groupby("kind")))
    row, grid = kinds["row"].iloc[0], kinds["grid"].pivot(index="x1", columns="x0", values="label")
    figure, axes = panels(1, 2, size=(4.6, 3.9), sharex=True, sharey=True)
    for ax, kind in zip(axes[0], ("random", "genetic"), strict=True):
        ax.contour(grid.columns, grid.index, grid, levels=[0.5], colors=INK, linewidths=1)
        copies = kinds[kind].groupby(["x0", "x1", "label"]).size().rename("copies").reset_index()
        for same, color, name in (
            (True, GREEN, "the row's class"),
            (False, PURPLE, "the other class"),
        ):
            part = copies[(copies["label"] == row["label"]) == same]
            ax.scatter(
                part["x0"],
                part["x1"],
                9 * np.sqrt(part["copies"]),
                color,
                alpha=0.6,
                linewidths=0,
                label=name,
            )
        ax.scatter(
            row["x0"],
            row["x1"],
            160,
            "white",
            marker="*",
            edgecolors=INK,
            label="the row",
            zorder=3,
        )
        ax.set(title=f"{kind}: {len(kinds[kind]):,} rows, {len(copies):,} distinct", xlabel="x0")
    axes[0, 0].set_ylabel("x1")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside lower center", ncols=3)
    return figure
