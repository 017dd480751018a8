"""The `anchor-exp` package as a leaderboard method."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.rules import Answer
from whybox.bench.peers.encoding import Peer
from whybox.core.errors import require
from whybox.core.seeds import global_seed, seed_from
from whybox.data.boxes import Box, cut_condition
from whybox.data.conditions import Categories
from whybox.data.frames import plain
from whybox.data.rule import Rule


class Anchor(Peer):
    def __init__(
        self, model: Any, X: pd.DataFrame, random_state: int = 0, threshold: float = 0.95
    ) -> None:
        super().__init__(model, X, random_state)
        self._threshold = threshold
        package = require("anchor.anchor_tabular", "benchmark")
        self._explainer = package.AnchorTabularExplainer(
            [], self.names, self.train, self.categories
        )

    def explain(self, row: pd.DataFrame) -> Answer:
        x = self.encode(row)[0]
        label = self.black_box.classify(self.codes(x[None]))[0]

        def agrees(rows: np.ndarray) -> np.ndarray:
            return (self.black_box.classify(self.codes(rows)) == label).astype(int)

        # `explain_instance` keeps only rounded text, so its two steps are called here.
        with global_seed(seed_from(self.seed, x.tolist())):
            sample, predicates = self._explainer.get_sample_fn(x, agrees)
            found = require("anchor.anchor_base", "benchmark").AnchorBaseBeam.anchor_beam(
                sample, delta=0.1, epsilon=0.15, batch_size=100, desired_confidence=self._threshold
            )
        box = self._box([predicates[i] for i in found["feature"]])
        precision = found["precision"][-1] if box else found["all_precision"]
        return Answer(Rule(tuple(box.values()), plain(label)), own_precision=float(precision))

    def _box(self, predicates: list[tuple[int, str, float]]) -> Box:
        box: Box = {}
        for j in dict.fromkeys(feature for feature, _, _ in predicates):
            column, own = (
                self.schema[j],
                [(op, int(v)) for feature, op, v in predicates if feature == j],
            )
            if column.numeric:
                edges = np.unique(np.percentile(self.train[:, j], [25, 50, 75]))
                above = max((edges[v] for op, v in own if op == "geq"), default=-np.inf)
                up_to = min((edges[v] for op, v in own if op == "leq"), default=np.inf)
                box[j] = cut_condition(column, above, up_to, missing=above < self.missing_codes[j])
            else:
                values = tuple(column.labels[own[0][1] : own[0][1] + 1])
                box[j] = Categories(column.name, values, missing=not values)
        return box
