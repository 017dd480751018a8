"""Claims, and their verdicts. A verdict comes from an interval and nothing else."""

import math
from typing import Any

import pandas as pd

from whybox.bench.statistics.intervals import bootstrap_mean, exact_share

HOLDS, FAILS, INCONCLUSIVE = "holds", "does not hold", "inconclusive"


def judge(
    study: str,
    source: str,
    claim: str,
    measure: str,
    values: Any,
    *,
    above: float = -math.inf,
    below: float = math.inf,
    strata: Any = None,
    strict: bool = True,
    binary: bool = False,
) -> dict[str, Any]:
    """A claim that the mean of `values`, usually paired differences, is between two limits.

    It holds if the whole 95% interval is inside them, and does not hold if all of it is
    outside. `source` is "paper" or "ours". With `strict=False` the limits count as inside.
    `binary` values, a yes or no for each row, get an exact interval.
    """
    mean, low, high, n = exact_share(values) if binary else bootstrap_mean(values, strata)
    if math.isnan(low):
        verdict = INCONCLUSIVE
    elif (above < low and high < below) if strict else (above <= low and high <= below):
        verdict = HOLDS
    elif (high <= above or low >= below) if strict else (high < above or low > below):
        verdict = FAILS
    else:
        verdict = INCONCLUSIVE
    equal = "" if strict else "="
    limits = [f">{equal} {above:g}"] * math.isfinite(above) + [
        f"<{equal} {below:g}"
    ] * math.isfinite(below)
    return {
        "study": study,
        "source": source,
        "claim": claim,
        "measure": measure,
        "needs": " and ".join(limits),
        "estimate": mean,
        "low": low,
        "high": high,
        "n": n,
        "undefined": len(values) - n,
        "verdict": verdict,
    }


def paired(
    records: pd.DataFrame, measure: str, on: list[str], by: str, first: Any, second: Any
) -> pd.Series:
    """`measure` of `first` minus that of `second`, for the units `on` that both ran on."""
    a, b = (records[records[by] == name].groupby(on)[measure].mean() for name in (first, second))
    shared = a.index.intersection(b.index)
    return a[shared].astype(float) - b[shared].astype(float)
