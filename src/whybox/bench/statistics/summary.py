"""Means of records by group, with what is undefined counted and the paper's figures beside them."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.display.numbers import with_deviation

ALL = "all"
_REASONS = {
    "failure": "failed",
    "stability_failure": "failed in a repeat for stability",
    "undefined": "has undefined measures",
}


def summarize(records: pd.DataFrame, by: list[str], measures: list[str]) -> pd.DataFrame:
    """For each measure: its mean, its `_sd`, and the rows where it is `_undefined`."""
    rows = []
    for key, group in records.groupby(by, sort=False):
        row: dict[Any, Any] = dict(zip(by, key, strict=True))
        row |= {"source": "ours", "rows": len(group), "failed": int((group["failure"] != "").sum())}
        for measure in measures:
            values = group[measure].astype(float)
            row |= {
                measure: values.mean(),
                f"{measure}_sd": values.std(),
                f"{measure}_undefined": int(values.isna().sum()),
            }
        rows.append(row)
    return pd.DataFrame(rows, columns=None if rows else [*by, "source", *measures])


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


def reason_notes(records: pd.DataFrame) -> list[str]:
    """Why measurements are missing, counted by method and reason."""
    notes = []
    for column, word in _REASONS.items():
        if column in records:
            counts = records[records[column] != ""].groupby(["method", column]).size()
            for method, reasons in counts.groupby(level=0):
                common = reasons.droplevel(0).sort_values(ascending=False, kind="stable")
                listed = "; ".join(f"{reason} ({count})" for reason, count in common[:4].items())
                listed += "; and more" * (len(common) > 4)
                notes.append(f"{method} {word} on {common.sum()} rows: {listed}.")
    return notes
