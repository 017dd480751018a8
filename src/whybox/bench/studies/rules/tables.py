"""The tables of the rules study."""

from typing import Any

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.peers.baselines import BASELINES
from whybox.bench.statistics.summary import our_rows
from whybox.bench.studies.lore.tables import DRAFT_NOTE
from whybox.bench.studies.rules.estimates import KEYS, at_best, estimates
from whybox.bench.studies.rules.measures import (
    COST,
    COUNTERFACTUALS,
    EFFORT,
    MEASURES,
    RECOVERY,
    RULES,
    TRUST,
)
from whybox.bench.studies.rules.methods import FROZEN
from whybox.display.numbers import number, with_interval
from whybox.display.table import Table

_READING = (
    "Cells are means with 95% bootstrap intervals, with each dataset's predicted classes "
    "weighing the same. Where fewer rows than all are behind a mean, their number follows in "
    "parentheses: held-out precision is undefined for a rule that covers no other test row, "
    "stability is measured on a subset, and changes and distances need a counterfactual that "
    "flips. n/a: no row has the measure."
)
_BASELINES = [*BASELINES, "global", FROZEN]
_CORE = ["perturbation_precision", "heldout_precision", "heldout_coverage", "conditions"]
_AGAINST_LIME = {
    "hit": "hit",
    "published_hit": "published hit",
    "fidelity": "fidelity",
    "l_fidelity": "l-fidelity",
}


def _view(
    data: pd.DataFrame, keys: list[str], measures: Any, intervals: bool = True
) -> pd.DataFrame:
    view = data[[*keys, "rows"]].rename(columns={"model": "black box"})
    for m in measures:
        digits = {
            "conditions": 2,
            "cf_changes": 2,
            "calls": 1,
            "queries": 0,
            "heldout_coverage": 4,
        }.get(m, 3)
        cells = zip(
            data[m], data[f"{m}_low"], data[f"{m}_high"], data[f"{m}_n"], data["rows"], strict=True
        )
        view[MEASURES[m]] = [
            (with_interval(mean, low, high, digits) if intervals else number(mean, digits))
            + (f" ({n})" if 0 < n < rows else "")
            for mean, low, high, n, rows in cells
        ]
    return view


def _themed_views(overall: pd.DataFrame) -> dict[str, pd.DataFrame]:
    rules = overall[overall["method"] != FROZEN]
    offering = overall[overall["cf_offered_n"] > 0]
    return {
        "Rules": _view(rules, ["method"], _CORE),
        "Rules: hits, and covering no other row": _view(rules, ["method"], ["hit", "covers_none"]),
        "Stability and certificates": _view(rules, ["method"], TRUST),
        "Counterfactuals": _view(offering, ["method"], COUNTERFACTUALS),
        "Counterfactuals that flip": _view(offering, ["method"], EFFORT),
        "Cost a row": _view(rules, ["method"], COST, intervals=False),
    }


def leaderboard(records: pd.DataFrame) -> Table:
    measures = [*RULES, *TRUST, *COUNTERFACTUALS, *EFFORT, *COST]
    overall, by_side, by_class = (
        estimates(records, by, measures) for by in ([], ["side"], ["dataset", "prediction"])
    )
    contenders = by_class[~by_class["method"].isin(_BASELINES)]
    views = _themed_views(overall) | {
        "By class: the one that each model predicts most, and the others": _view(
            by_side[by_side["method"] != FROZEN], ["class", "method"], _CORE
        ),
        "By dataset and predicted class (intervals, and the other methods, are in the CSV)": _view(
            contenders,
            ["dataset", "class", "method"],
            [*_CORE, "covers_none", "certified"],
            intervals=False,
        ),
    }
    frozen = (
        f"{FROZEN} is told the dataset's immutable columns; the others are not, so only its "
        "changes to them are violations."
    )
    return Table(
        pd.concat([overall, by_side, by_class]), views, [_READING, frozen, *failure_notes(records)]
    )


def recovery(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    measures = [*RECOVERY, *RULES, *TRUST, *COUNTERFACTUALS, *EFFORT, *COST]
    overall, by_box, by_class = (
        estimates(records, by, measures) for by in ([], ["dataset"], ["dataset", "prediction"])
    )
    shown = by_box[~by_box["method"].isin(_BASELINES)].rename(columns={"dataset": "rule set"})
    views = {
        "Recovery of the true features": _view(overall, ["method"], RECOVERY),
        "By rule set": _view(
            shown,
            ["rule set", "method"],
            [*RECOVERY, "perturbation_precision", "heldout_coverage"],
            intervals=False,
        ),
    } | _themed_views(overall)
    return Table(pd.concat([overall, by_box, by_class]), views, [_READING, *failure_notes(records)])


def versus_anchor(records: pd.DataFrame) -> Table:
    both = records[records["method"].isin(["lore", "anchor"])]
    measures = ["own_precision", "perturbation_precision", "heldout_coverage", "stability"]
    data = pd.concat([estimates(both, by, measures) for by in ([], ["dataset", "model"])])
    note = (
        "Own precision is the paper's: on LORE's neighborhood, and on Anchor's samples. "
        "Perturbation precision is on a fresh sample, drawn the same way for both. The paper's "
        "draft has no figures for Anchor."
    )
    view = _view(data, [k for k in KEYS if k != "class"], measures)
    return Table(data, {"": view}, [_READING, note, *failure_notes(both)])


def versus_lime(records: pd.DataFrame, published: dict[str, Any]) -> Table:
    by, measures = ["dataset", "model", "method"], ["hit", "fidelity", "l_fidelity"]
    data = our_rows(at_best(records, "hit"), by, ["hit"])
    for measure in measures[1:]:
        data = data.merge(
            our_rows(at_best(records, measure), by, [measure]).drop(
                columns=["source", "rows", "failed"]
            )
        )
    theirs = {
        (d, m, method): hit
        for d, models in published.items()
        for m, pair in models.items()
        for method, hit in pair.items()
    }
    data["published_hit"] = [
        theirs.get(key, float("nan")) for key in data[by].itertuples(index=False, name=None)
    ]
    view = _side_by_side(data)
    note = (
        f"Cells are LORE / LIME, over the first {data['rows'].max()} test rows. LIME is shown at "
        "its best number of features, from 2 to 10, for each cell. Each method is scored on its "
        "own sample. In parentheses: rows where a measure is undefined, which are left out."
    )
    return Table(data, {"": view}, [note, DRAFT_NOTE, *failure_notes(records)])


def _side_by_side(data: pd.DataFrame) -> pd.DataFrame:
    """Cells of "LORE's / LIME's", a row for each dataset and black box."""
    cells = data[["dataset", "model", "method"]].copy()
    for measure, heading in _AGAINST_LIME.items():
        undefined = data.get(f"{measure}_undefined", [0] * len(data))
        cells[heading] = [
            number(mean) + (f" ({n})" if n else "")
            for mean, n in zip(data[measure], undefined, strict=True)
        ]
    lore, lime = (
        cells[cells["method"] == method].drop(columns="method").set_index(["dataset", "model"])
        for method in ("lore", "lime")
    )
    view = lore + " / " + lime.reindex(lore.index)
    return view.reset_index().rename(columns={"model": "black box"})


def examples(records: pd.DataFrame, lime: pd.DataFrame) -> Table:
    """The first row of each predicted class, for each dataset's forest or first black box."""
    model = "rf" if "rf" in set(records["model"]) else records["model"].iloc[0]
    records = records[(records["model"] == model) & ~records["method"].isin([*_BASELINES, "empty"])]
    key = ["dataset", "model", "row"]
    chosen = records.drop_duplicates(["dataset", "prediction"])[[*key, "prediction"]]
    weights = (
        lime[lime["method"] == "lime"].drop_duplicates(key)[[*key, "method", "rule"]].merge(chosen)
    )
    columns = ["method", "rule", "perturbation_precision", "heldout_coverage", "counterfactual"]
    data = pd.concat([records.merge(chosen)[[*key, "prediction", *columns]], weights]).fillna(
        {"counterfactual": ""}
    )
    views = {
        f"{dataset}, row {row}: the {model} says {prediction}": group[columns].rename(
            columns=MEASURES | {"rule": "explanation", "counterfactual": "first counterfactual"}
        )
        for (dataset, row, prediction), group in data.groupby(
            ["dataset", "row", "prediction"], sort=False
        )
    }
    return Table(
        data,
        views,
        ["LIME gives weights, not a rule: its four largest are shown. Rows count from 0."],
    )
