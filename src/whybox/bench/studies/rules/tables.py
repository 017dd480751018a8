"""The tables of the rules study."""

from collections.abc import Collection
from typing import Any

import pandas as pd

from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.summary import COUNTS, cells, our_rows, view_of
from whybox.bench.studies.lore.tables import DRAFT_NOTE
from whybox.bench.studies.rules.estimates import (
    KEYS,
    at_best,
    estimates,
    frontier_points,
    matched_coverage,
)
from whybox.bench.studies.rules.measures import (
    COST,
    COUNTERFACTUALS,
    EFFORT,
    MEASURES,
    RECOVERY,
    RULES,
    SUCCESS,
    TRUST,
)
from whybox.bench.studies.rules.methods import FROZEN, MINOR, TUNED
from whybox.bench.studies.rules.metrics import with_metrics
from whybox.display.numbers import number, percent
from whybox.display.table import Table

_READING = (
    "Cells are means with 95% intervals. Datasets weigh the same, and so do the predicted classes "
    "of each. A rule is as precise as asked if it gives the row's label and both its perturbation "
    "and row precision reach that; precise coverage counts the others' as 0. A failed row counts "
    f"against those two, hits, certificates and counterfactuals. {COUNTS} n/a: there is none."
)
_DIGITS = {"conditions": 2, "cf_changes": 2, "calls": 1, "queries": 0, "heldout_coverage": 4}
_SHOWN = [*RULES, *SUCCESS, *TRUST, *COUNTERFACTUALS, *EFFORT, *COST]
_BRIEF = ["perturbation_precision", "row_precision", "heldout_coverage", "conditions", "precise"]
# Coverage, length and stability are left out: the empty rule would win them.
_BEST = dict.fromkeys(
    [*_BRIEF[:2], "heldout_precision", "precise", "precise_coverage", "cf_found"], 1
)
_AGAINST_LIME = {
    "hit": "hit",
    "published_hit": "published hit",
    "fidelity": "fidelity",
    "l_fidelity": "l-fidelity",
}


def _view(
    data: pd.DataFrame, keys: list[str], measures: Any, intervals: bool = True
) -> pd.DataFrame:
    headings = {measure: MEASURES.get(measure, measure) for measure in measures}
    return view_of(
        data, keys, headings, _DIGITS.get, intervals, _BEST if "method" in keys[-1:] else None
    )


def _themed_views(overall: pd.DataFrame, own: Collection[str] = ()) -> dict[str, pd.DataFrame]:
    rules = overall[overall["method"] != FROZEN]
    offering = overall[overall["cf_confirmed_n"] > 0]
    return {
        "Rules": _view(rules, ["method"], RULES),
        **({"Your metrics": _view(rules, ["method"], own)} if own else {}),
        "Success": _view(rules, ["method"], SUCCESS),
        "Stability and certificates": _view(rules, ["method"], TRUST),
        "Counterfactuals": _view(offering, ["method"], COUNTERFACTUALS),
        "Counterfactuals that flip": _view(offering, ["method"], EFFORT),
        "Cost a row": _view(rules, ["method"], COST, intervals=False),
    }


def _notes(records: pd.DataFrame, metrics: pd.DataFrame) -> list[str]:
    of_metrics = failure_notes(metrics, by="metric")[1:] if len(metrics) else []
    return [_READING, *failure_notes(records), *of_metrics]


def leaderboard(records: pd.DataFrame, metrics: pd.DataFrame) -> Table:
    records, own = with_metrics(records, metrics)
    overall, by_side, by_class = (
        estimates(records, by, [*_SHOWN, *own]) for by in ([], ["side"], ["dataset", "prediction"])
    )
    views = _themed_views(overall, own) | {
        "By class: the one that each model predicts most, and the others": _view(
            by_side[by_side["method"] != FROZEN], ["class", "method"], RULES
        ),
        "By dataset and predicted class (intervals, and the other methods, are in the CSV)": _view(
            by_class[~by_class["method"].isin(MINOR)],
            ["dataset", "class", "method"],
            [*_BRIEF, "covers_none", "certified"],
            intervals=False,
        ),
    }
    frozen = (
        f"{FROZEN} is told the dataset's immutable columns; the others are not, so only its "
        "changes to them are violations."
    )
    return Table(
        pd.concat([overall, by_side, by_class]), views, [*_notes(records, metrics), frozen]
    )


def suite(records: pd.DataFrame, metrics: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    records, own = with_metrics(records, metrics)
    overall, by_model, by_dataset = (
        estimates(records, by, [*_SHOWN, *own], general=True) for by in ([], ["model"], ["dataset"])
    )
    views = _themed_views(overall, own) | {
        "By black box": _view(by_model, ["model", "method"], _BRIEF),
        "By dataset (intervals over rows are in the CSV)": _view(
            by_dataset, ["dataset", "method"], [*_BRIEF, "certified"], intervals=False
        ),
    }
    data = pd.concat([overall, by_model, by_dataset])
    return Table(data, views, _notes(records, metrics), _found(overall, records))


def _found(overall: pd.DataFrame, records: pd.DataFrame) -> list[str]:
    shown = overall[~overall["method"].isin(["anchor", "empty"])].dropna(subset="precise")
    each = "; ".join(
        f"{row['method']} {percent(row['precise'])} (coverage {number(row['heldout_coverage'])})"
        for row in shown.to_dict("records")
    )
    ground = f"{overall['rows'].max():,} rows of {records['dataset'].nunique()} test datasets"
    return [f"On {ground}, the share of rules that are as precise as asked is: {each}."]


def frontier(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    overall, by_dataset = (frontier_points(records, by) for by in ([], ["dataset"]))
    views = {"": _view(overall.astype({"asked": str}), ["method", "asked"], _BRIEF)}
    if {"certified", TUNED} <= set(records["method"]):
        heading = "Coverage at the highest perturbation precision that both methods reach"
        views[heading] = matched_coverage(records, "certified", TUNED).reset_index()
    note = (
        f"Black boxes: {', '.join(records['model'].unique())}. A method that takes no precision "
        "has one point, held to the study's precision."
    )
    data = pd.concat([overall, by_dataset]).astype({"asked": str})
    return Table(data, views, [_READING, note, *failure_notes(records)])


def recovery(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    measures = [*RECOVERY, *_SHOWN]
    overall, by_box, by_class = (
        estimates(records, by, measures) for by in ([], ["dataset"], ["dataset", "prediction"])
    )
    shown = by_box[~by_box["method"].isin(MINOR)].rename(columns={"dataset": "rule set"})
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
    data = our_rows(at_best(counting_failures(records, ["hit"]), "hit"), by, ["hit"])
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
        f"own sample. {COUNTS}"
    )
    return Table(data, {"": view}, [note, DRAFT_NOTE, *failure_notes(records)])


def _side_by_side(data: pd.DataFrame) -> pd.DataFrame:
    """Cells of "LORE's / LIME's", a row for each dataset and black box."""
    texts = data[["dataset", "model", "method"]].assign(failed=data["failed"].astype(str))
    for measure, heading in _AGAINST_LIME.items():
        ours = f"{measure}_undefined" in data
        texts[heading] = cells(data, measure, spread=False) if ours else data[measure].map(number)
    lore, lime = (
        texts[texts["method"] == method].drop(columns="method").set_index(["dataset", "model"])
        for method in ("lore", "lime")
    )
    view = lore + " / " + lime.reindex(lore.index)
    return view.reset_index().rename(columns={"model": "black box"})


def examples(records: pd.DataFrame, lime: pd.DataFrame) -> Table:
    """The first row of each predicted class, for each dataset's forest or first black box."""
    model = "rf" if "rf" in set(records["model"]) else records["model"].iloc[0]
    records = records[(records["model"] == model) & ~records["method"].isin([*MINOR, "empty"])]
    key = ["dataset", "model", "split", "row"]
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
        [
            "LIME gives weights, not a rule: its four largest are shown. Rows count from 0.",
            *failure_notes(records.merge(chosen)),
        ],
    )
