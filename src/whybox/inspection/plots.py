"""The figures of an overview, a comparison and a shift. Their points are thinned and rounded."""

from __future__ import annotations

import textwrap
from collections.abc import Hashable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from whybox.core.errors import check_count
from whybox.data.conditions import printable, value_text
from whybox.data.dates import Date, Duration, as_days
from whybox.data.frames import Value
from whybox.display import style
from whybox.inspection.stability import NOTABLE

if TYPE_CHECKING:
    from whybox.inspection.comparison import ModelComparison
    from whybox.inspection.effects import Effect, Spread
    from whybox.inspection.overview import Overview
    from whybox.inspection.quality import Quality
    from whybox.inspection.scored import ByRow, Scored
    from whybox.inspection.shift import Shift

_INCHES, _POINTS, _FEWEST_POINTS = 7.6, 600, 5
_CATEGORY_COLORS = (style.GREEN, style.PURPLE, style.OLIVE, style.INDIGO)
_DOT = {"s": 6, "linewidths": 0, "rasterized": True}


@style.styled()
def importance(o: Overview, most: int) -> Any:
    from matplotlib.cm import ScalarMappable
    from matplotlib.colors import LinearSegmentedColormap, to_rgba_array

    figure, axes, columns = _bars_and_swarm(o, most, f"Contribution to the {o._score}", 0.42)
    ramp = LinearSegmentedColormap.from_list("values", [style.BLUE, "#C9B8D8", style.RED])
    shares = pd.DataFrame(o.shares[o._parts.points], columns=list(o.columns))
    axes.set_xlim(_limits(shares[columns].to_numpy()))
    numbers = False
    for y, column in enumerate(columns):
        x, colors = shares[column].to_numpy(), to_rgba_array([style.GREY] * len(shares))
        if spread := o._parts.spread(column):
            if spread.kind != "categories":
                ranks, numbers = _ranks(spread), True
                colors = np.where(np.isnan(ranks)[:, None], colors, ramp(ranks))
            for k, color in _name_clusters(axes, y, x, spread).items():
                colors[spread.of_point == k] = to_rgba_array(color)
        axes.scatter(x, y + 0.1 + _swarm(x, axes.get_xlim()), c=colors, **_DOT)
    if numbers:
        bar = figure.colorbar(ScalarMappable(cmap=ramp), ax=axes, aspect=45, pad=0.01, shrink=0.8)
        bar.set_ticks([0, 1], labels=["low", "high"])
        bar.set_label("A number's value", labelpad=-12)
        bar.outline.set_visible(False)
    return figure


@style.styled()
def comparison(c: ModelComparison, most: int) -> Any:
    figure, axes, columns = _bars_and_swarm(c, most, f"Change in the {c._score}, new less old", 0.3)
    shares = c.shares[:: 1 + len(c.shares) // _POINTS, [*map(c.columns.index, columns)]]
    axes.set_xlim(_limits(shares))
    for y, x in enumerate(shares.T):
        colors = np.select([x > 0, x < 0], [style.RED, style.BLUE], style.GREY)
        axes.scatter(x, y + _swarm(x, axes.get_xlim()), c=colors, **_DOT)
    return figure


def _bars_and_swarm(
    result: ByRow, most: int, label: str, inches: float
) -> tuple[Any, Any, list[Any]]:
    """A figure with the importance drawn, the axes for the swarm, and the columns."""
    sizes = result.importance.head(check_count("most", most))
    size = (_INCHES / 2, 0.9 + inches * len(sizes))
    figure, ((bars, swarm),) = style.panels(1, 2, size, sharey=True, width_ratios=[1, 3])
    _bars(bars, [_name(result, column) for column in sizes.index], sizes.to_numpy(), inches)
    bars.set_xlabel("Importance")
    swarm.axvline(0, color=style.GREY, linewidth=0.6, zorder=0)
    swarm.spines["left"].set_visible(False)
    swarm.tick_params(axis="y", length=0)
    swarm.set_xlabel(_wrapped(label, 70))
    style.note_left_out(figure, len(sizes), len(result.columns))
    return figure, swarm, list(sizes.index)


def _bars(axes: Any, names: list[str], sizes: np.ndarray, inches: float = 0.3) -> None:
    drawn = axes.barh(range(len(sizes)), sizes, 0.18 / inches, color=style.SKY)
    axes.bar_label(
        drawn,
        [f"{size:,.0f}" if size >= 100 else f"{size:.3g}" for size in sizes],
        padding=2,
        fontsize=7,
    )
    axes.set_yticks(range(len(names)), names)
    axes.set(
        ylim=(max(len(names), 1) - 0.4, -0.6),
        xlim=(0, 1.45 * (sizes.max(initial=0) or 1)),
        xticks=[],
    )
    axes.spines["bottom"].set_visible(False)
    axes.tick_params(axis="y", length=0)


def _limits(shares: np.ndarray) -> tuple[float, float]:
    low, high = min(shares.min(), 0), max(shares.max(), 0)
    margin = 0.04 * (high - low) or 1
    return low - margin, high + margin


def _swarm(x: np.ndarray, limits: tuple[float, float]) -> np.ndarray:
    """Points that would cover each other go up and down in turn."""
    slots = pd.Series(np.floor(120 * (x - limits[0]) / np.ptp(limits)))
    turn = slots.groupby(slots).cumcount().to_numpy()
    heights = (turn + 1) // 2 * (-1.0) ** turn
    tallest = np.abs(heights).max(initial=0) + 1
    return 0.27 * np.sign(heights) * (np.abs(heights) / max(tallest, 8)) ** 0.7


def _ranks(spread: Spread) -> np.ndarray:
    """Of each point, from 0 for the column's least value to 1. NaN where it is missing."""
    present = np.array([value is not None for value in spread.values])
    middles = np.where(present, (spread.counts * present).cumsum() - spread.counts / 2, np.nan)
    if not present.any():
        return middles[spread.of_point]
    middles -= np.nanmin(middles)
    return (middles / (np.nanmax(middles) or 1))[spread.of_point]


def _name_clusters(axes: Any, y: int, x: np.ndarray, spread: Spread) -> dict[int, str]:
    """Write the categories, or "missing", that stand out most, where there is room. Give colors."""
    groups = pd.Series(x).groupby(spread.of_point)
    middles = groups.median()[groups.size() >= min(_FEWEST_POINTS, groups.size().max())]
    weight = middles.abs() * groups.size()[middles.index] ** 0.5
    (low, high), taken, colors = axes.get_xlim(), list[tuple[float, float]](), dict[int, str]()
    for k in weight[weight > 0].sort_values(ascending=False, kind="stable").index:
        value = spread.values[k]
        if (spread.kind != "categories" and value is not None) or len(colors) == len(
            _CATEGORY_COLORS
        ):
            continue
        text, side = (
            _short(_value(value), 24),
            0.0 if not taken else np.sign(middles[k] - taken[0][0]),
        )
        reach = (high - low) * 0.0062 * (len(text) + 1.5)
        for nudge in (0, side * reach / 2, side * reach):  # it stays over its points
            at = np.clip(middles[k] + nudge, low + reach, high - reach)
            if all(abs(at - other) >= reach + theirs for other, theirs in taken):
                colors[k] = style.INK if value is None else _CATEGORY_COLORS[len(colors)]
                axes.text(
                    at, y - 0.2, text, color=colors[k], fontsize=6.5, ha="center", va="bottom"
                )
                taken.append((at, reach))
                break
    return colors


@style.styled()
def effects(o: Overview, columns: Sequence[Hashable], most: int) -> Any:
    across, most = min(len(columns), 2), check_count("most", most)
    down = -(-len(columns) // across)
    size = (_INCHES / across, 1.35) if across > 1 else (6.0, 1.9)
    figure, grid = style.panels(2 * down, across, size, height_ratios=[6, 1] * down)
    for k, (top, bottom) in enumerate(zip(grid[::2].flat, grid[1::2].flat, strict=True)):
        if k < len(columns):
            _effect(top, bottom, o, o._parts.effect(columns[k]), most)
            top.set_ylabel(_wrapped(_capital(o._score), 32) if k % across == 0 else "")
        else:
            top.set_visible(False)
            bottom.set_visible(False)
    return figure


def _effect(top: Any, bottom: Any, o: Overview, effect: Effect, most: int) -> None:
    spread, rng = o._parts.spread(effect.column), np.random.default_rng(0)
    counts = dict(zip(spread.values, spread.counts.tolist(), strict=True)) if spread else {}
    bottom.sharex(top)
    if effect.kind == "categories":
        place, width = _categories(top, bottom, effect, counts, most), 0.7
    else:
        place, width = _numbers(top, bottom, effect, counts)
    if spread:
        x = np.array([place.get(value, np.nan) for value in spread.values])[spread.of_point]
        jitter = np.array(
            [width * (value is None or effect.kind == "categories") for value in spread.values]
        )
        x = x + jitter[spread.of_point] * (rng.random(len(x)) - 0.5) * 0.8
        y = o.base + o.shares[o._parts.points, o.columns.index(effect.column)]
        top.scatter(x, y, c=style.SKY, alpha=0.55, **_DOT)
    top.axhline(o.base, color=style.GREY, linewidth=0.6, linestyle=":", zorder=0)
    top.set_title(_name(o, effect.column, 50), loc="left")
    top.tick_params(axis="x", labelbottom=False, length=0)
    top.spines["bottom"].set_visible(False)
    bottom.spines["left"].set_visible(False)
    bottom.set_yticks([])


def _categories(
    top: Any, bottom: Any, effect: Effect, counts: dict[Value, int], most: int
) -> dict[Value, float]:
    """The commonest, from the lowest score to the highest. Gives the place of each."""
    shown = sorted(range(len(effect.values)), key=lambda k: -counts.get(effect.values[k], 0))[:most]
    shown.sort(key=lambda k: effect.scores[k])
    values, x = [effect.values[k] for k in shown], np.arange(len(shown))
    top.hlines(effect.scores[shown], x - 0.38, x + 0.38, color=style.INK, linewidth=1.6, zorder=3)
    if effect.errors is not None:
        top.errorbar(x, effect.scores[shown], effect.errors[shown], fmt="none", color=style.INK)
    bottom.bar(x, [counts.get(value, 0) for value in values], 0.76, color=style.GREY)
    texts = [_short(_value(value), 22) for value in values]
    crowded = max(map(len, texts), default=0) * len(texts) > 52
    slant = {"rotation": 30, "ha": "right", "rotation_mode": "anchor"} if crowded else {}
    bottom.set_xticks(x, texts, fontsize=7, **slant)
    if more := len(effect.values) - len(shown):
        top.set_title(f"{more:,} rarer not shown", loc="right", fontsize=7, color=style.GREY)
    return dict(zip(values, x.tolist(), strict=True))


def _numbers(
    top: Any, bottom: Any, effect: Effect, counts: dict[Value, int]
) -> tuple[dict[Value, float], float]:
    """Gives each value's place, and the width of that for missing values, which is at the right."""
    from matplotlib.ticker import MaxNLocator

    given = pd.Series([value for value in effect.values if value is not None], dtype=object)
    x = given.to_numpy(float) if effect.kind == "numbers" else as_days(given)
    held = np.array([value for value in counts if value is not None], float)
    ends = held if len(held) > 1 else np.append(x, held if len(x) else 0)
    low, high, y = ends.min(), ends.max(), effect.scores[: len(x)]
    span = (high - low) or 1
    if len(x):
        inside = np.unique([low, *x[(low < x) & (x < high)], high])
        at = (x.searchsorted(inside, "right") - 1).clip(min=0)
        line = y[at] if effect.steps else np.interp(inside, x, y)
        top.plot(
            inside,
            line,
            color=style.INK,
            linewidth=1.3,
            drawstyle="steps-post" if effect.steps else "default",
        )
        if effect.errors is not None:
            top.fill_between(
                inside,
                line - effect.errors[at],
                line + effect.errors[at],
                color=style.GREY,
                alpha=0.4,
            )
    weights = [count for value, count in counts.items() if value is not None]
    if len(held) > 30:
        step = np.diff(held).min()
        step *= np.ceil(span / 40 / step)
        bottom.hist(
            held,
            np.arange(low, high + 1.5 * step, step) - np.diff(held).min() / 2,
            weights=weights,
            color=style.GREY,
        )
    else:
        bottom.bar(
            held, weights, min(span / 30, 0.9 * np.diff(held).min(initial=np.inf)), color=style.GREY
        )
    whole = effect.kind != "numbers" or not (x % 1).any()
    ticks = MaxNLocator(
        5 if effect.kind == "numbers" else 3, steps=[1, 2, 5, 10], integer=whole
    ).tick_values(low, low + span)
    ticks = [tick for tick in ticks if low - span / 50 <= tick <= high + span / 50]
    kind = {"dates": Date, "durations": Duration}.get(effect.kind)
    texts = [str(kind(tick)) if kind else f"{tick + 0.0:.10g}" for tick in ticks]
    place: dict[Value, float] = {value: value for value in held.tolist()}
    if None in effect.values or None in counts:
        place[None] = gap = high + 0.16 * span
        ticks, texts = [*ticks, gap], [*texts, "missing"]
        bottom.bar(gap, counts.get(None, 0), span / 30, color=style.GREY)
        top.hlines(
            effect.scores[len(x) :], gap - span / 24, gap + span / 24, color=style.INK, zorder=3
        )
    bottom.set_xticks(ticks, texts)
    return place, span / 12


@style.styled()
def interactions(o: Overview, most: int) -> Any:
    pairs = o._parts.interactions[: check_count("most", most)]
    figure, ((axes,),) = style.panels(1, 1, (6.0, 0.8 + 0.3 * max(len(pairs), 1)))
    names = [f"{_name(o, pair.first)} with {_name(o, pair.second)}" for pair in pairs]
    _bars(axes, names, np.array([pair.strength for pair in pairs]))
    axes.set_xlabel(
        _wrapped(
            f"Mean size of the interaction, in the {o._score}"
            if pairs
            else "No two columns interact",
            60,
        )
    )
    return figure


@style.styled()
def shift(s: Shift, most: int) -> Any:
    columns = list(dict.fromkeys([*s.named, *s.contributions.index]))[: check_count("most", most)]
    frame = s.to_frame().loc[columns]
    size = (_INCHES / 2, 0.9 + 0.27 * len(frame))
    figure, ((left, right),) = style.panels(1, 2, size, sharey=True, width_ratios=[5, 2])
    y, shares = np.arange(len(frame)), frame["contribution"].fillna(0).to_numpy()
    edges = np.where(shares > 0, style.RED, style.BLUE)
    faces = np.where(frame.index.isin(s.moved), edges, "white")
    left.barh(y, shares, 0.65, color=faces, edgecolor=edges, linewidth=0.8)
    left.errorbar(
        shares, y, xerr=1.96 * frame["error"].fillna(0), fmt="none", color=style.INK, linewidth=0.8
    )
    left.axvline(0, color=style.GREY, linewidth=0.6, zorder=0)
    left.set_yticks(y, [_name(s, column) for column in columns])
    left.set(ylim=(len(frame) - 0.4, -0.6), xlabel=_wrapped(f"Change in the mean {s._score}", 60))
    left.use_sticky_edges = False
    drifted = frame.index.isin([d.column for d in s.drifts if d.drifted])
    right.barh(
        y,
        frame["psi"].fillna(0),
        0.65,
        color=np.where(drifted, style.ORANGE, "white"),
        edgecolor=style.ORANGE,
        linewidth=0.8,
    )
    right.axvline(NOTABLE, color=style.GREY, linewidth=0.8, linestyle=":")
    right.set(
        xlabel="Population stability index",
        xlim=(0, 1.1 * max(1.5 * NOTABLE, frame["psi"].fillna(0).max())),
    )
    for axes in (left, right):
        axes.tick_params(axis="y", length=0)
    style.note_left_out(figure, len(frame), len(s.to_frame()))
    return figure


@style.styled()
def calibration(quality: Quality) -> Any:
    figure, ((axes,),) = style.panels(1, 1, (_INCHES, 2.9))
    _, predicted, observed, _ = np.array(quality.calibration).T
    ends = (
        (min(*predicted, *observed), max(*predicted, *observed))
        if quality.about is None
        else (0, 1)
    )
    axes.plot(ends, ends, color=style.GREY, linewidth=0.8, linestyle=":")
    axes.vlines(predicted, *quality.limits(), color=style.BLUE, linewidth=1)
    axes.plot(predicted, observed, "o-", color=style.BLUE, markersize=3.5, linewidth=1)
    if quality.about is None:
        axes.set(xlabel="Mean prediction", ylabel="Mean outcome")
    else:
        about = _short(value_text(quality.about), 24)
        axes.set(xlabel=f"Mean probability of {about}", ylabel=f"Share that is {about}")
    axes.set_box_aspect(0.7)
    return figure


def _name(result: Scored, column: Hashable, most: int = 30) -> str:
    return _short(printable(result.labels.get(column, str(column))), most)


def _value(value: Value) -> str:
    return "missing" if value is None else printable(str(value))


def _short(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def _wrapped(text: str, width: int) -> str:
    return textwrap.fill(text, width, max_lines=3)


def _capital(text: str) -> str:
    return text[:1].upper() + text[1:]
