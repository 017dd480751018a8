"""The `lore_vs_lime` figure."""

from typing import Any

import pandas as pd

from whybox.render.box_plots import method_boxes
from whybox.render.style import panels, styled
from whybox.studies.rules.lime_best import at_best


@styled()
def draw(records: pd.DataFrame) -> Any:
    datasets = records["dataset"].unique()
    figure, axes = panels(2, len(datasets), size=(2.8, 2.4), sharey=True)
    for row, measure in zip(axes, ("fidelity", "l_fidelity"), strict=True):
        best = at_best(records, measure)
        for ax, dataset in zip(row, datasets, strict=True):
            method_boxes(ax, best[best["dataset"] == dataset], measure)
            ax.set(title=dataset, ylim=(-0.05, 1.05))
        row[0].set_ylabel(measure.replace("_", "-"))
    return figure
