"""A rulebook as bars: how many rows each rule takes, and how often the model agrees."""

import textwrap
from typing import Any

from whybox.data.conditions import value_text
from whybox.display.numbers import percent
from whybox.display.style import PALETTE, panels, styled
from whybox.rules.rulebook.listing import Listing

_CHARACTERS, _LINE_INCHES = 62, 0.135


@styled()
def rule_bars(listing: Listing, ax: Any = None) -> Any:
    texts = [f"{k}. {rule.premise}" for k, rule in enumerate(listing.rules[:-1], 1)]
    labels = [textwrap.wrap(text, _CHARACTERS) for text in [*texts, "otherwise"]]
    if ax is None:
        lines = sum(max(len(label), 2) + 1 for label in labels)
        ax = panels(1, 1, (7, 0.9 + _LINE_INCHES * lines))[1][0, 0]
    middles, top = [], 0
    for rule, label in zip(listing.rules, labels, strict=True):
        height = max(len(label), 2) + 1
        middles.append(middle := top + height / 2)
        top += height
        color = PALETTE[listing.classes.index(rule.prediction) % len(PALETTE)]
        ax.barh(middle, rule.share, 1.6, color="white", edgecolor=color)
        ax.barh(middle, rule.share * (rule.precision or 0), 1.6, color=color)
        precision = "unmeasured" if rule.precision is None else percent(rule.precision)
        ax.annotate(
            f"{value_text(rule.prediction)}\nprecision {precision}", (rule.share, middle), (4, 0),
            textcoords="offset points", va="center", fontsize=7.5,
        )  # fmt: skip
    ax.set_yticks(middles, ["\n".join(label) for label in labels], fontsize=7.5)
    ax.set(xlim=(0, 1.6 * max(rule.share for rule in listing.rules)), ylim=(top, 0))
    ax.set_xticks([tick for tick in ax.get_xticks() if tick <= min(1, ax.get_xlim()[1])])
    ax.set_xlabel("Share of rows (filled: the model agrees)")
    ax.tick_params(axis="y", length=0)
    return ax.figure
