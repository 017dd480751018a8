"""How often a model is right on some rows, and whether its scores mean what they say."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import stdtrit
from sklearn.metrics import roc_auc_score

from whybox.attributions.directed import asked_score
from whybox.core.shares import ALPHA, WeightedShare
from whybox.data.frames import Value
from whybox.inspection.inspected import Inspected
from whybox.inspection.outcomes import Outcomes

_BINS, _FEWEST_A_BIN = 10, 20


class Bin(NamedTuple):
    """Rows of like scores."""

    rows: int
    predicted: float
    observed: float
    error: float  # the standard error of `observed`


@dataclass(frozen=True)
class Quality:
    """A measure that is undefined on these rows is `None`."""

    rows: int
    measures: dict[str, float | None]
    about: Value  # the class whose probability is calibrated
    calibration: tuple[Bin, ...]

    def limits(self) -> np.ndarray:
        """The low and high ends of each bin's 95% interval. A share of 0 or 1 has one too."""
        rows, _, observed, errors = np.array(self.calibration).T
        if self.about is not None:
            return np.array([share.interval() for share in map(WeightedShare, observed, rows)]).T
        reach = stdtrit(rows - 1, 1 - ALPHA / 2) * errors * np.sqrt(rows / (rows - 1))
        return np.array([observed - reach, observed + reach])


def quality_of(inspected: Inspected, outcomes: Outcomes, toward: Value) -> Quality:
    measures: dict[str, float | None] = {}
    if outcomes.decisions is not None:
        right, truth = ~outcomes.wrong(inspected), pd.factorize(outcomes.decisions)[0]
        measures["accuracy"] = float(right.mean())
        measures["balanced accuracy"] = float(
            np.mean(np.bincount(truth, right) / np.bincount(truth))
        )
        measures["share of the commonest outcome"] = float(np.bincount(truth).max() / len(truth))
    if outcomes.numbers is not None:
        said, true, toward = inspected.predictions[outcomes.rows], outcomes.numbers, None
        squared = float(np.mean((said - true) ** 2))
        measures["mean absolute error"] = float(np.abs(said - true).mean())
        measures["root mean squared error"] = squared**0.5
        measures["R²"] = 1 - squared / float(true.var()) if true.var() else None
    elif inspected.oracle.outcome.score == "probability":
        toward = toward if toward in inspected.oracle.labels else inspected.oracle.outcome.positive
        ask = asked_score(inspected.oracle, toward).ask
        assert ask is not None
        said = ask(inspected.rows[outcomes.rows])
        true = np.asarray(outcomes.decisions == toward, float)
        measures["area under the ROC curve"] = (
            float(roc_auc_score(true, said)) if true.var() else None
        )
        measures["Brier score"] = float(np.mean((said - true) ** 2))
    else:
        return Quality(len(outcomes.rows), measures, None, ())
    return Quality(len(true), measures, toward, _calibration(said, true))


def _calibration(said: np.ndarray, true: np.ndarray) -> tuple[Bin, ...]:
    count = min(_BINS, len(said) // _FEWEST_A_BIN)
    of_row = np.quantile(said, np.arange(1, count) / max(count, 1)).searchsorted(said)
    bins = (of_row == k for k in np.unique(of_row))
    return tuple(
        Bin(
            int(own.sum()),
            float(said[own].mean()),
            float(true[own].mean()),
            float(true[own].std() / own.sum() ** 0.5),
        )
        for own in bins
        if own.sum() >= _FEWEST_A_BIN // 2
    )
