"""Run the paper's experiments as the authors' code does. See docs/benchmark/lore.md."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.exceptions import ConvergenceWarning

from whybox.bench.models.trained import TrainedModel
from whybox.bench.models.zoo import build_estimator
from whybox.bench.studies.lore import names
from whybox.bench.studies.lore.rivals import (
    anchor_records,
    authors_measures,
    lime_records,
    opt_records,
)
from whybox.bench.studies.lore.run import neighborhood_records, variant_records
from whybox.core.seeds import seed_from
from whybox.papers.lore.distances import DISTANCES


class OnLabelCodes:
    """The same kind of black box, fitted to unscaled numbers and a code for each category."""

    reads_fractions = True

    def __init__(self, trained: TrainedModel, seed: int) -> None:
        self.schema = trained.schema
        self.classes_, target = np.unique(trained.y_train.to_numpy(), return_inverse=True)
        seed = seed_from(seed, trained.data.name, trained.model_name) // 2
        self._estimator = build_estimator(trained.entry, "classification", seed)
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)  # the MLP stops at its cap
            self._estimator.fit(self.schema.encode(trained.X_train), target)

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.predict_codes(self.schema.encode(X))

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.predict_proba_codes(self.schema.encode(X))

    def predict_codes(self, codes: np.ndarray) -> np.ndarray:
        return self.classes_[self._estimator.predict(codes)]

    def predict_proba_codes(self, codes: np.ndarray) -> np.ndarray:
        return self._estimator.predict_proba(codes)


def protocol_records(
    trained: TrainedModel,
    settings: dict[str, Any],
    sizes: dict[str, int],
    anchor: dict[str, int],
    experiments: list[str],
    seed: int,
) -> pd.DataFrame:
    """The same rows under each `protocol`, by `experiment`.

    Only the neighborhoods run under all. The others run under the last, since their own jobs have
    the first. Those of "distances" and "opt" run if they are among the `experiments`.
    """
    on_test, rows = replace(trained, train=trained.test), sizes["rows"]
    on_codes = replace(on_test, model=OnLabelCodes(trained, seed))
    cases = {names.TEXT: trained, names.TEST_SPLIT: on_test, names.LABEL_CODES: on_codes}
    methods = dict.fromkeys([*names.LOCAL, "global"])

    def run(case: TrainedModel) -> Iterator[tuple[str, pd.DataFrame]]:
        more = partial(authors_measures, case)
        yield "neighborhoods", neighborhood_records(case, methods, settings, [0, rows], seed, more)
        if case is not on_codes:
            return
        yield "lime", lime_records(case, settings, sizes["lime_rows"], seed)
        yield "anchor", anchor_records(case, settings, seed=seed, **anchor)
        if "opt" in experiments:
            yield "opt", opt_records(case, settings, rows, seed, sizes["slow_rows"])
        if "distances" in experiments:
            variants = [{"distance": name} for name in DISTANCES]
            found = variant_records(case, variants, settings, rows, seed)
            yield "distances", found.drop(columns="cpu_seconds")

    return pd.concat(
        records.drop(columns="rule", errors="ignore").assign(
            protocol=protocol, experiment=experiment, constant=len(set(case.test_predictions)) == 1
        )
        for protocol, case in cases.items()
        for experiment, records in run(case)
    )
