"""The columns of the study's records, and the ways that tables, figures and claims read them."""

from typing import Any

import pandas as pd

from whybox.bench.failures import status

OK = "ok"
NOT_DOWNLOADED = "not run: fetch it with snakemake download"
KERNEL_SAMPLE = 300  # rows for an untuned kernel reference, of a dataset that is too large for one
SIZES = 4000, 32_000  # the rows between which the growth of CPU time is measured

_TEXTS = [
    "dataset",
    "experiment",
    "setting",
    "reference",
    "kernel",
    "method",
    "failure",
    "undefined",
    "changes",
]
_COUNTS = ["rows", "columns", "draw", "fold", "neighbors", "leaves"]
MEASURES = ["ari", "ami", "ref", "price"]
_TYPES = (
    dict.fromkeys(_TEXTS, "string")
    | dict.fromkeys(_COUNTS, "Int64")
    | dict.fromkeys(MEASURES, "float64")
)


def as_records(rows: list[dict[str, Any]] | pd.DataFrame) -> pd.DataFrame:
    """Every column in its type, even with no rows."""
    records = pd.DataFrame(rows).reindex(columns=list(_TYPES)).astype(_TYPES)
    return records.fillna(dict.fromkeys(_TEXTS, "") | {"draw": 0})


def select(records: pd.DataFrame, experiment: str, setting: str = "") -> pd.DataFrame:
    records = as_records(records).assign(status=status)
    return records[(records["experiment"] == experiment) & (records["setting"] == setting)]


def untuned_means(records: pd.DataFrame, experiment: str) -> pd.DataFrame:
    """Each measure's mean over seeds and folds, by dataset, reference and method."""
    groups = select(records, experiment, "untuned").groupby(
        ["dataset", "reference", "method"], sort=False
    )
    return groups[MEASURES].mean().join(groups["status"].first()).reset_index()


def skipped(records: pd.DataFrame, absent: list[str]) -> pd.DataFrame:
    """The datasets that were not run at all, each with the reason."""
    refused = select(records, experiment="")[["dataset", "status"]]
    rows = [*refused.itertuples(index=False), *((name, NOT_DOWNLOADED) for name in absent)]
    return pd.DataFrame(list(map(tuple, rows)), columns=["dataset", "status"], dtype="string")
