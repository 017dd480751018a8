"""The `lore_boxplots` figure."""

from typing import Any

import pandas as pd

from whybox.render.box_plots import method_boxes
from whybox.render.style import panels, styled

_MEASURES = {
    "fidelity": "fidelity",
    "l_fidelity": "l-fidelity",
    "c_hit": "c-hit",
    "cl_fidelity": "cl-fidelity",
    "depth": "tree depth",
    "conditions": "conditions in the rule",
}


@styled()
def draw(records: pd.DataFrame) -> Any:
    figure, axes = panels(2, 3, size=(3.4, 2.6))
    for ax, (measure, title) in zip(axes.flat, _MEASURES.items(), strict=True):
        method_boxes(ax, records, measure)
        ax.set_title(title)
    return figure
