"""What an overview, a comparison and a shift say to a reader."""

from __future__ import annotations

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from whybox.data.conditions import name_text, value_text, value_words
from whybox.data.frames import Value
from whybox.data.rule import Rule
from whybox.display.description import Aside, Bar, Block, Figure, Section, Table
from whybox.display.numbers import number, percent
from whybox.display.phrases import condition_words, predicate
from whybox.inspection import plots
from whybox.inspection.stability import NOTABLE

if TYPE_CHECKING:
    from whybox.attributions.directed import Score
    from whybox.inspection.comparison import ModelComparison
    from whybox.inspection.overview import Overview
    from whybox.inspection.scored import ByRow, Scored
    from whybox.inspection.shift import Shift

Rows = list[list[str | Bar]]
_NAMED, _LISTED, _DRAWN = 3, 8, 6
_FEWEST_POINTS, _ONE_WAY = 5, 0.6  # rows of a category; a rank correlation


def method_notes(
    score: Score, exact: bool, taken: int, rows: int, why: str = ""
) -> tuple[str, ...]:
    notes, read = [f"{why}."] * bool(why) + _calibrated(score), score.ask is None
    if not exact:
        why = "The trees are deep" if read else "The model is asked, and not read"
        notes.append(f"{why}, so the contributions are estimates. Their noise adds to importance.")
    if taken < rows:
        notes.append(f"The contributions are of a sample of {taken:,} of the {rows:,} rows.")
    return tuple(notes)


def shift_notes(score: Score, exact: bool, taken: int, rows: int) -> tuple[str, ...]:
    how = "the model's answers on mixed rows" if score.ask else "a sample of the rows"
    how += f", for {taken:,} of the {rows:,} rows" * bool(score.ask and taken < rows)
    estimated = f"The contributions are estimated from {how}. Their errors allow for that."
    return (*_calibrated(score), *[estimated] * (not exact))


def _calibrated(score: Score) -> list[str]:
    return ["The score is the model's before its calibration."] * score.calibrated


def amount(value: float, like: float | None = None, signed: bool = False) -> str:
    """With the decimals that give `like` three digits."""
    size = abs(like or value) or 1
    return "+" * bool(signed and value > 0) + number(
        value, max(0, 2 - math.floor(math.log10(size)))
    )


def listing(items: Iterable[str]) -> str:
    *first, last = items
    return f"{', '.join(first)} and {last}" if first else last


def overview(o: Overview) -> list[Section]:
    lead = (
        f"The score is the {o._score}, with a mean of {amount(o.base)} over the reference. "
        f"A column's importance is the mean size of its contribution, over {len(o.shares):,} rows."
    )
    table = _importance(o, "The score is", partial(_direction, o))
    swarm = Figure(
        "Each point is a row. Right of 0, its value of that column raises the score. Grey "
        "points have a category that is not named, or no value.",
        o.plot,
    )
    sections = [Section("What matters", [matters(o), lead, table, *map(Aside, o.notes), swarm])]
    drawn = [c for c in o.importance.index[o.importance > 0] if o._parts.spread(c)][:_DRAWN]
    if drawn:
        caption = (
            "The line or bar is the mean score over the reference, with the column set to that "
            "value. Points are the mean plus a row's contribution. Below is where the rows lie."
        )
        figure = Figure(caption, lambda: plots.effects(o, drawn, _LISTED))
        sections.append(Section("Effects", [figure]))
    sections.append(Section("Interactions", [strongest_pair(o), *_pairs(o)]))
    if o.error is not None:
        sections.append(Section("Where it errs most", [weakest(o), *_weak(o)]))
    return sections


def matters(o: Overview) -> str:
    shares = o.to_frame()["share"]
    if not len(top := shares[shares > 0].head(_NAMED)):
        return "No column moves the score of these rows."
    named = listing(f"{o._said(column)} ({percent(share)})" for column, share in top.items())
    return f"By share of all importance, the model leans most on {named}."


def _importance(result: ByRow, heading: str, remark: Callable[[Hashable], str]) -> Table:
    sizes = result.importance
    top, rows = sizes[sizes > 0].head(_LISTED), Rows()
    for column, size in top.items():
        bar = Bar(amount(size, top.iloc[0]), size / top.iloc[0])
        rows.append([name_text(column), bar, remark(column)])
    if more := int((sizes > 0).sum()) - len(top):
        rows.append([f"{more:,} more", amount(sizes.iloc[len(top) :].sum(), top.iloc[0]), ""])
    return Table(["Column", "Importance", heading], rows)


def _direction(o: Overview, column: Hashable) -> str:
    if (spread := o._parts.spread(column)) is None:
        return ""
    shares = pd.Series(o.shares[o._parts.points, o.columns.index(column)])
    if spread.kind == "categories":
        groups = shares.groupby(spread.of_point)
        means = groups.mean()[groups.size() >= _FEWEST_POINTS]
        if means.nunique() < 2:
            return ""
        high, low = (value_words(spread.values[k]) for k in (means.idxmax(), means.idxmin()))
        return f"highest for {high}, lowest for {low}"
    values = pd.Series(np.array(spread.values, float)[spread.of_point])
    if min(values.nunique(), shares[values.notna()].nunique()) < 2:
        return ""
    # Rows that share the commonest value, as 0 may be, would drown the others.
    means = shares.groupby(values).mean()
    rank = means.corr(means.index.to_series(), "spearman") if means.nunique() > 1 else 0
    if abs(rank) < _ONE_WAY:
        if spread.kind != "numbers" or values.value_counts(normalize=True).max() > 0.2:
            return "uneven"
        fifths = pd.DataFrame({"at": values, "share": shares}).groupby(
            pd.qcut(values.rank(method="first"), 5), observed=True
        )
        peak = fifths["at"].quantile(0.5, "lower").iloc[fifths["share"].mean().argmax()]
        return f"uneven, and highest near {value_text(peak)}"
    larger = "later dates" if spread.kind == "dates" else "higher values"
    return f"{'higher' if rank > 0 else 'lower'} for {larger}"


def strongest_pair(o: Overview) -> str:
    if not (pairs := o._parts.interactions):
        return "No two columns were found to interact: each adds to the score by itself."
    first, second, strength, _ = pairs[0]
    return (
        f"The strongest interaction is of {o._said(first)} with {o._said(second)}: "
        f"{amount(strength)}, where the largest importance is {amount(o.importance.iloc[0])}."
    )


def _pairs(o: Overview) -> list[Block]:
    pairs, rows = o._parts.interactions[:5], Rows()
    for first, second, strength, error in pairs:
        largest = pairs[0].strength
        text = amount(strength, largest) + f" ± {amount(error, largest)}" * bool(error)
        rows.append([f"{name_text(first)} with {name_text(second)}", Bar(text, strength / largest)])
    return [Table(["Pair", "Strength"], rows)]


def weakest(o: Overview) -> str:
    assert o.error is not None
    if not o.weak_segments:
        return (
            f"Its {_error_name(o)} is {_error(o, o.error)}. No short rule was found under which it "
            "errs more than chance explains."
        )
    worst = o.weak_segments[0]
    return (
        f"Where {_where(o, worst.rule)}, its {_error_name(o)} is {_error(o, worst.error)}, against "
        f"{_error(o, worst.elsewhere)} elsewhere. That is {percent(worst.share)} of the rows."
    )


def _weak(o: Overview) -> list[Block]:
    rows: Rows = [
        [
            _lines(s.rule),
            Bar(percent(s.share), s.share),
            *(_error(o, error) for error in (s.error, s.error_lower, s.elsewhere)),
        ]
        for s in o.weak_segments
    ]
    how = "Each was found on half of the rows, and its errors are measured on the other half."
    return [
        Table(["Segment", "Rows", "Error", "At least", "Elsewhere"], rows),
        Aside(how * bool(rows)),
    ]


def _error_name(o: Overview) -> str:
    return "error rate" if o.error_kind == "decisions" else "mean absolute error"


def _error(o: Overview, error: float) -> str:
    return percent(error) if o.error_kind == "decisions" else amount(error, o.error)


def _where(result: Scored, rule: Rule) -> str:
    return ", and ".join(f"{result._said(c.feature)} {predicate(c)}" for c in rule.conditions)


def _lines(rule: Rule) -> str:
    return "\nand ".join(map(condition_words, rule.conditions))


def comparison(c: ModelComparison) -> list[Section]:
    sections = [Section("What changes", [changes(c), who_was_right(c), _transitions(c)])]
    means = c.to_frame()["mean"]
    table = _importance(c, "Mean change", lambda k: amount(means[k], c.importance.iloc[0], True))
    mean = c.base + means.sum()
    lead = (
        f"The {c._score} changes by {amount(mean, signed=True)} on average. A column's "
        "importance is the mean size of the change in its contribution."
    )
    caption = "Each point is a row. Right of 0, the new model scores it higher for that column."
    blocks: list[Block] = [movers(c), lead, table, *map(Aside, c.notes), Figure(caption, c.plot)]
    sections.append(Section("Which columns moved the scores", blocks if table.rows else blocks[:1]))
    if c.changed:
        sections.append(Section("Where", [where_changed(c), *_change_rules(c)]))
    return sections


def changes(c: ModelComparison) -> str:
    total, kinds = c.counts.sum(), _kinds(c)
    moved = f"by more than {value_words(c.tolerance)}"
    if not kinds:
        what = "decision changes" if c.tolerance is None else f"prediction moves {moved}"
        return f"No {what} on these {total:,} rows."
    count = f"{sum(n for n, *_ in kinds):,} of {total:,}"
    if c.tolerance is None:
        ways = (f"{n:,} from {value_text(a)} to {value_text(b)}" for n, a, b in kinds[:_NAMED])
        rest = ["others"] * (len(kinds) > _NAMED)
        return f"{count} decisions change ({percent(c.changed)}): {listing([*ways, *rest])}."
    ways = (f"{n:,} {'is' if n == 1 else 'are'} {after}" for n, _, after in kinds)
    return f"{count} predictions move {moved} ({percent(c.changed)}): {listing(ways)}."


def _kinds(c: ModelComparison) -> list[tuple[int, Value, Value]]:
    cells = [(a, b) for a, b in np.argwhere(c.counts) if a != b]
    found = [(int(c.counts[a, b]), c.decisions[a], c.decisions[b]) for a, b in cells]
    return sorted(found, key=lambda kind: -kind[0])


def _transitions(c: ModelComparison) -> Block:
    if c.tolerance is not None or not c.changed or len(c.decisions) > _LISTED:
        return ""
    names = list(map(value_text, c.decisions))
    rows = [[name, *(f"{n:,}" for n in row)] for name, row in zip(names, c.counts, strict=True)]
    return Table(["Old decision", *(f"Now {name}" for name in names)], rows)


def who_was_right(c: ModelComparison) -> str:
    if (right := c.right) is None or not right.rows:
        return ""
    word, show = ("right", percent) if c.tolerance is None else ("closer", amount)
    error = "error rate" if c.tolerance is None else "mean absolute error"
    better = "new" if right.low > 0.5 else "old" if right.high < 0.5 else None
    return (
        f"On the changed rows, the new model is {word} on {right.new:,} and the old on "
        f"{right.old:,}. "
        + (f"The {better} one is better there" if better else "Chance could explain that")
        + f": the new model's share is between {percent(right.low)} and {percent(right.high)} "
        f"(McNemar, 95%). Over all rows, the {error} "
        f"goes from {show(right.old_error)} to {show(right.new_error)}."
    )


def movers(c: ModelComparison) -> str:
    shares = c.to_frame()["share"]
    if not len(top := shares[shares > 0].head(_NAMED)):
        if c.base:
            return f"Every row's {c._score} changes by {amount(c.base, signed=True)}."
        return "The two models give these rows the same scores."
    named = listing(f"{c._said(column)} ({percent(share)})" for column, share in top.items())
    return f"By share of all change in the contributions, the scores moved most with {named}."


def where_changed(c: ModelComparison) -> str:
    if not c.rules:
        return "No short rule was found for where the changes lie."
    first = max(c.rules, key=lambda found: found.precision * found.recall)
    if c.tolerance is None:
        change = f"go from {value_text(first.before)} to {value_text(first.after)}"
    else:
        change = f"get a {first.rule.prediction} prediction"
    return (
        f"Where {_where(c, first.rule)}, {percent(first.precision)} of rows {change}. That covers "
        f"{percent(first.recall)} of such changes."
    )


def _change_rules(c: ModelComparison) -> list[Block]:
    show: Callable[[Any], str] = value_text if c.tolerance is None else amount
    rows: Rows = [
        [
            _lines(s.rule),
            f"{show(s.before)} to {show(s.after)}",
            Bar(f"{percent(s.precision)} of {s.rows:,}", s.precision),
            percent(s.recall),
        ]
        for s in c.rules
    ]
    how = "Each rule was found on half of the rows, and its precision is measured on the others."
    return [Table(["Rule", "Change", "Precision", "Covers"], rows), Aside(how * bool(rows))]


def shift(s: Shift) -> list[Section]:
    psi, contributions = s.psi, s.contributions
    largest = max(abs(contributions.iloc[0]), s.errors.max())
    listed = dict.fromkeys(
        [*contributions[contributions != 0].index[:_LISTED], *s.named[: 2 * _LISTED]]
    )
    rows: Rows = [
        [
            name_text(column),
            f"{amount(contributions[column], largest, True)} ± {amount(s.errors[column], largest)}"
            if column in contributions.index
            else "",
            "yes" * (column in s.moved),
            number(psi[column]) if column in psi.index else "",
        ]
        for column in listed
    ]
    table = Table(["Column", "Contribution", "Beyond chance", "Stability index"], rows)
    limits = (
        "The contributions add up to the change, each ± its standard error. None of this says "
        "whether the model is still right."
    )
    caption = (
        "Bars have 95% intervals, and are filled where chance does not explain them, with all "
        f"columns counted. The dotted line is at an index of {NOTABLE}."
    )
    blocks: list[Block] = [*shift_findings(s), table, *map(Aside, [limits, *s.notes])]
    return [Section("What has moved", blocks + [Figure(caption, s.plot)] * bool(rows))]


def shift_findings(s: Shift) -> Iterator[str]:
    change = s.after - s.before
    like = min(abs(change) * 10, max(abs(s.before), abs(s.after))) or s.before
    yield (
        f"The mean {s._score} is {amount(s.before, like)} on the {s.rows[0]:,} reference rows, and "
        f"{amount(s.after, like)} on the {s.rows[1]:,} new rows.{_rate(s)}"
    )
    if s.moved:
        each = (
            f"{s._said(c)} ({amount(s.contributions[c], like, True)})" for c in s.moved[:_LISTED]
        )
        yield f"Beyond chance, it was moved by {listing(each)}."
    else:
        yield "No column moved it by more than chance explains."
    if others := [d for d in s.drifts if d.drifted and d.column not in s.moved][:_LISTED]:
        each = (f"{s._said(d.column)} (stability index {d.psi:.2f})" for d in others)
        yield f"Values have shifted, with no clear effect on the mean, in {listing(each)}."
    for d in s.drifts:
        if d.new_share:
            named = f": {', '.join(map(value_text, d.new_categories))}" * bool(d.new_categories)
            where = f"In {percent(d.new_share)} of the new rows"
            yield f"{where}, {s._said(d.column)} has a category that the reference lacks{named}."
        if d.missing_changed or (d.missing_after and not d.missing_before):
            yield (
                f"{s._said(d.column)} is missing in {percent(d.missing_after)} of the new rows, "
                f"and in {percent(d.missing_before)} of the reference."
            )


def _rate(s: Shift) -> str:
    if not s.rates:
        return ""
    decision: Any = s.toward if s.toward in s.rates else list(s.rates)[-1]
    before, after = map(percent, s.rates[decision])
    return f" The share decided {value_text(decision)} goes from {before} to {after}."
