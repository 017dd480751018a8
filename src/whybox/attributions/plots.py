"""A consensus as a figure: scores, how sure their order is, and who had the say."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from whybox.attributions.text import headline
from whybox.core.errors import check_count
from whybox.data.conditions import printable
from whybox.display.style import INK, method_color, panels, styled

if TYPE_CHECKING:
    from whybox.attributions.result import Consensus


def consensus_figure(consensus: Consensus, top: int) -> Any:
    shown = consensus.to_frame().head(check_count("top", top))
    places, color = np.arange(len(shown)), method_color(consensus.method)
    weights = consensus.weights.sort_values(ascending=False, kind="stable")
    with styled():
        height = 1.3 + 0.22 * max(len(shown), len(weights))
        figure, ((scores, ranks, say),) = panels(1, 3, (3.3, height), width_ratios=[3, 2, 2])
        figure.suptitle(headline(consensus))
        scores.barh(places, shown["score"], color=color)
        scores.set_yticks(places, [_shortened(printable(str(name))) for name in shown.index])
        scores.set(xlabel="score", ylim=(len(shown) - 0.4, -0.6))
        ranks.hlines(places, shown["low"], shown["high"], color=color, linewidth=2)
        ranks.plot(shown["rank"], places, "o", color=INK, markersize=3)
        ranks.set(xlabel="rank, with its 95% interval", yticks=[], ylim=scores.get_ylim())
        ranks.locator_params(axis="x", integer=True)
        ranks.grid(axis="x")
        bars = say.barh(
            list(map(printable, weights.index)),
            weights,
            color=list(map(method_color, weights.index)),
        )
        say.bar_label(bars, fmt="%.2f", padding=2)
        say.set(xlabel="weight", xlim=(0, 1.25 * weights.max()), ylim=(len(weights) - 0.4, -0.6))
    return figure


def _shortened(name: str, width: int = 36) -> str:
    return name if len(name) <= width else name[: width - 1] + "…"
