"""The `geometry_agreement` table."""

import pandas as pd

from whybox.bench.statistics.intervals import bootstrap_mean
from whybox.display.numbers import number, with_interval
from whybox.display.table import Table

_KEYS = ["dataset", "model", "method", "kept"]


def agreement_table(records: pd.DataFrame, absent: list[str]) -> Table:
    notes = [f"{name}: not run. Get it with: snakemake download" for name in absent]
    if records.empty:
        return Table(pd.DataFrame(columns=_KEYS), notes=notes)
    data = pd.DataFrame(
        {**dict(zip(_KEYS, key, strict=True)), **_summary(group)}
        for key, group in records.groupby(_KEYS, sort=False)
    )
    views = {
        f"{dataset}, {model}": _view(group)
        for (dataset, model), group in data.groupby(["dataset", "model"], sort=False)
    }
    failures = records[records["failure"] != ""].groupby(["dataset", "model", "method", "failure"])
    notes += [f"{d}, {m}, {method}: {why}" for (d, m, method, why), _ in failures]
    return Table(data, views, notes)


def _summary(group: pd.DataFrame) -> dict[str, float]:
    agreement = bootstrap_mean(group["agreement"])
    failed = int((group["failure"] != "").sum())
    return {
        "rows": len(group),
        "failed": failed,
        "covers_nothing": len(group) - failed - agreement.n,
        "agreement": agreement.mean,
        "agreement_low": agreement.low,
        "agreement_high": agreement.high,
        **group[["coverage", "features", "base_rate"]].astype(float).mean(),
    }


def _view(group: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "method": row.method,
            "features kept": str(row.kept or ""),
            "features bounded": number(row.features, 1),
            "agreement": with_interval(row.agreement, row.agreement_low, row.agreement_high),
            "base rate": row.base_rate,
            "coverage": row.coverage,
            "rows": row.rows,
            "undefined": row.failed + row.covers_nothing,
        }
        for row in group.itertuples()
    )
