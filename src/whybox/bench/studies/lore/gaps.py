"""The `lore_protocol` table: how much of each gap to the draft the authors' code explains."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.claims import listed
from whybox.bench.statistics.summary import view_of
from whybox.bench.studies.lore import names
from whybox.bench.studies.lore.draft import TABLES, Figure, figures
from whybox.bench.studies.lore.pooling import WEIGHTS, design, ground, of_paper, pooled
from whybox.bench.studies.lore.tables import DRAFT_NOTE
from whybox.display.numbers import number, with_interval
from whybox.display.table import Table

# Each step has what the one before it has. The last is the whole of the authors' protocol.
_STEPS = {
    "text": "the paper's text",
    "their_measures": "+ their measures",
    "test_split": "+ test split",
    "their_code": "+ label codes",
}


def lore_protocol(
    records: pd.DataFrame, paper: names.Paper, published: dict[str, Any], **by_text: pd.DataFrame
) -> Table:
    """LORE by the paper's text, by the authors' code, and as published

    The authors' scripts differ from their text. From left to right we take on their measures and
    their opt, then the test split as the reference, then black boxes on unscaled label codes, which
    completes their protocol. Explained is the share of the gap between the text and the published
    figure that this closes: below 0 it widens the gap, and above 100% it overshoots. Left is the
    published figure less ours under their protocol, with a 95% interval.
    """
    if records.empty:
        note = "Not run: this run has none of the paper's datasets under its black boxes."
        return Table(pd.DataFrame(columns=["table", "dataset"]), notes=[note])
    runs = dict(list(records.groupby(["experiment", "protocol"])))
    runs |= {(name, names.TEXT): of_paper(own, paper) for name, own in by_text.items()}
    data = pd.DataFrame(row for figure in figures(published) for row in _steps(figure, runs))
    gaps = data[data["gap"]]
    views = {"": _view(gaps)}
    views["Stability, for which the draft has no figures"] = _stability(runs)
    if ("opt", names.LABEL_CODES) in runs:
        views["Their opt with each distance, under their protocol"] = _of_opt(runs)
    sample = runs["neighborhoods", names.TEXT].query("method == 'lore'")
    constant = records[records["constant"] & (records["protocol"] == names.LABEL_CODES)]
    notes = [
        f"Shown are the {len(gaps)} of {len(data)} published figures that the text misses by over "
        "0.05, or a size by over 1. The CSV has all. Their measures score a row without a "
        "counterfactual as 0, and take cl-fidelity on the row's own leaf with the counterfactual's "
        "change made. By the text, opt is a fitness function of the genetic algorithm. Theirs is "
        "shown with the MAD distance. Our tree stays CART, where theirs is C4.5.",
        f"The neighborhoods explain the first {len(sample) // sample.groupby(names.CELL).ngroups} "
        f"test rows of {ground(sample)}, so their first column differs a little from the other "
        "tables. LIME, opt, the distances and stability have fewer rows under the authors' code "
        f"than under the text, so what is explained there includes sampling noise. {WEIGHTS} For "
        "the same rules on fresh rows, see lore_neighborhoods.",
        "Black boxes that give every test row one class on label codes: "
        f"{listed(constant['model'] + ' on ' + constant['dataset']) or 'none'}.",
        DRAFT_NOTE,
        *failure_notes(records.assign(undefined="")),
    ]
    return Table(data, views, notes, list(_finding(gaps)))


def by_their_measures(records: pd.DataFrame) -> pd.DataFrame:
    if "applied_fidelity" not in records:
        return records
    zero = pd.Series(0.0, records.index).where(records["failure"] == "")
    return records.assign(
        c_hit=records["c_hit"].fillna(zero), cl_fidelity=records["applied_fidelity"].fillna(zero)
    )


def _steps(figure: Figure, runs: dict[Any, pd.DataFrame]) -> Iterator[dict[str, Any]]:
    text, on_test, on_codes = (
        runs.get((TABLES[figure.table][2], protocol), pd.DataFrame())
        for protocol in (names.TEXT, names.TEST_SPLIT, names.LABEL_CODES)
    )
    parts = [figure.behind(text, names.OUR_OPT)]
    parts += [by_their_measures(figure.behind(run)) for run in (text, on_test, on_codes)]
    if (both := _cells(parts[0]).merge(_cells(parts[-1]))).empty:
        return
    parts = [part.merge(both) if len(part) else part for part in parts]
    found = {
        step: figure.estimate(part) for step, part in zip(_STEPS, parts, strict=True) if len(part)
    }
    start, end = found["text"].mean, found["their_code"]
    is_gap = abs(figure.theirs - start) > figure.margin
    yield (
        {"table": figure.table, "dataset": figure.dataset or "all", "figure": figure.name}
        | {step: found[step].mean if step in found else np.nan for step in _STEPS}
        | {"published": figure.theirs, "gap": is_gap, "margin": figure.margin}
        | {"explained": (end.mean - start) / (figure.theirs - start) if is_gap else np.nan}
        | {"left": figure.theirs - end.mean}
        | {"left_low": figure.theirs - end.high, "left_high": figure.theirs - end.low}
    )


def _cells(records: pd.DataFrame) -> pd.DataFrame:
    return records.reindex(columns=names.CELL).drop_duplicates().astype(str)


def _view(gaps: pd.DataFrame) -> pd.DataFrame:
    digits = np.where(gaps["margin"] < 1, 3, 1)
    view = gaps[["figure"]].copy()
    for step, label in (_STEPS | {"published": "published"}).items():
        view[label] = list(map(number, gaps[step], digits))
    view["explained"] = [number(100 * x, 0) + "%" * pd.notna(x) for x in gaps["explained"]]
    ends = (gaps[part] for part in ("left", "left_low", "left_high"))
    return view.assign(left=list(map(with_interval, *ends, digits)))


def _stability(runs: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    """Of k runs, one pair in k is a run with itself."""

    def means(records: pd.DataFrame, with_itself: bool) -> pd.Series:
        own = with_itself / records["seeds"]
        records = records.assign(stability=own + (1 - own) * records["stability"])
        groups = records.groupby("method")
        return pd.Series({m: with_interval(*_estimate(part)) for m, part in groups}, dtype=object)

    text, on_codes = runs["anchor", names.TEXT], runs["anchor", names.LABEL_CODES]
    steps = {"text": means(text, False), "their_measures": means(text, True)}
    view = pd.DataFrame(steps | {"their_code": means(on_codes, True)})
    return view.rename(columns=_STEPS).rename_axis("method").reset_index()


def _of_opt(runs: dict[Any, pd.DataFrame]) -> pd.DataFrame:
    records, measures = runs["opt", names.LABEL_CODES], ["nf", "c_hit", "cl_fidelity"]
    theirs = by_their_measures(records[records["method"].isin([names.MAD_OPT, names.MIXED_OPT])])
    means = pooled(theirs, ["dataset", "method"], measures)
    return view_of(means, ["dataset", "method"], {m: names.heading(m) for m in measures})


def _estimate(records: pd.DataFrame) -> tuple[float, float, float]:
    return design(records).estimate(records, "stability", (0, 1))[:3]


def _finding(gaps: pd.DataFrame) -> Iterator[str]:
    if len(gaps):
        closed = gaps["left"].abs() <= gaps["margin"]
        halved = ~closed & ((1 - gaps["explained"]).abs() <= 0.5)
        past = ~closed & ~halved & (gaps["explained"] > 1)
        yield (
            f"Of {len(gaps)} gaps to LORE's published figures, the protocol of the authors' code "
            f"closes {closed.sum()}, at least halves {halved.sum()} and overshoots {past.sum()}."
        )
