"""The `speed` table."""

import os
import platform
import re
from pathlib import Path

import pandas as pd

from whybox.display.numbers import number
from whybox.display.table import Table


def speed_table(records: pd.DataFrame) -> Table:
    note = (
        f"Processor: {_processor()}, {os.cpu_count()} cores. Times are CPU times on one thread, "
        "unless a row says otherwise, with no other job of the workflow running."
    )
    if records.empty:
        return Table(records, notes=[note])
    unmeasured = records["value"].isna()
    view = records[["measure", "setting", "value", "target", "met", "detail"]].assign(
        value=records["value"].map(_short),
        met=records["met"].map({True: "met", False: "missed"}).mask(unmeasured, "not measured"),
    )
    return Table(records, {"": view.rename(columns={"met": "result"})}, [note])


def _short(value: float) -> str:
    return number(value, 0 if abs(value) >= 100 or value % 1 == 0 else 2 if abs(value) >= 1 else 3)


def _processor() -> str:
    described = Path("/proc/cpuinfo")
    name = described.is_file() and re.search(r"model name\s*: (.+)", described.read_text())
    return name[1] if name else platform.processor() or platform.machine()
