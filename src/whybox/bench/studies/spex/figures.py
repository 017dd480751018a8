"""The SpEx study's figures."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.datasets import make_moons
from sklearn.preprocessing import scale

from whybox.bench.studies.spex.layout import as_records, skipped, untuned_means
from whybox.bench.studies.spex.partitions import drawn_partitions
from whybox.bench.studies.spex.references import spectral
from whybox.bench.studies.spex.sample import Sample
from whybox.core.seeds import seed_from
from whybox.display.style import INK, PALETTE, method_color, panels, styled

_MOON_ROWS, _MOON_NOISE, _MOON_NEIGHBORS = 500, 0.05, 20


def spex_partitions(
    partitions: pd.DataFrame, records: pd.DataFrame, absent: list[str], seed: int
) -> Any:
    """Two moons, as an illustration, then each of the run's datasets that has two columns."""
    X, classes = make_moons(_MOON_ROWS, noise=_MOON_NOISE, random_state=seed_from(seed, "moons"))
    moons = Sample("two moons", X, scale(X), classes)
    first = drawn_partitions(moons, spectral(moons, _MOON_NEIGHBORS), ["x", "y"], seed)
    drawn, left_out = pd.concat([first, partitions]), skipped(records, absent)
    notes = [f"{name}: {status}." for name, status in left_out.itertuples(index=False)]
    known = {*drawn["dataset"], *left_out["dataset"]}
    if others := [name for name in as_records(records)["dataset"].unique() if name not in known]:
        notes.append(f"Not drawn, as their columns are not two numeric ones: {', '.join(others)}.")
    return partition_panels(drawn, notes)


_MARKERS = "o^sD"  # for more clusters than colors


@styled()
def partition_panels(drawn: pd.DataFrame, notes: list[str]) -> Any:
    """A row a dataset, a column a panel. `drawn` has points, and cuts, which have an `x_end`."""
    shape = drawn["dataset"].nunique(), drawn["panel"].nunique()
    figure, axes = panels(*shape, size=(1.9, 2.15), sharex="row", sharey="row")
    for line, (name, dataset) in zip(axes, drawn.groupby("dataset", sort=False), strict=True):
        first = dataset.iloc[0]
        line[0].set_ylabel(f"{name}\n{first['y_name']}")
        for ax, (title, panel) in zip(line, dataset.groupby("panel", sort=False), strict=True):
            # Numbered from the left, so that a cluster tends to keep its color along the row.
            clusters = sorted((rows for _, rows in panel.groupby("cluster")), key=_position)
            for number, points in enumerate(clusters):
                turn, color = divmod(number, len(PALETTE))
                style = {"c": PALETTE[color], "marker": _MARKERS[turn % len(_MARKERS)]}
                ax.scatter(points["x"], points["y"], s=6, linewidths=0, **style)
            for cut in panel.dropna(subset="x_end").itertuples():
                ax.plot([cut.x, cut.x_end], [cut.y, cut.y_end], color=INK, linewidth=0.8)
            ax.set_title(f"{title}\nARI {panel['ari'].iloc[0]:.2f}", fontsize=9)
            ax.set_xlabel(first["x_name"])
    if notes:
        figure.supxlabel("\n".join(notes), fontsize=8)
    return figure


def _position(points: pd.DataFrame) -> float:
    return points["x"].mean()


def spex_scores(records: pd.DataFrame, absent: list[str]) -> Any:
    left_out = skipped(records, absent).itertuples(index=False)
    notes = [f"{name}: {status}." for name, status in left_out]
    return score_bars(untuned_means(records, "quality"), notes)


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
