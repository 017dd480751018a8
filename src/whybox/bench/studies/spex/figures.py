"""The SpEx study's figures."""

from itertools import cycle
from typing import Any

import pandas as pd
from sklearn.datasets import make_moons
from sklearn.preprocessing import scale

from whybox.bench.studies.spex.layout import as_records, skipped, untuned_means
from whybox.bench.studies.spex.partitions import drawn_partitions
from whybox.bench.studies.spex.references import spectral
from whybox.bench.studies.spex.sample import Sample
from whybox.core.seeds import seed_from
from whybox.display.style import CLASS_MARKERS, INK, PALETTE, method_color, panels, styled

_MOON_ROWS, _MOON_NOISE, _MOON_NEIGHBORS = 500, 0.05, 20


def spex_partitions(
    partitions: pd.DataFrame, records: pd.DataFrame, absent: list[str], seed: int
) -> Any:
    """Trees on two-dimensional data

    Each reference is followed by trees with one leaf a class, whose cuts are the lines. ARI is
    against the true classes. See which shapes a few axis-aligned cuts can follow.
    """
    # Two moons, as an illustration, then each of the run's datasets that has two columns.
    X, classes = make_moons(_MOON_ROWS, noise=_MOON_NOISE, random_state=seed_from(seed, "moons"))
    moons = Sample("two moons", X, scale(X), classes)
    first = drawn_partitions(moons, spectral(moons, _MOON_NEIGHBORS), ["x", "y"], seed)
    drawn, left_out = pd.concat([first, partitions]), skipped(records, absent)
    notes = [f"{name}: {status}." for name, status in left_out.itertuples(index=False)]
    known = {*drawn["dataset"], *left_out["dataset"]}
    if others := [name for name in as_records(records)["dataset"].unique() if name not in known]:
        notes.append(f"Not drawn, as their columns are not two numeric ones: {', '.join(others)}.")
    return partition_panels(drawn, notes)


@styled()
def partition_panels(drawn: pd.DataFrame, notes: list[str]) -> Any:
    """A row a dataset, a column a panel. `drawn` has points, and cuts, which have an `x_end`."""
    shape = drawn["dataset"].nunique(), drawn["panel"].nunique()
    figure, axes = panels(*shape, size=(7 / shape[1], 1.75), sharex="row", sharey="row")
    for line, (name, dataset) in zip(axes, drawn.groupby("dataset", sort=False), strict=True):
        first = dataset.iloc[0]
        line[0].set_ylabel(f"{name}\n{first['y_name']}")
        for ax, (title, panel) in zip(line, dataset.groupby("panel", sort=False), strict=True):
            # Numbered from the left, so that a cluster tends to keep its color along the row.
            clusters = sorted((rows for _, rows in panel.groupby("cluster")), key=_position)
            for points, color, marker in zip(clusters, cycle(PALETTE), cycle(CLASS_MARKERS)):
                ax.scatter(points["x"], points["y"], 5, color, marker=marker, linewidths=0)
            for cut in panel.dropna(subset="x_end").itertuples():
                ax.plot([cut.x, cut.x_end], [cut.y, cut.y_end], color=INK, linewidth=0.8)
            ax.set_title(f"{title}\nARI {panel['ari'].iloc[0]:.2f}", fontsize=7.5)
            ax.tick_params(labelsize=7)
            ax.set_xlabel(first["x_name"])
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=8)
    return figure


def _position(points: pd.DataFrame) -> float:
    return points["x"].mean()


def spex_scores(records: pd.DataFrame, absent: list[str]) -> Any:
    """Agreement of explainable clusterings with the true classes

    The upright bar is the untuned reference, and the other marks are its trees, as means over
    seeds. See how far each tree falls below its reference (the paper's Figure 3).
    """
    left_out = skipped(records, absent).itertuples(index=False)
    notes = [f"{name}: {status}." for name, status in left_out]
    return score_marks(untuned_means(records, "quality"), notes)


_SCORE_MARKERS = {
    "reference": "|",
    "spex-clique": "o",
    "spex-refined": "*",
    "spex-knn": "p",
    "cart": "s",
    "cart-weighted": "D",
    "imm": "^",
    "emn": "v",
    "random-cut": "x",
    "kernel-imm": ">",
}


@styled()
def score_marks(means: pd.DataFrame, notes: list[str]) -> Any:
    """A column a reference. `means` has ARI and AMI by dataset, reference and method."""
    datasets, references = list(means["dataset"].unique()), means.groupby("reference", sort=False)
    columns = max(1, len(references))
    size = (7 / columns, 1.1 + 0.2 * len(datasets))
    figure, axes = panels(2, columns, size, sharex=True, sharey=True)
    marks = {}
    for column, (reference, rows) in zip(axes.T, references, strict=False):
        for ax, score in zip(column, ("ari", "ami"), strict=True):
            for method, own in rows.groupby("method", sort=False):
                (marks[method],) = ax.plot(
                    own.set_index("dataset")[score].reindex(datasets).to_numpy(),
                    range(len(datasets)),
                    _SCORE_MARKERS.get(str(method), "h"),
                    color=method_color(str(method)),
                    markersize=12 if method == "reference" else 5,
                    fillstyle="none",
                )
            ax.set_yticks(range(len(datasets)), datasets)
            ax.set(ylim=(len(datasets) - 0.4, -0.6), title=f"{score.upper()}, {reference}")
            ax.grid(axis="y")
    if marks:
        figure.legend(marks.values(), marks, loc="outside upper center", ncols=min(len(marks), 5))
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=8)
    return figure
