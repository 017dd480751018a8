"""What a rulebook costs beside single explanations, and how that grows with the rows."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.models.stock import stock_case
from whybox.bench.timing import allocated_megabytes, cpu_seconds, speed_record
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.rulebook.estimator import Rulebook

_COLUMNS = 20


def measure(datasets: list[dict[str, Any]], explained: int, rows: int, seed: int) -> pd.DataFrame:
    return pd.DataFrame([*(_cost(entry, explained, seed) for entry in datasets), *_growth(rows)])


def _cost(entry: dict[str, Any], explained: int, seed: int) -> dict[str, Any]:
    """Both pay for their set-up, and neither for compiling."""
    case = stock_case(entry, seed)
    model, X, rows = case.model, case.X_train, case.X_test[:explained]
    RuleExplainer(model, X).explain_many(rows[:2])
    book = cpu_seconds(lambda: Rulebook(model).fit(X), 2)
    singly = cpu_seconds(lambda: RuleExplainer(model, X).explain_many(rows))
    return speed_record(
        f"Rulebook.fit / RuleExplainer.explain_many on {len(rows)} rows, CPU",
        case.data.name,
        book / singly,
        f"{book:.2f} s against {singly:.2f} s",
        at_most=1,
    )


def _growth(rows: int) -> list[dict[str, Any]]:
    rng = np.random.default_rng(0)
    book = Rulebook(lambda X: X[0] + X[1] * X[2] > 0.5)
    tables = [pd.DataFrame(rng.normal(size=(count, _COLUMNS))) for count in (rows // 10, rows)]
    seconds = [cpu_seconds(partial(book.fit, X), 2) for X in tables]
    peaks = [allocated_megabytes(partial(book.fit, X)) for X in tables]
    size = tables[1].memory_usage().sum() / 2**20
    return [
        speed_record(
            f"Rulebook.fit: {name} at 10x the rows / at 1x",
            f"{rows:,} rows, {_COLUMNS} columns",
            after / before,
            detail.format(after, before),
            at_most=12,
        )
        for name, (before, after), detail in [
            ("CPU", seconds, "{:.2f} s against {:.2f} s"),
            (
                "peak memory",
                peaks,
                f"{{:.0f}} MB against {{:.0f}} MB; the data holds {size:.0f} MB",
            ),
        ]
    ]
