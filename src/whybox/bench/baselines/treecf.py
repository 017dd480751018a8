"""treecf (Wlazło), which reads a tree ensemble and searches its cells."""

import math
import warnings
from importlib.util import find_spec
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor

from whybox.bench.baselines.neighbors import CounterfactualBaseline
from whybox.core.errors import require
from whybox.core.seeds import seed_from
from whybox.models.black_box import BlackBox

MISSING = "treecf is not installed: run `pip install treecf`"
_FORESTS = RandomForestClassifier, RandomForestRegressor
_BOOSTERS = "XGBClassifier", "XGBRegressor"
_CLEAR = 1e-6  # of the boundary, so that no tie is left to rounding


def is_installed() -> bool:
    return find_spec("treecf") is not None


class Treecf(CounterfactualBaseline):
    """Its default, genetic search, on the model's own design matrix and under our distance.

    `margin` is the share of the way from the boundary to certainty that a score must go; for a
    regressor, that many of the target's deviations. It gives one counterfactual. With
    `exact_seconds` it runs its exact search for at most that long, which is for timing alone.
    """

    def __init__(
        self,
        model: Any,
        *args: Any,
        margin: float = 0,
        sparsity_weight: float = 0,
        exact_seconds: float | None = None,
        **kwargs: Any,
    ) -> None:
        super().__init__(model, *args, **kwargs)
        self._treecf, self._sparsity_weight = require("treecf", "treecf"), sparsity_weight
        # With no limit on time, the genetic search stops on its count of generations.
        self._backend: dict[str, Any] = {"time_budget_s": exact_seconds or math.inf}
        self._backend |= {"backend": "exact"} if exact_seconds else {}
        self.proofs = 0
        encoded, margin = getattr(model, "regressor", model), margin + _CLEAR
        self._encoder, trees = encoded.encoder, encoded.estimator
        trees = getattr(trees, "stock", trees)  # treecf knows a model by its class's name
        self._trees = require("treecf.ir.parsers", "treecf").parse_model(trees)
        if encoded is not model:
            middle = (model.threshold - encoded.target_mean) / encoded.target_scale
            self._bounds = {"low": ("<=", middle - margin), "high": (">=", middle + margin)}
        else:
            ends = np.array([1 - margin, 1 + margin]) / 2
            ends = ends if isinstance(trees, _FORESTS) else np.log(ends / (1 - ends))
            self._bounds = dict(
                zip(model.classes_, [("<=", ends[0]), (">=", ends[1])], strict=True)
            )

    @staticmethod
    def applies_to(model: Any) -> bool:
        """It reads forests and boosters of two classes or of a number."""
        encoded = getattr(model, "regressor", model)
        trees = encoded.estimator if hasattr(encoded, "encoder") else None
        readable = isinstance(trees, _FORESTS) or type(trees).__name__ in _BOOSTERS
        return readable and len(model.classes_) == 2

    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        treecf, encoder, names = self._treecf, self._encoder, self._trees.feature_names
        start, numbers = encoder(row[None])[0], len(encoder.numeric)
        # A change of category moves two dummies, and counts as one deviation.
        scales = np.where(np.arange(len(start)) < numbers, 1.0, 2.0)
        grids = {
            names[k]: treecf.Grid(1 / encoder.scale[k], -encoder.mean[k] / encoder.scale[k])
            for k, j in enumerate(encoder.numeric)
            if self._schema[j].integer and not np.isnan(row[j])
        }
        op, bound = self._bounds[target]
        with warnings.catch_warnings(action="ignore"):
            explainer = treecf.Explainer(
                self._trees, None, self._limits(row, start), normalizers=scales, value_policy=grids
            )
            found = explainer.explain(
                start,
                treecf.Target.raw(op=op, value=float(bound)),
                **self._backend,
                sparsity_weight=self._sparsity_weight,
                seed=seed_from(self._seed, row.tolist()) % 2**32,
            )
        self.proofs += found.proof in ("optimal", "certified")
        if isinstance(found, treecf.Infeasible):
            return np.empty((0, len(row)))
        changed = row.copy()
        for k in np.flatnonzero(found.x_cf != start):
            j = encoder.owner[k]
            if k >= numbers:
                changed[j] = found.x_cf[encoder.owner == j].argmax()
            else:
                # It stops a hair past a split, where rounding could step back.
                past = found.x_cf[k] + _CLEAR * np.sign(found.x_cf[k] - start[k])
                changed[j] = self._number(j, past * encoder.scale[k] + encoder.mean[k], row[j])
        return changed[None]

    def _number(self, j: int, value: float, own: float) -> float:
        column = self._schema[j]
        if column.integer:
            steps = abs(value - own) - 2 * _CLEAR * column.span
            value = own + np.sign(value - own) * np.ceil(steps)
        return float(np.clip(value, min(column.low, own), max(column.high, own)))

    def _limits(self, row: np.ndarray, start: np.ndarray) -> list[Any]:
        """The constraints, and the data's range. It does not fill in a missing value."""
        treecf, encoder, names = self._treecf, self._encoder, np.array(self._trees.feature_names)
        low, high = self._constraints.limits(self._schema, row)
        limits = []
        for j in np.unique(encoder.owner):
            column, own = self._schema[j], np.flatnonzero(encoder.owner == j)
            least, most = np.maximum(low[j], column.low), np.minimum(high[j], column.high)
            if np.isnan([row[j], low[j]]).any() or not start[own].any() + column.numeric:
                frozen = own
            elif not column.numeric:
                limits.append(treecf.OneHot(tuple(names[own].tolist())))
                continue
            elif least > most:
                frozen = own
            else:
                k, frozen = own[0], own[1:]
                ends = np.array([min(least, row[j]), max(most, row[j])])
                ends = (ends - encoder.mean[k]) / encoder.scale[k]
                limits.append(treecf.Range(str(names[k]), *ends.tolist()))
            limits += map(treecf.Freeze, names[frozen].tolist())
        return limits
