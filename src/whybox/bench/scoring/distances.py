"""The distances by which counterfactuals are judged."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from whybox.data.schema import Schema
from whybox.search.nearness import differs


@dataclass(frozen=True)
class Scaled:
    """The sum of |step| / scale over numbers, and 1 for another category or a missing value."""

    scales: np.ndarray  # NaN for a categorical column

    @classmethod
    def by_deviation(cls, schema: Schema, codes: np.ndarray) -> Self:
        spread = pd.DataFrame(codes).std(ddof=0).to_numpy()
        return cls(np.where(schema.numeric, np.where(spread > 0, spread, 1), np.nan))

    @classmethod
    def by_median_deviation(cls, schema: Schema, codes: np.ndarray) -> Self:
        """Wachter's. Where over half of the values are equal it is 0, and the deviation is used."""
        frame, fallback = pd.DataFrame(codes), cls.by_deviation(schema, codes).scales
        spread = (frame - frame.median()).abs().median().to_numpy()
        return cls(np.where(schema.numeric & (spread > 0), spread, fallback))

    def steps(self, rows: np.ndarray, row: np.ndarray) -> np.ndarray:
        scaled = np.abs(rows - row) / self.scales
        return np.where(np.isnan(scaled), differs(rows, row), scaled)

    def __call__(self, rows: np.ndarray, row: np.ndarray) -> np.ndarray:
        return self.steps(rows, row).sum(axis=-1)
