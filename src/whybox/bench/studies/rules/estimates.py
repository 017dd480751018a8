"""The means that the study's tables, figures and claims share."""

import pandas as pd

from whybox.bench.statistics.intervals import bootstrap_mean
from whybox.bench.statistics.summary import ALL


def at_best(records: pd.DataFrame, measure: str) -> pd.DataFrame:
    """For each dataset, black box and method, the records of the count with the best mean."""
    by = ["dataset", "model", "method"]
    means = records.groupby([*by, "features"], as_index=False)[measure].mean()
    best = means.sort_values(measure, ascending=False, kind="stable").drop_duplicates(by)
    chosen = records.merge(best[[*by, "features"]], how="left", indicator=True)["_merge"] == "both"
    return records[chosen.to_numpy() | (records["failure"] != "").to_numpy()]


KEYS = ["dataset", "model", "class", "method"]


def class_strata(records: pd.DataFrame) -> pd.Series:
    return records["dataset"] + "/" + records["prediction"]


def estimates(records: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """One row a group and method. `by` is among dataset, model, prediction and side."""
    rows = []
    for key, group in records.groupby([*by, "method"], sort=False):
        named = dict(zip([*by, "method"], key, strict=True))
        named["class"] = named.get("prediction", named.get("side", ALL))
        row = {name: named.get(name, ALL) for name in KEYS}
        row |= {"rows": len(group), "failed": int((group["failure"] != "").sum())}
        strata = class_strata(group)
        for measure in measures:
            estimate = bootstrap_mean(group[measure], strata)
            row |= dict(
                zip(
                    [measure, f"{measure}_low", f"{measure}_high", f"{measure}_n"],
                    estimate,
                    strict=True,
                )
            )
        rows.append(row)
    frame = pd.DataFrame(rows)
    return frame.sort_values(KEYS[:3], kind="stable") if rows else frame
