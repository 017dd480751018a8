"""The certified explainer's speed against Anchor's, and both explainers' growth with the data."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.rules import answers
from whybox.bench.models.stock import stock_case
from whybox.bench.peers.anchor import Anchor
from whybox.bench.scoring.evaluator import common_rows
from whybox.bench.timing import allocated_megabytes, cpu_seconds, speed_record
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.lore.explainer import Lore


def measure(
    datasets: list[dict[str, Any]], rows_per_class: int, scale: dict[str, int], seed: int
) -> pd.DataFrame:
    records = [_against_anchor(entry, rows_per_class, seed) for entry in datasets]
    for kind in (RuleExplainer, Lore):
        records += _growth(kind, (scale["rows"] // 10, 20), (scale["rows"], 20))
        records += _growth(kind, (10_000, scale["columns"] // 10), (10_000, scale["columns"]))
    return pd.DataFrame(records)


def _against_anchor(entry: dict[str, Any], rows_per_class: int, seed: int) -> dict[str, Any]:
    """Both get the same rows, and both pay for their set-up."""
    case = stock_case(entry, seed)
    rows = case.X_test.iloc[common_rows(case, rows_per_class)]
    RuleExplainer(case.model, case.X_train).explain(rows[:1])  # compiles
    ours = cpu_seconds(lambda: RuleExplainer(case.model, case.X_train).explain_many(rows), 2) / len(
        rows
    )
    anchor = cpu_seconds(lambda: list(answers(Anchor(case.model, case.X_train), rows))) / len(rows)
    detail = f"{anchor:.2f} s against {ours * 1000:.0f} ms a row, on {len(rows)} rows"
    return speed_record(
        "anchor-exp / RuleExplainer.explain_many, CPU a row",
        case.data.name,
        anchor / ours,
        detail,
        at_least=15,
    )


def _growth(kind: Any, small: tuple[int, int], large: tuple[int, int]) -> list[dict[str, Any]]:
    def explain_one(X: pd.DataFrame) -> None:
        kind(lambda rows: rows[0] + rows[1] > 0.5, X).explain(X[:1])

    rng = np.random.default_rng(0)
    tables = [pd.DataFrame(rng.normal(size=shape)) for shape in (small, large)]
    before, after = (cpu_seconds(partial(explain_one, X), 2) for X in tables)
    peak = allocated_megabytes(partial(explain_one, tables[1]))
    size, setting = (
        tables[1].memory_usage().sum() / 2**20,
        f"{large[0]:,} rows, {large[1]:,} columns",
    )
    name = kind.__name__
    return [
        speed_record(
            f"{name}, one explanation: CPU at 10x the data / at 1x",
            setting,
            after / before,
            f"{after:.2f} s against {before:.2f} s",
            at_most=12,
        ),
        speed_record(
            f"{name}, one explanation: peak memory / the data's",
            setting,
            peak / size,
            f"{peak:.0f} MB against {size:.0f} MB",
            at_most=5,
        ),
    ]
