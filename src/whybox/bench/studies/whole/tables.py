"""The rulebook's leaderboard, and the audits."""

import pandas as pd

from whybox.bench.failures import failed, failure_notes
from whybox.bench.statistics.intervals import DATASETS
from whybox.bench.statistics.summary import ALL, COUNTS, INTERVALS, cells, summarize, with_best
from whybox.bench.studies.whole.measures import MEASURES
from whybox.display.numbers import UNDEFINED, with_interval
from whybox.display.table import Table

_METHODS = (
    "Each tree has as many splits as the rulebook has conditions. cart-weighted weighs the classes "
    "the same, and cart-generated also gets rows generated as the rulebook's are. A cover is "
    "chosen greedily from the rules of single rows."
)


def leaderboard(suite: pd.DataFrame, development: pd.DataFrame, size: int) -> Table:
    """`size` is the one that is also shown for each dataset."""
    parts = {"suite": suite, "development": development}
    parts = {name: part.assign(data=name) for name, part in parts.items() if len(part)}
    if not parts:
        return Table(pd.DataFrame(columns=["data", "dataset", "max_rules", "method"]))
    records, keys = pd.concat(parts.values(), ignore_index=True), ["data", "max_rules", "method"]
    counts = {"rules", "conditions"}
    pooled = summarize(records, keys, MEASURES, INTERVALS, lambda _: DATASETS, counts)
    each = summarize(records, ["dataset", *keys], MEASURES, ["n"])
    views = {}
    for name in parts:
        own = pooled[pooled["data"] == name]
        views[f"The {name} data"] = (
            own[["max_rules", "method", "rows", "failed"]]
            .set_axis(["most rules", "method", "cases", "failed"], axis=1)
            .assign(
                rules=cells(own, "rules", 1, spread=False),
                conditions=cells(own, "conditions", 1, spread=False),
                fidelity=_marked(own, "fidelity"),
                balanced=_marked(own, "balanced_fidelity"),
            )
        )
    shown = each[each["max_rules"] == size]
    for measure in MEASURES[:2]:
        wide = shown.pivot(index="dataset", columns="method", values=measure)
        wide = wide.loc[shown["dataset"].unique(), shown["method"].unique()]
        words = measure.replace("_", " ").capitalize()
        views[f"{words} by dataset, with at most {size} rules"] = wide.reset_index()
    data = pd.concat([pooled.assign(dataset=ALL), each], ignore_index=True)
    data.insert(1, "dataset", data.pop("dataset"))
    return Table(data, views, [_METHODS, COUNTS, *failure_notes(records, "cases")])


def _marked(summary: pd.DataFrame, measure: str) -> pd.Series:
    texts = with_best(cells(summary, measure), summary, measure, ["max_rules"])
    return pd.Series(texts, summary.index, object)


def audit_groups(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    views = {}
    audits = records[~failed(records)].groupby(
        ["dataset", "model", "column", "favourable"], sort=False
    )
    for (dataset, model, column, favourable), own in audits:
        heading, judged = f"{dataset}, {model}, by {column}", own[~own["too_small"].astype(bool)]
        views[f"{heading}: how often it decides {favourable}"] = pd.DataFrame(
            {
                "group": own["group"],
                "rows": [f"{int(rows):,}" for rows in own["rows"]],
                "rate": _cells(own, "rate").mask(own["too_small"].astype(bool), "too small"),
                "ratio to the highest": _cells(own, "ratio"),
                f"changes with {column}": _cells(own, "changed"),
            }
        )
        views[f"{heading}: causes and ways out"] = pd.DataFrame(
            {
                "group": judged["group"],
                "strongest proxy": _named(judged, "effect", "none found"),
                "explained": judged["explained"].astype(int),
                "commonest reason": _named(judged, "share", UNDEFINED),
                "way out": _cells(judged, "way_out"),
                "its cost": _cells(judged, "cost"),
            }
        )
    notes = failure_notes(records, "groups or whole audits", "dataset")
    return Table(records.drop(columns=["split", "undefined"]), views, notes)


def _cells(records: pd.DataFrame, measure: str) -> pd.Series:
    estimates = records[[measure, f"{measure}_low", f"{measure}_high"]].itertuples(index=False)
    return pd.Series(
        [with_interval(v, low, high, 2) for v, low, high in estimates], records.index, object
    )


def _named(records: pd.DataFrame, measure: str, otherwise: str) -> list[str]:
    pairs = zip(records[f"{measure}_column"], _cells(records, measure), strict=True)
    return [otherwise if pd.isna(column) else f"{column}: {cell}" for column, cell in pairs]
