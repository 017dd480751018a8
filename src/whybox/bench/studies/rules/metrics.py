"""A user's own measure, taken on stored explanations, so that adding one explains nothing again."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.failures import Failure, attempt
from whybox.bench.models.case import Case
from whybox.bench.plugins import Plugin, load_plugin
from whybox.rules.explanation import Explanation

KEY = ["dataset", "model", "split", "method", "row"]


def metric_records(
    case: Case, records: pd.DataFrame, name: str, metric: Plugin, timeout: float | None
) -> pd.DataFrame:
    case, function = case.as_decisions(), load_plugin(metric)

    def measured(stored: str) -> float:
        return float(
            function(Explanation.from_json(stored), case.model, case.X_train.copy(deep=False))
        )

    answered = records[records["explanation"] != ""]
    values = [attempt(partial(measured, stored), timeout) for stored in answered["explanation"]]
    return answered[KEY].assign(
        metric=name,
        value=[np.nan if isinstance(value, Failure) else value for value in values],
        failure=[value.reason if isinstance(value, Failure) else "" for value in values],
    )


def with_metrics(
    records: pd.DataFrame, metrics: pd.DataFrame
) -> tuple[pd.DataFrame, dict[Any, str]]:
    """The records with a column for each metric, and those columns' headings."""
    if metrics.empty:
        return records, {}
    wide = metrics.pivot(index=KEY, columns="metric", values="value")
    return records.join(wide, on=KEY), {name: name for name in metrics["metric"].unique()}
