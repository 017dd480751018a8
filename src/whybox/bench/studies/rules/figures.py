"""The rules study's figures."""

from typing import Any

import pandas as pd

from whybox.bench.baselines import CONTROLS, shown
from whybox.bench.plotting import draw_points, mark_of, method_boxes
from whybox.bench.statistics.comparisons import (
    friedman_p,
    p_text,
    pairwise_p,
    scores_by_dataset,
    shared_rows,
)
from whybox.bench.studies.rules.estimates import at_best, counted, estimates, frontier_points
from whybox.bench.studies.rules.measures import FROZEN, MEASURES
from whybox.core.errors import require
from whybox.display.style import GREY, INK, panels, styled

_X, _Y = "heldout_coverage", "perturbation_precision"
_RANKED = ["useful_coverage", "perturbation_precision"]
_SIDES = {
    "majority": "rows of the commonest predicted class",
    "minority": "rows of the other classes",
}


@styled()
def rule_tradeoff(records: pd.DataFrame, precision: float, own: list[str]) -> Any:
    """Precision against coverage

    On the rows that every method explains. Up and to the right is better. Bars are 95% intervals,
    and the dotted line is the precision that was asked.
    """
    data = estimates(shared_rows(records[records["method"] != FROZEN]), ["side"], [_X, _Y])
    figure, axes = panels(1, 2, size=(4.8, 3.9), sharex=True, sharey=True)
    for ax, (side, title) in zip(axes[0], _SIDES.items(), strict=True):
        ax.axhline(precision, color=GREY, linestyle=":", linewidth=1)
        draw_points(ax, data[data["class"] == side], _X, _Y, own)
        ax.set(title=title, xlabel="held-out coverage (log scale)")
        ax.set_xscale("symlog", linthresh=0.001, linscale=0.7)  # linear near zero, so that 0 shows
        ax.set_xlim(0.7 * data[_X].fillna(0).min() - 0.0005, 1.4)
        ax.xaxis.set_major_formatter("{x:g}")
        ax.tick_params(axis="x", which="minor", labelbottom=False)
    axes[0, 0].set_ylabel("perturbation precision")
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


@styled()
def rule_frontier(records: pd.DataFrame, own: list[str]) -> Any:
    """Coverage against measured precision

    Each method is asked for several precisions on the suite, and its points are joined. At the same
    measured precision, higher is better. Bars are 95% intervals.
    """
    figure, axes = panels(1, 2, size=(4.8, 3.9), sharey=True)
    if records.empty:
        figure.suptitle("This run has no suite.")
        return figure
    points = frontier_points(records[~records["method"].isin(CONTROLS)])
    for ax, precision in zip(axes[0], (_Y, "pooled_precision"), strict=True):
        draw_points(ax, points, precision, _X, own)
        ax.set(xlabel=f"measured {MEASURES[precision]}")
    axes[0, 0].set(ylabel="held-out coverage", ylim=(0, None))
    figure.legend(*axes[0, 0].get_legend_handles_labels(), loc="outside right center")
    return figure


@styled()
def rule_ranks(records: pd.DataFrame, own: list[str]) -> Any:
    """Mean ranks over the suite's datasets

    On the rows that every method explains. Rank 1 is best. A black bar joins methods that
    Wilcoxon's signed-rank test, with Holm's correction, does not tell apart at 5%; if Friedman's
    test finds no difference, it joins them all. Perturbation precision alone is won by a control.
    """
    diagram = require("scikit_posthocs", "benchmark").critical_difference_diagram
    methods = records["method"].nunique() if len(records) else 0
    figure, axes = panels(len(_RANKED), 1, size=(7, 1.3 + 0.12 * methods))
    for ax, measure in zip(axes.flat, _RANKED, strict=True):
        scores = (
            scores_by_dataset(counted(shared_rows(records)), measure) if methods else pd.DataFrame()
        )
        if scores.shape[1] < 2 or scores.empty:
            ax.set_title(f"{MEASURES[measure]}: no two methods share a dataset of the suite")
            ax.set_axis_off()
            continue
        ranked = scores.rank(axis=1, ascending=False).mean()
        formats = {
            "label_fmt_left": "{label} ({rank:.2f})",
            "label_fmt_right": "({rank:.2f}) {label}",
        }
        diagram(
            ranked.rename(shown),
            pairwise_p(scores).rename(index=shown, columns=shown),
            ax=ax,
            color_palette=dict.fromkeys(map(shown, scores), INK),
            marker_props={"s": 0},
            text_h_margin=0.1,
            **formats,
        )
        for method, rank in ranked.items():
            ax.plot(rank, 0, zorder=4, clip_on=False, **mark_of(str(method), own))
        friedman = f"Friedman's p: {p_text(friedman_p(scores))}"
        title = f"{MEASURES[measure]}, datasets: {len(scores)}, {friedman}"
        ax.set_title(title, pad=20)
    return figure


@styled()
def lore_vs_lime(records: pd.DataFrame) -> Any:
    """Fidelity of LORE and LIME

    Higher and tighter is better. Boxes span the quartiles, whiskers 5% to 95%, and a diamond is the
    mean.
    """
    datasets = records["dataset"].unique()
    figure, axes = panels(2, len(datasets), size=(2.8, 2.4), sharey=True)
    for row, measure in zip(axes, ("fidelity", "l_fidelity"), strict=True):
        best = at_best(records, measure)
        for ax, dataset in zip(row, datasets, strict=True):
            method_boxes(ax, best[best["dataset"] == dataset], measure)
            ax.set(title=dataset, ylim=(-0.05, 1.05))
        row[0].set_ylabel(measure.replace("_", "-"))
    return figure
