"""Means of records by group, with what is undefined counted and the paper's figures beside them."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.failures import failed
from whybox.bench.statistics.intervals import bootstrap_mean
from whybox.display.numbers import with_deviation

ALL = "all"


DEVIATIONS, INTERVALS = ("sd", "undefined"), ("low", "high", "n")


def summarize(
    records: pd.DataFrame,
    by: Sequence[str],
    measures: Sequence[str],
    parts: Sequence[str] = DEVIATIONS,
    strata: Callable[[pd.DataFrame], Any] = lambda group: None,
) -> pd.DataFrame:
    """A row a group: its `rows` and `failed`, and each measure's mean with the named `parts`.

    Those are `_sd`; `_low` and `_high`, of a 95% interval in which `strata` weigh the same; and
    `_n` and `_undefined`, which count the records with and without a value.
    """
    rows = []
    for key, group in records.groupby(list(by), sort=False):
        row = dict(zip(by, key, strict=True)) | {
            "rows": len(group),
            "failed": int(failed(group).sum()),
        }
        for measure in measures:
            values = group[measure].astype(float)
            found = {"mean": values.mean(), "sd": values.std(), "n": values.count()}
            if "low" in parts:
                found |= bootstrap_mean(values, strata(group))._asdict()
            found["undefined"] = len(group) - found["n"]
            row |= {measure: found["mean"]} | {f"{measure}_{part}": found[part] for part in parts}
        rows.append(row)
    columns = [f"{m}{suffix}" for m in measures for suffix in ("", *(f"_{part}" for part in parts))]
    return pd.DataFrame(rows, columns=[*by, "rows", "failed", *columns])


def our_rows(records: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """A summary to stand beside `published_rows`."""
    return summarize(records.assign(source="ours"), [*by, "source"], measures)


def published_rows(
    figures: dict[str, dict[str, list[float]]], key: str, source: str, **fixed: str
) -> pd.DataFrame:
    """Config's `{name: {measure: [mean, deviation]}}` in the shape of `summarize`."""
    rows = [
        {**fixed, key: name, "source": source}
        | {
            column: float(v)
            for m, pair in measures.items()
            for column, v in zip([m, f"{m}_sd"], pair, strict=True)
        }
        for name, measures in figures.items()
    ]
    return pd.DataFrame(rows)


def stacked(*parts: pd.DataFrame) -> pd.DataFrame:
    """One frame whose counts stay whole numbers where published rows have none."""
    frame = pd.concat(parts, ignore_index=True)
    counts = [c for c in frame if c in ("rows", "failed") or c.endswith("_undefined")]
    return frame.astype(dict.fromkeys(counts, "Int64"))


def mean_view(summary: pd.DataFrame, keys: list[str], measures: list[str]) -> pd.DataFrame:
    """Cells of "mean ± deviation", with the count of undefined rows in parentheses."""
    view = summary[keys].rename(columns={"model": "black box"})
    view["rows"] = [
        ("" if pd.isna(n) else f"{n:,}") for n in summary.get("rows", [np.nan] * len(summary))
    ]
    for measure in measures:
        view[measure.replace("_", "-")] = [_cell(row, measure) for _, row in summary.iterrows()]
    return view


def _cell(row: pd.Series, measure: str) -> str:
    mean, undefined = row.get(measure, np.nan), row.get(f"{measure}_undefined", pd.NA)
    published = pd.isna(undefined)
    if published and pd.isna(mean):
        return ""
    text = with_deviation(mean, row[f"{measure}_sd"], 2 if mean > 1 else 3)
    return text if published or not undefined else f"{text} ({undefined})"
