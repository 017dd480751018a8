"""The WISCA study's figures."""

import math
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.studies.wisca import names
from whybox.display.style import GREY, INK, RED, left_out, method_color, panels, styled
from whybox.papers.wisca.functions import BASELINES
from whybox.papers.wisca.vectors import min_max

_FEATURES, _MOST_SETS = 10, 15  # which fill a page


@styled()
def wisca_rankings(scores: pd.DataFrame, absent: list[str]) -> Any:
    """Every method's scores, with the expected features marked

    The expected features are starred, left of the line, and the highest-scoring others follow. A
    good method is dark on the left and pale on the right. The first seed is shown, and the signed
    baselines are left out. Of over 15 sets, the noisy and the hard ones are drawn before others.
    """
    # The synthetic sets, or in a run without any, the others.
    if scores.empty:
        figure, _ = one_panel_each([], 1, (4, 2))
        say_instead(figure.axes[0], NOT_RUN if absent else "nothing to show in this run")
        return figure
    if (synthetic := scores["group"] != names.REAL).any():
        scores = scores[synthetic]
    # Each seed draws the columns in another order, so only the first is shown.
    scores = scaled(scores[scores["seed"] == scores["seed"].min()])
    signed = [f"{name} (signed)" for name in BASELINES]
    methods = [method for method in scores["method"].unique() if method not in signed]
    groups = scores.groupby("dataset", sort=False)["group"].first()
    first = groups.sort_values(
        key=lambda group: ~group.isin((names.NOISY, names.HARD)), kind="stable"
    )
    datasets = [name for name in groups.index if name in first.index[:_MOST_SETS]]
    size = (min(7 / min(len(datasets), 5), 3.5), 0.75 + 0.12 * len(methods) + 1 / len(datasets))
    figure, grid = one_panel_each(datasets, 5, size)
    for dataset, axes in grid.items():
        own = scores[scores["dataset"] == dataset]
        means = own.pivot_table("score", "method", "feature").reindex(methods)
        expected = own.groupby("feature")["expected"].any()
        order = pd.DataFrame({"expected": expected, "score": means.mean()})
        shown = order.sort_values(["expected", "score"], ascending=False).index[:_FEATURES]
        image = axes.imshow(means[shown], cmap="Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(shown)), feature_labels(own, shown), rotation=90, fontsize=7)
        labelled = axes.get_subplotspec().is_first_col()
        axes.set_yticks(range(len(methods) * labelled), methods * labelled, fontsize=7)
        axes.set_title(f"{dataset} ({len(expected)})" if len(expected) > _FEATURES else dataset)
        if 0 < expected.sum() < len(shown):
            axes.axvline(expected.sum() - 0.5, color=RED)
    label = "score, scaled to [0, 1] and averaged over the models"
    if scores.groupby("dataset")["feature"].nunique().max() > _FEATURES:
        label += f"\n{_FEATURES} columns of each set are shown; its title says how many it has"
    if len(groups) > len(datasets):
        label += f"\n{len(groups) - len(datasets)} of {len(groups)} sets are not drawn"
    figure.colorbar(
        image, ax=figure.axes, location="bottom", shrink=0.5, aspect=50, pad=0.02, label=label
    )
    return figure


_REAL_FEATURES = 8
_OFFSETS = {"wisca": -0.2, "faithful": 0.2}


@styled()
def wisca_real(scores: pd.DataFrame, absent: list[str]) -> Any:
    """The top features of the real datasets

    Bars are means over models and seeds, and dots are single models. A star marks an expected
    feature, such as the one that the paper reports. See whether it leads, and how far the models
    differ.
    """
    if len(scores):
        scores = scores[(scores["group"] == names.REAL) & scores["method"].isin(list(_OFFSETS))]
    datasets = list(scores["dataset"].unique()) if len(scores) else []
    figure, grid = one_panel_each([*datasets, *absent], 2, (3.5, 2.6))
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
    shown = scores.groupby("feature")["score"].mean().nlargest(_REAL_FEATURES).index
    for method, offset in _OFFSETS.items():
        by_model = scores[scores["method"] == method].pivot_table("score", "feature", "model")
        by_model, places = by_model.reindex(shown), np.arange(len(shown)) + offset
        axes.barh(
            places,
            by_model.mean(axis=1),
            0.38,
            color=method_color(method),
            label=method,
            alpha=0.45 if offset < 0 else 1,
        )
        dots = axes.plot(by_model.to_numpy(), places, ".", color=INK, markersize=3)
    dots[0].set_label("one model")
    axes.set_yticks(range(len(shown)), feature_labels(scores, shown))
    note = left_out(len(shown), scores["feature"].nunique())
    axes.set_xlabel(f"score, scaled to [0, 1]\n{note}".strip(), loc="right")
    axes.set(xlim=(0, 1.03), ylim=(len(shown) - 0.4, -0.6))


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
