"""The `lore_parameters` figure."""

from typing import Any

import pandas as pd

from whybox.render.style import BLUE, GREEN, ORANGE, panels, styled

_PANELS = {
    "mean fitness": {"fitness_same": "same class", "fitness_diff": "other class"},
    "size": {"depth": "tree depth", "conditions": "conditions", "nf": "nf"},
    "distinct rows sent to the model": {"queries": ""},
    "CPU seconds a row": {"cpu_seconds": ""},
}
_AXES = {"generations": "generations G", "size": "neighborhood size N"}


@styled()
def draw(records: pd.DataFrame) -> Any:
    figure, axes = panels(len(_AXES), len(_PANELS), size=(2.8, 2.5))
    for row, (parameter, label) in zip(axes, _AXES.items(), strict=True):
        sweep = records[records["swept"] == parameter].groupby(parameter)
        for ax, (title, lines) in zip(row, _PANELS.items(), strict=True):
            for (measure, name), color in zip(lines.items(), (BLUE, ORANGE, GREEN), strict=False):
                mean, error = sweep[measure].mean(), 1.96 * sweep[measure].sem()
                ax.plot(mean.index, mean, marker="o", markersize=3, color=color, label=name)
                if measure != "cpu_seconds":
                    ax.fill_between(
                        mean.index, mean - error, mean + error, color=color, alpha=0.2, linewidth=0
                    )
            ax.set(xlabel=label, title=title)
            ax.grid(axis="y")
            if title != "mean fitness":
                ax.set_ylim(0, ax.get_ylim()[1] * (1.45 if title == "size" else 1))
            if len(lines) > 1:
                ax.legend(loc="upper left" if title == "size" else "lower right", fontsize=8)
    figure.suptitle(f"LORE on {', '.join(records['dataset'].unique())}; bands are 95% intervals")
    return figure
