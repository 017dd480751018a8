"""What the study's two figures share."""

import math
from typing import Any

import pandas as pd

from whybox.attributions.vectors import min_max
from whybox.render.style import GREY, panels
from whybox.studies.wisca import names

MARK = "★"


def scaled(scores: pd.DataFrame) -> pd.DataFrame:
    """Each method's scores on each case, min-max scaled so that cases can be averaged."""
    by_case = scores.groupby([*names.CASE, "method"])["score"]
    return scores.assign(score=by_case.transform(lambda own: min_max(own.to_numpy())))


def feature_labels(scores: pd.DataFrame, features: pd.Index) -> list[str]:
    expected = set(scores.loc[scores["expected"], "feature"])
    return [f"{MARK} " * (f in expected) + (f if len(f) <= 28 else f[:27] + "…") for f in features]


def one_panel_each(
    titles: list[str], columns: int, size: tuple[float, float]
) -> tuple[Any, dict[str, Any]]:
    columns = max(1, min(columns, len(titles)))
    figure, grid = panels(max(1, math.ceil(len(titles) / columns)), columns, size)
    for axes in grid.flat[len(titles) :]:
        axes.set_axis_off()
    for title, axes in zip(titles, grid.flat, strict=False):
        axes.set_title(title)
    return figure, dict(zip(titles, grid.flat, strict=False))


def say_instead(axes: Any, text: str) -> None:
    axes.set_axis_off()
    axes.text(0.5, 0.5, text, ha="center", va="center", color=GREY, transform=axes.transAxes)


NOT_RUN = "not run:\nrun `snakemake download`"
