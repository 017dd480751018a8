"""The `anchor-exp` package as a leaderboard method, and the encoding that it and `lime` take."""

import math
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import pandas as pd

from whybox.bench.contracts.rules import RuleAnswer
from whybox.core.errors import InputError, require
from whybox.core.seeds import global_seed, seed_from
from whybox.data.boxes import Box, cut_condition
from whybox.data.conditions import Categories
from whybox.data.frames import plain
from whybox.data.rule import Rule
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox


class EncodedBaseline:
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


_PERCENTILES = {"quartile": range(25, 100, 25), "decile": range(10, 100, 10)}
# The package sorts candidates that tie, and the order of NumPy's default depends on the processor.
_STABLE_SORT = partial(np.argsort, kind="stable")


class Anchor(EncodedBaseline):
    """The defaults are the package's own. Past `max_queries` on a row, it fails on that row."""

    def __init__(
        self,
        model: Any,
        X: pd.DataFrame,
        random_state: int = 0,
        precision: float = 0.95,
        discretizer: str = "quartile",
        beam_size: int = 1,
        tau: float = 0.15,
        batch_size: int = 100,
        max_queries: float = math.inf,
    ) -> None:
        super().__init__(model, X, random_state)
        self._max_queries, self._percentiles = max_queries, _PERCENTILES[discretizer]
        self._search = {"desired_confidence": precision, "beam_size": beam_size, "delta": 0.1}
        self._search |= {"epsilon": tau, "batch_size": batch_size}
        package = require("anchor.anchor_tabular", "benchmark")
        self._explainer = package.AnchorTabularExplainer(
            [], self.names, self.train, self.categories, discretizer
        )

    def explain(self, row: pd.DataFrame) -> RuleAnswer:
        x, usage = self.encode(row)[0], self.black_box.usage
        label, most = (
            self.black_box.classify(self.codes(x[None]))[0],
            usage.rows + self._max_queries,
        )

        def agrees(rows: np.ndarray) -> np.ndarray:
            if usage.rows + len(rows) > most:
                raise InputError(f"it ran out of its {self._max_queries:,} queries")
            return (self.black_box.classify(self.codes(rows)) == label).astype(int)

        # `explain_instance` keeps only rounded text and drops `beam_size`, so its steps are called.
        with global_seed(seed_from(self.seed, x.tolist())), patch("numpy.argsort", _STABLE_SORT):
            sample, predicates = self._explainer.get_sample_fn(x, agrees)
            beam = require("anchor.anchor_base", "benchmark").AnchorBaseBeam
            found = beam.anchor_beam(sample, **self._search)
        box = self._box([predicates[i] for i in found["feature"]])
        precision = found["precision"][-1] if box else found["all_precision"]
        return RuleAnswer(Rule(tuple(box.values()), plain(label)), own_precision=float(precision))

    def _box(self, predicates: list[tuple[int, str, float]]) -> Box:
        box: Box = {}
        for j in dict.fromkeys(feature for feature, _, _ in predicates):
            column, own = (
                self.schema[j],
                [(op, int(v)) for feature, op, v in predicates if feature == j],
            )
            if column.numeric:
                edges = np.unique(np.percentile(self.train[:, j], self._percentiles))
                above = max((edges[v] for op, v in own if op == "geq"), default=-np.inf)
                up_to = min((edges[v] for op, v in own if op == "leq"), default=np.inf)
                box[j] = cut_condition(column, above, up_to, missing=above < self.missing_codes[j])
            else:
                values = tuple(column.labels[own[0][1] : own[0][1] + 1])
                box[j] = Categories(column.name, values, missing=not values)
        return box
