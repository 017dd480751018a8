"""The `speed` table."""

import pandas as pd

from whybox.display.numbers import number
from whybox.display.table import Table


def speed_table(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    note = (
        f"Processor: {'; '.join(records['processor'].unique())}. Times are CPU times on one "
        "thread, unless a row says otherwise."
    )
    unmeasured = records["value"].isna()
    view = records[["measure", "setting", "value", "target", "met", "detail"]].assign(
        value=records["value"].map(_short),
        met=records["met"].map({True: "met", False: "missed"}).mask(unmeasured, "not measured"),
    )
    return Table(records, {"": view.rename(columns={"met": "result"})}, [note])


def _short(value: float) -> str:
    return number(value, 0 if abs(value) >= 100 or value % 1 == 0 else 2 if abs(value) >= 1 else 3)
