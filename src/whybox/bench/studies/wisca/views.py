"""Means with intervals, paired differences, and the notes that the study's tables share."""

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.intervals import Design
from whybox.bench.statistics.summary import COUNTS, INTERVALS, cells, summarize, with_best
from whybox.bench.studies.wisca import names
from whybox.display.table import Table

NO_EXPECTED = "No dataset here declares its `expected` features, so there is nothing to score."
# Datasets weigh the same. A seed draws the data and the split, which all the models then share.
DESIGN = Design(("dataset",), ("dataset", "seed"), "seeds")
_UNBOUNDED = ("separation", "spearman", "faithfulness", "change", "gain", "value")


def estimates(
    records: pd.DataFrame, keys: list[str], measure: str, design: Design = DESIGN
) -> pd.DataFrame:
    """Means by `keys`, with 95% intervals."""
    parts = [*INTERVALS, "undefined"]
    data = summarize(records, keys, [measure], parts, lambda _: design, _UNBOUNDED).assign(
        measure=measure
    )
    data = data.rename(columns={measure: "mean"} | {f"{measure}_{part}": part for part in parts})
    return data[[*keys, "measure", "mean", *parts]]


def grid(
    summary: pd.DataFrame, rows: str, columns: str, intervals: bool = False, best: bool = False
) -> pd.DataFrame:
    """A summary as a reader sees it, in the order of its rows. `best` marks the highest."""
    counted = summary.rename(columns={part: f"mean_{part}" for part in INTERVALS})
    text = cells(counted.assign(rows=summary["n"] + summary["undefined"]), "mean", spread=intervals)
    text = with_best(text, counted, "mean", [columns]) if best else text
    return spread_out(summary, text, rows, columns)


def spread_out(summary: pd.DataFrame, text: list[str], rows: str, columns: str) -> pd.DataFrame:
    """One text for each row of `summary`, laid out by two of its columns."""
    texts = pd.Series(text, dtype=object)  # which keeps a cell's mark
    wide = summary.reset_index(drop=True).assign(text=texts)
    wide = wide.pivot(index=rows, columns=columns, values="text")
    wide = wide.reindex(index=summary[rows].unique(), columns=summary[columns].unique())
    # A dataset may have the name of the first column.
    return wide.fillna("").rename_axis(columns=None).reset_index(allow_duplicates=True)


def scored(measures: pd.DataFrame) -> pd.DataFrame:
    """The records that have expected features to be scored against."""
    return measures[measures["has_expected"]] if len(measures) else measures


def as_is(measures: pd.DataFrame) -> pd.DataFrame:
    """Without the ablation, and with the consensus functions first."""
    if measures.empty:
        return measures
    kept = measures[measures["variant"] == names.AS_IS]
    return kept.sort_values("kind", kind="stable")


def less(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`first`, with the measure that `second` has on the same case taken from its own."""
    other = first[names.CASE].merge(second, on=names.CASE, how="left")[measure]
    return first.assign(**{measure: first[measure].to_numpy() - other.to_numpy()})


def with_absent(table: Table, absent: list[str]) -> Table:
    """The table, with a row for each dataset that was not run."""
    if absent:
        rows = pd.DataFrame({"dataset": absent, "status": "not run: run `snakemake download`"})
        counts = dict.fromkeys(table.data.select_dtypes("integer").columns, "Int64")
        table.data = pd.concat([table.data.astype(counts), rows], ignore_index=True)
        table.views["Not run"] = rows
    return table


def case_notes(records: pd.DataFrame) -> list[str]:
    """Why a method gave no result, or only a part of one."""
    if records.empty:
        return []
    variant = (" (" + records["variant"] + ")").where(records["variant"] != names.AS_IS, "")
    records = records.assign(method=records["method"] + variant)
    partly = records[records["missing"] > 0].groupby("method").size()
    return [COUNTS, *failure_notes(records, "cases")] + [
        f"{method}: some values missing, counted as 0, in {n} cases."
        for method, n in partly.items()
    ]
