"""Synthetic black boxes on which a plain search for rules does badly."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pandas as pd

from whybox.bench.models.case import Case, split_rows
from whybox.bench.scoring.known_rules import KNOWN_RULES, known_case
from whybox.core.seeds import generator_from
from whybox.data.dataset import Dataset

_ROWS, _CATEGORIES = 20_000, 200


class Formula(NamedTuple):
    predict: Callable[[pd.DataFrame], np.ndarray]


def _on_the_island(X: pd.DataFrame) -> np.ndarray:
    """True of 1 row in 200, in the middle of two columns' ranges."""
    return np.hypot(X["a"].to_numpy() - 30, X["b"].to_numpy() - 60) < 4


def _in_a_singled_out_district(X: pd.DataFrame) -> np.ndarray:
    return X["district"].isin([f"d{n}" for n in range(0, _CATEGORIES, 10)]).to_numpy()


_FORMULAS = {"island": _on_the_island, "many_categories": _in_a_singled_out_district}


def hard_case(name: str, seed: int) -> Case:
    """One of the formulas, or of the known rule sets."""
    if name in KNOWN_RULES:
        return known_case(name, seed)
    rng = generator_from(seed, name)
    X = pd.DataFrame({feature: rng.uniform(0, 100, _ROWS).round(2) for feature in "abcdef"})
    if name == "many_categories":
        X["district"] = pd.Categorical([f"d{n}" for n in rng.integers(_CATEGORIES, size=_ROWS)])
    model = Formula(_FORMULAS[name])
    data = Dataset(name, X, pd.Series(model.predict(X)))
    return Case(data, *split_rows(data, seed), "formula", model)
