"""The explanations that a run stored."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from whybox.bench.records import read_records
from whybox.core.errors import InputError
from whybox.rules.explanation import Explanation


def read_explanations(paths: str | Path | Iterable[str | Path]) -> pd.DataFrame:
    """`read_records`, with an `Explanation` in the column `explanation`; None where one failed."""
    records = read_records(paths)
    if "explanation" not in records:
        raise InputError(
            "These records hold no explanations. Those under records/rules/leaderboard and "
            "records/rules/suite do, from records version 2."
        )
    stored = records["explanation"].fillna("")
    return records.assign(
        explanation=[Explanation.from_json(text) if text else None for text in stored]
    )
