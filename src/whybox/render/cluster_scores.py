"""Bars of each clustering method's agreement with the true classes."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.render.style import method_color, panels, styled


@styled()
def score_bars(means: pd.DataFrame, notes: list[str]) -> Any:
    """A row a reference. `means` has ARI and AMI by dataset, reference and method."""
    datasets, references = list(means["dataset"].unique()), means.groupby("reference", sort=False)
    size = (max(3.4, 1.2 + 0.65 * len(datasets)), 2.3)
    figure, axes = panels(max(1, len(references)), 2, size, sharey=True)
    bars = {}
    for line, (reference, rows) in zip(axes, references, strict=False):
        methods = rows.groupby("method", sort=False)
        width = 0.84 / len(methods)
        for ax, score in zip(line, ("ari", "ami"), strict=True):
            for place, (method, own) in enumerate(methods):
                heights = own.set_index("dataset")[score].reindex(datasets)
                x = np.arange(len(datasets)) - 0.42 + (place + 0.5) * width
                bars[method] = ax.bar(x, heights, width, color=method_color(method))
            for position, name in enumerate(datasets):
                if rows.loc[rows["dataset"] == name, score].isna().all():
                    ax.text(position, 0.03, "not run", ha="center", fontsize=8)
            ax.set_xticks(range(len(datasets)), datasets)
            ax.set(
                xlim=(-0.5, len(datasets) - 0.5), title=f"{score.upper()}, {reference} reference"
            )
            ax.grid(axis="y")
    axes[0, 0].set_ylim(top=1)
    if bars:
        columns = min(len(bars), 5)
        figure.legend(bars.values(), bars, loc="outside upper center", ncols=columns)
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=8)
    return figure
