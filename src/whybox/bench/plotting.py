"""Methods in figures. Each has one color and marker, which no other method of its study has."""

import colorsys
from collections.abc import Sequence
from typing import Any

import pandas as pd

from whybox.bench.baselines import shown
from whybox.display.style import INK, method_color

_MARKERS = {
    "certified": "*",
    "whybox": "*",
    "whybox-nearest": "P",
    "whybox-blind": "X",
    "lore": "o",
    "anchor": "s",
    "anchor-tuned": "D",
    "crn": "^",
    "rnd": "v",
    "ris": "<",
    "ros": ">",
    "global": "P",
    "cart-leaf": "p",
    "prim-box": "h",
    "empty": "X",
    "own-values": "x",
    "random-box": "+",
    "dice-random": "s",
    "dice-genetic": "D",
    "nice": "^",
    "wachter": "v",
    "nearest-row": "X",
    "treecf": "p",
    "treecf-tuned": "h",
    "far-jump": "x",
    "random-row": "+",
}
_GOLDEN = 0.618034  # steps of this round the hue circle never repeat, and stay far apart


def mark_of(method: str, own: Sequence[str]) -> dict[str, Any]:
    """`own` lists the user's methods in the order of config, and each gets the next mark."""
    if method not in own:
        marker = _MARKERS.get(method, "o")
        return {
            "color": method_color(method),
            "marker": marker,
            "markersize": 11 if marker == "*" else 6,
        }
    k = own.index(method)
    color = colorsys.hls_to_rgb((0.8 + k * _GOLDEN) % 1, (0.3, 0.55, 0.42)[k % 3], 0.9)
    # Pentagons and stars, then those with more sides.
    return {"color": color, "marker": (5 + k // 2, k % 2, 20), "markersize": 8}


def draw_points(ax: Any, points: pd.DataFrame, x: str, y: str, own: Sequence[str]) -> None:
    """A summary's means with their intervals. A method's points are joined in their order."""
    for method, rows in points.groupby("method", sort=False):
        across, up = (
            [(rows[m] - rows[f"{m}_{end}"]).abs() for end in ("low", "high")] for m in (x, y)
        )
        style = mark_of(str(method), own) | {"linewidth": 1.3, "elinewidth": 0.6}
        label = f" {shown(str(method))}"  # one that starts with "_" would hide
        ax.errorbar(rows[x], rows[y], up, across, label=label, **style)
    ax.grid()


def method_boxes(ax: Any, records: pd.DataFrame, measure: str, own: Sequence[str] = ()) -> None:
    """Boxes span the quartiles and whiskers 5% to 95%; a diamond marks the mean."""
    groups = {
        str(name): values.dropna()
        for name, values in records.groupby("method", sort=False)[measure]
    }
    if not groups:
        return
    drawn = ax.boxplot(
        list(groups.values()),
        tick_labels=list(groups),
        whis=(5, 95),
        widths=0.6,
        patch_artist=True,
        showfliers=False,
        showmeans=True,
        medianprops={"color": INK},
        meanprops={
            "marker": "D",
            "markersize": 4,
            "markerfacecolor": "white",
            "markeredgecolor": INK,
        },
    )
    for box, method in zip(drawn["boxes"], groups, strict=True):
        color = mark_of(method, own)["color"]
        box.set(facecolor=(color, 0.5), edgecolor=color)
    ax.grid(axis="y")
