"""The rules study's figures."""

from itertools import cycle
from typing import Any

import pandas as pd

from whybox.bench.studies.rules.estimates import at_best, estimates
from whybox.bench.studies.rules.methods import FROZEN
from whybox.display.box_plots import method_boxes
from whybox.display.style import GREY, method_color, panels, styled

_X, _Y = "heldout_coverage", "perturbation_precision"
_SIDES = {
    "majority": "rows of the commonest predicted class",
    "minority": "rows of the other classes",
}


@styled()
def tradeoff(records: pd.DataFrame, precision: float) -> Any:
    data = estimates(records[records["method"] != FROZEN], ["side"], [_X, _Y])
    markers = dict(zip(records["method"].unique(), cycle("*osD^v<>PX"), strict=False))
    figure, axes = panels(1, 2, size=(4.8, 3.9), sharex=True, sharey=True)
    for ax, (side, title) in zip(axes[0], _SIDES.items(), strict=True):
        ax.axhline(precision, color=GREY, linestyle=":", linewidth=1)
        for _, point in data[data["class"] == side].iterrows():
            x, y = (
                [[abs(point[m] - point[f"{m}_{end}"])] for end in ("low", "high")] for m in (_X, _Y)
            )
            method = point["method"]
            style = {
                "color": method_color(method),
                "marker": markers[method],
                "markersize": 11 if markers[method] == "*" else 6,
            }
            ax.errorbar(
                point[_X], point[_Y], y, x, label=method, linewidth=0, elinewidth=1, **style
            )
        ax.set(title=title, xlabel="held-out coverage (log scale)")
        ax.set_xscale("symlog", linthresh=0.001, linscale=0.3)  # linear near zero, so that 0 shows
        ax.set_xlim(0.7 * data[_X].min() - 0.0005, 1.4)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.tick_params(axis="x", which="minor", labelbottom=False)
        ax.grid()
    axes[0, 0].set_ylabel("perturbation precision")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


@styled()
def versus_lime(records: pd.DataFrame) -> Any:
    datasets = records["dataset"].unique()
    figure, axes = panels(2, len(datasets), size=(2.8, 2.4), sharey=True)
    for row, measure in zip(axes, ("fidelity", "l_fidelity"), strict=True):
        best = at_best(records, measure)
        for ax, dataset in zip(row, datasets, strict=True):
            method_boxes(ax, best[best["dataset"] == dataset], measure)
            ax.set(title=dataset, ylim=(-0.05, 1.05))
        row[0].set_ylabel(measure.replace("_", "-"))
    return figure
