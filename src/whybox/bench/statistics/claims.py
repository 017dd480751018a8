"""Claims of five kinds, and their verdicts."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from whybox.bench.statistics.intervals import CASES, SHARE, Bounds, MeanEstimate, Sampling

HOLDS, FAILS = "holds", "does not hold"
INCONCLUSIVE, UNINFORMATIVE = "inconclusive", "uninformative"
VERDICTS = (HOLDS, FAILS, INCONCLUSIVE, UNINFORMATIVE)
Verdict = dict[str, Any]


@dataclass(frozen=True)
class Judge:
    """Values are Series, whose index has the levels that the `design` names.

    A claim holds if its whole 95% interval meets the limit, and does not hold if none of it does.
    Measures lie in [0, 1] unless `bounds` says otherwise.
    """

    study: str
    source: str  # "paper" or "ours"
    design: Sampling | Callable[[pd.DataFrame], Sampling] = CASES

    def mean(
        self,
        claim: str,
        measure: str,
        values: pd.Series,
        above: float = -math.inf,
        below: float = math.inf,
        bounds: Bounds = SHARE,
    ) -> Verdict:
        return self._judged("mean", claim, measure, values, bounds, above, below, strict=False)

    def share(
        self,
        claim: str,
        measure: str,
        values: pd.Series,
        above: float = -math.inf,
        below: float = math.inf,
    ) -> Verdict:
        """Of cases, each with a yes or no."""
        return self._judged("share", claim, measure, values, SHARE, above, below, strict=False)

    def every(self, claim: str, measure: str, passes: pd.Series) -> Verdict:
        """One case against refutes it. It holds of this run's cases alone."""
        passes = passes.astype(float)
        found = self._judged("every case", claim, measure, passes, SHARE, 1, math.inf, strict=False)
        verdict = FAILS if (passes == 0).any() else HOLDS if found["n"] else INCONCLUSIVE
        return found | {"needs": "every case", "verdict": verdict}

    def beats(
        self,
        claim: str,
        measure: str,
        ours: pd.Series,
        theirs: pd.Series,
        by: float = 0,
        lower_wins: bool = False,
        bounds: Bounds = SHARE,
    ) -> Verdict:
        limits = (-math.inf, 0 - by) if lower_wins else (by, math.inf)
        return self._compared("mean", claim, measure, ours, theirs, limits, lower_wins, bounds)

    def at_least_as_good(
        self,
        claim: str,
        measure: str,
        ours: pd.Series,
        theirs: pd.Series,
        margin: float = 0,
        lower_wins: bool = False,
        bounds: Bounds = SHARE,
    ) -> Verdict:
        limits = (-math.inf, margin) if lower_wins else (0 - margin, math.inf)
        kind = "at least as good"
        return self._compared(kind, claim, measure, ours, theirs, limits, lower_wins, bounds)

    def same(
        self, claim: str, measure: str, ours: pd.Series, theirs: pd.Series, margin: float
    ) -> Verdict:
        kind, limits = "same within a margin", (-margin, margin)
        return self._compared(kind, claim, measure, ours, theirs, limits, False, SHARE)

    def _compared(
        self,
        kind: str,
        claim: str,
        measure: str,
        ours: pd.Series,
        theirs: pd.Series,
        limits: tuple[float, float],
        lower_wins: bool,
        bounds: Bounds,
    ) -> Verdict:
        """On the cases that both ran on. Two perfect scores tell nothing."""
        ours, theirs = ours.astype(float).align(theirs.astype(float), join="inner")
        apart = bounds and (bounds[0] - bounds[1], bounds[1] - bounds[0])
        differences = (ours - theirs).round(12)  # a tie stays one, whatever the last bits
        found = self._judged(kind, claim, measure, differences, apart, *limits, kind == "mean")
        scores = pd.concat([ours, theirs])[list(differences.notna()) * 2].round(12)
        at_top = bounds and len(scores) and (scores == bounds[0 if lower_wins else 1]).all()
        return found | {"verdict": UNINFORMATIVE} if at_top else found

    def _judged(
        self,
        kind: str,
        claim: str,
        measure: str,
        values: pd.Series,
        bounds: Bounds,
        above: float,
        below: float,
        strict: bool,
    ) -> Verdict:
        records = values.astype(float).rename("value").reset_index()
        design = self.design if isinstance(self.design, Sampling) else self.design(records)
        estimate, equal = design.estimate(records, "value", bounds), "" if strict else "="
        limits = {f">{equal} {above:g}": above, f"<{equal} {below:g}": below}
        return {
            "study": self.study,
            "source": self.source,
            "claim": claim,
            "kind": kind,
            "measure": measure,
            "needs": " and ".join(text for text, limit in limits.items() if math.isfinite(limit)),
            "estimate": estimate.mean,
            "low": estimate.low,
            "high": estimate.high,
            "n": estimate.n,
            "undefined": len(values) - estimate.n,
            "unit": design.unit,
            "verdict": _verdict(estimate, above, below, strict),
        }


def _verdict(estimate: MeanEstimate, above: float, below: float, strict: bool) -> str:
    low, high = estimate.low, estimate.high
    if (above < low and high < below) if strict else (above <= low and high <= below):
        return HOLDS
    if (high <= above or low >= below) if strict else (high < above or low > below):
        return FAILS
    return INCONCLUSIVE  # also where there is no interval


def values_of(records: pd.DataFrame, measure: str, on: list[str], **where: Any) -> pd.Series:
    """The measure for each case `on`, among the records that have the values `where`."""
    for column, value in where.items():
        records = records[records[column] == value]
    return records[measure].astype(float).groupby([records[column] for column in on]).mean()
