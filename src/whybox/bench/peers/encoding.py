"""The `anchor-exp` package at its defaults, and the encoding that it and `lime` take."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox


class Peer:
    """Neither package takes NaN: it is one more category, or a number below all others."""

    def __init__(self, model: Any, X: pd.DataFrame, random_state: int) -> None:
        self.schema, self.seed = Schema.infer(X), random_state
        self.black_box = BlackBox(model, self.schema)
        self.missing_codes = np.array(
            [c.low - 1 if c.numeric else len(c.labels) for c in self.schema]
        )
        self.train = self.encode(X)
        self.names = [str(name) for name in self.schema.names]
        self.categories = {
            j: [*map(str, c.labels), "missing"] for j, c in enumerate(self.schema) if not c.numeric
        }

    def encode(self, rows: pd.DataFrame) -> np.ndarray:
        codes = self.schema.encode(rows)
        return np.ascontiguousarray(np.where(np.isnan(codes), self.missing_codes, codes))

    def codes(self, rows: np.ndarray) -> np.ndarray:
        """The package's rows, made valid for the model."""
        codes = rows.copy()
        for j, column in enumerate(self.schema):
            if column.has_missing:
                codes[
                    rows[:, j] <= column.low - 0.5
                    if column.numeric
                    else rows[:, j] == self.missing_codes[j],
                    j,
                ] = np.nan
            if column.integer:
                codes[:, j] = np.rint(codes[:, j])
        return codes
