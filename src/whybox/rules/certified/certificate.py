"""The statistics of a certificate. docs/certified.md states the guarantee."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import betaincinv

ATTEMPTS = 6
RISK = 0.05 / ATTEMPTS  # repeated attempts share the 5%
_ERRORS_AT_THE_LIMIT = 120  # sets the sample: 2,400 rows at precision .95
_FEWEST_ERRORS = 5  # a sample with room for fewer would fail even with none


def lower_bound(agreeing: np.ndarray | int, count: int) -> np.ndarray:
    """The one-sided Clopper-Pearson bound on a share, at an attempt's part of the risk."""
    bound = betaincinv(np.maximum(agreeing, 1), count - agreeing + 1, RISK)
    return np.where(np.asarray(agreeing) > 0, bound, 0.0)


def fewest_rows(precision: float) -> int:
    """The smallest sample that can certify `precision`: one with no error."""
    return math.ceil(math.log(RISK) / math.log(precision))


class Trial(NamedTuple):
    """The sample of an attempt, the errors that it may hold, and the error rate to aim for."""

    size: int
    most_errors: int
    aim: float

    @classmethod
    @cache
    def plan(cls, precision: float, most_rows: int) -> "Trial":
        rows_an_error = 1 / min(1 - precision, 0.1)
        # Leave room for another attempt, unless the sample would be too small to pass.
        room = max(most_rows // 2, min(most_rows, round(_FEWEST_ERRORS * rows_an_error)))
        size = min(round(_ERRORS_AT_THE_LIMIT * rows_an_error), room)
        most_errors = int((lower_bound(np.arange(size + 1), size) >= precision).sum()) - 1
        # A standard deviation short of the limit, so that most attempts succeed.
        return cls(size, most_errors, max(most_errors - math.sqrt(max(most_errors, 0)), 0.5) / size)
