"""The `lime` package, scored as the LORE paper does."""

from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.baselines.anchor import EncodedBaseline
from whybox.bench.scoring.metrics import f1
from whybox.core.errors import require
from whybox.core.seeds import seed_from

_FEATURE_COUNTS = range(2, 11)

_FORWARD_UP_TO = 6  # lime's default picks this many features forward, and more by weight


class Lime(EncodedBaseline):
    """lime at its defaults, with its one labelled sample serving every number of features."""

    def __init__(self, model: Any, X: pd.DataFrame, random_state: int) -> None:
        super().__init__(model, X, random_state)
        self._rng = np.random.RandomState()
        self._explainer = require("lime.lime_tabular", "benchmark").LimeTabularExplainer(
            self.train,
            feature_names=self.names,
            categorical_features=list(self.categories),
            categorical_names=dict(self.categories),
            random_state=self._rng,
        )
        self._kernel_width = 0.75 * np.sqrt(len(self.names))

    def scores(self, row: pd.DataFrame) -> list[dict[str, Any]]:
        """The linear model says "the row's class" where it gives that class over one half."""
        x, base, seen = self.encode(row)[0], self._explainer.base, {}
        self._rng.seed(seed_from(self.seed, x.tolist()))

        def own_class_probability(rows: np.ndarray) -> np.ndarray:
            codes = self.codes(rows)
            labels = self.black_box.classify(codes)
            seen["agrees"] = own = labels == labels[0]  # the first is the row itself
            if self.black_box.has_probabilities:
                own = self.black_box.probabilities(codes)[
                    :, list(self.black_box.model.classes_).index(labels[0])
                ]
            return np.column_stack([1.0 - own, own])

        def keep_sample(*sample: Any, **options: Any) -> Any:
            seen["sample"] = sample[:3]
            return fit(*sample, **options)

        fit, base.explain_instance_with_data = base.explain_instance_with_data, keep_sample
        try:
            shown = self._explainer.explain_instance(
                x, own_class_probability, num_features=_FEATURE_COUNTS[-1]
            )
        finally:
            del base.explain_instance_with_data
        data, probabilities, distances = seen["sample"]
        select = (data, probabilities[:, 1], base.kernel_fn(distances))
        forward = base.feature_selection(*select, _FORWARD_UP_TO, "forward_selection")
        words = ", ".join(f"{text} ({weight:+.2f})" for text, weight in shown.as_list()[:4])
        records = []
        for count in _FEATURE_COUNTS:
            used = (
                forward[:count]
                if count <= _FORWARD_UP_TO
                else base.feature_selection(*select, count, "auto")
            )
            intercept, weights, _, _ = fit(
                data[:, used], probabilities, distances, 1, count, "none"
            )
            linear = intercept + sum(weight * data[:, used[k]] for k, weight in weights)
            says_own = linear > 0.5
            near, agrees = distances <= self._kernel_width, seen["agrees"]
            scores = {
                "local_prediction": linear[0],
                "hit": float(says_own[0]),
                "fidelity": f1(says_own, agrees),
                "l_fidelity": f1(says_own[near], agrees[near]),
            }
            records.append({"features": count, "rule": words, "failure": "", **scores})
        return records
