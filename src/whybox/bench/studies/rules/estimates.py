"""The means that the study's tables, figures and claims share."""

import pandas as pd

from whybox.bench.statistics.summary import ALL, INTERVALS, summarize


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
    data = summarize(records, [*by, "method"], measures, INTERVALS, class_strata)
    data = data.rename(columns={"prediction": "class", "side": "class"})
    data = data.assign(**{key: ALL for key in KEYS if key not in data})
    return data.set_index(KEYS).reset_index().sort_values(KEYS[:3], kind="stable")
