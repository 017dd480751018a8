"""LIME at its best number of features, as the LORE paper reports it."""

import pandas as pd


def at_best(records: pd.DataFrame, measure: str) -> pd.DataFrame:
    """For each dataset, black box and method, the records of the count with the best mean."""
    by = ["dataset", "model", "method"]
    means = records.groupby([*by, "features"], as_index=False)[measure].mean()
    best = means.sort_values(measure, ascending=False, kind="stable").drop_duplicates(by)
    chosen = records.merge(best[[*by, "features"]], how="left", indicator=True)["_merge"] == "both"
    return records[chosen.to_numpy() | (records["failure"] != "").to_numpy()]
