"""The audits of trained models."""

import pandas as pd

from whybox.bench.failures import failed, failure_notes
from whybox.display.numbers import UNDEFINED, with_interval
from whybox.display.table import Table


def audit_groups(records: pd.DataFrame) -> Table:
    """How the models treat groups

    whybox.audit on all rows, with 95% intervals. These measure models trained here, not the systems
    that made the data. A proxy's number is its effect on the group's rate, and a reason's is its
    share of the explained decisions. A way out may change any column that the dataset does not
    declare immutable.
    """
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
