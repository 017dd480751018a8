"""The `geometry_agreement` table."""

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.summary import INTERVALS, summarize
from whybox.display.numbers import number, with_interval
from whybox.display.table import Table

_KEYS = ["dataset", "model", "method", "kept"]
_BESIDE = ["coverage", "features", "base_rate"]


def agreement_table(records: pd.DataFrame, absent: list[str]) -> Table:
    notes = [f"{name}: not run. Get it with: snakemake download" for name in absent]
    if records.empty:
        return Table(pd.DataFrame(columns=_KEYS), notes=notes)
    data = summarize(records, _KEYS, ["agreement", *_BESIDE], INTERVALS)
    data["covers_nothing"] = data["rows"] - data["failed"] - data["agreement_n"]
    shown = ["rows", "failed", "covers_nothing", "agreement", "agreement_low", "agreement_high"]
    data = data[[*_KEYS, *shown, *_BESIDE]]
    views = {
        f"{dataset}, {model}": _view(group)
        for (dataset, model), group in data.groupby(["dataset", "model"], sort=False)
    }
    return Table(data, views, [*notes, *failure_notes(records)])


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
