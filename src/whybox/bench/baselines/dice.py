"""DiCE (Mothilal, Sharma and Tan 2020), through the `dice-ml` package."""

import io
import math
import random
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.baselines.neighbors import CounterfactualBaseline, target_score
from whybox.core.errors import InputError
from whybox.core.seeds import global_seed, seed_from
from whybox.data.frames import deviation
from whybox.models.black_box import BlackBox

# With its dependencies, it would put plain xgboost over xgboost-cpu.
MISSING = "dice-ml is not installed: run `pip install --no-deps dice-ml==0.12 raiutils==0.4.2`"
_OUTCOME = "outcome"


def is_installed() -> bool:
    return find_spec("dice_ml") is not None


class Dice(CounterfactualBaseline):
    """`method` is "random" or "genetic". `max_calls` caps its calls to the model for one row.

    DiCE takes no missing number, so it sees the median there. The model still gets the row's
    own value wherever DiCE leaves a column alone.
    """

    def __init__(self, *args: Any, method: str, max_calls: int, **kwargs: Any) -> None:
        if not is_installed():
            raise InputError(MISSING)
        import dice_ml

        super().__init__(*args, **kwargs)
        self._method, self._max_calls = method, max_calls
        self._names = [f"x{j}" for j in range(len(self._schema))]
        self._numeric = np.flatnonzero(self._schema.numeric).tolist()
        # Its genetic loss raises on a table with no number, unless their term is off.
        self._options = {"proximity_weight": 0} if method == "genetic" and not self._numeric else {}
        self._medians = pd.DataFrame(self._real).median().fillna(0).to_numpy()
        floats = [j for j in self._numeric if not self._schema[j].integer]
        self._data = dice_ml.Data(
            dataframe=self._frame(self._real).assign(**{_OUTCOME: np.arange(len(self._real)) % 2}),
            continuous_features=[self._names[j] for j in self._numeric],
            continuous_features_precision={self._names[j]: self._decimals(j) for j in floats},
            outcome_name=_OUTCOME,
        )

    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        import dice_ml
        from raiutils.exceptions import UserConfigValidationException

        ranges = self._ranges(row)
        nothing = np.empty((0, len(row)))
        if not ranges:
            return nothing
        query = self._frame(row[None])
        for name in query.columns.difference([self._names[j] for j in self._numeric]):
            if query[name][0] not in self._data.permitted_range[name]:
                raise InputError("DiCE takes no category that the training rows lack")
        model = _Model(black_box, row, query.to_numpy(float)[0], target, self._max_calls)
        seed = seed_from(self._seed, row.tolist()) % 2**32
        with _quiet_and_seeded(seed):
            explainer = dice_ml.Dice(
                self._data, dice_ml.Model(model, backend="sklearn"), self._method
            )
            if self._method == "genetic":
                losses = explainer.compute_loss
                explainer.compute_loss = lambda *args: losses(*args).view(_StablySorted)
            try:
                answer = explainer.generate_counterfactuals(
                    query,
                    count,
                    desired_class=1,
                    **self._options,
                    features_to_vary=list(ranges),
                    permitted_range={name: ends for name, ends in ranges.items() if ends} or None,
                ).cf_examples_list[0]
            except UserConfigValidationException as error:
                if "No counterfactuals found" in str(error):
                    return nothing
                raise
        found = answer.final_cfs_df_sparse
        return model.codes((answer.final_cfs_df if found is None else found)[self._names])

    def _ranges(self, row: np.ndarray) -> dict[str, list[float] | None]:
        """The columns that may vary, with the limits of those that have some."""
        ranges: dict[str, list[float] | None] = {}
        limits = zip(
            self._names, self._schema, *self._constraints.limits(self._schema, row), strict=True
        )
        for name, column, low, high in limits:
            if np.isneginf(low) and np.isposinf(high):
                ranges[name] = None
            elif np.maximum(low, column.low) < np.minimum(high, column.high):
                ranges[name] = [max(low, column.low), min(high, column.high)]
        return ranges

    def _frame(self, codes: np.ndarray) -> pd.DataFrame:
        columns: dict[str, Any] = {}
        for name, column, values, median in zip(
            self._names, self._schema, codes.T, self._medians, strict=True
        ):
            filled = np.where(np.isnan(values), median, values)
            if not column.numeric:
                columns[name] = pd.Series(list(map(str, values.tolist())), dtype=object)
            else:
                columns[name] = filled.round().astype(np.int64) if column.integer else filled
        return pd.DataFrame(columns)

    def _decimals(self, j: int) -> int:
        """A hundredth of a deviation: DiCE walks back towards the row one such step a call."""
        return max(1, math.ceil(2 - math.log10(deviation(self._real[:, j]) or 1)))


class _StablySorted(np.ndarray):
    """DiCE sorts a population by its losses, and NumPy leaves ties to the processor's sort."""

    def argsort(self, *args: Any, **kwargs: Any) -> Any:
        kwargs["kind"] = "stable"
        return np.asarray(self).argsort(*args, **kwargs)


class _Model:
    """The model as DiCE sees it: class 1 is the target, and class 0 the best of the others."""

    def __init__(
        self, black_box: BlackBox, row: np.ndarray, shown: np.ndarray, target: Any, max_calls: int
    ) -> None:
        self._black_box, self._row, self._shown, self._target = black_box, row, shown, target
        self._max_calls, self._calls = max_calls, 0

    def codes(self, frame: pd.DataFrame) -> np.ndarray:
        codes = frame.to_numpy(float, copy=True)
        untouched = np.isclose(codes, self._shown, rtol=1e-6, atol=0)  # it works in float32
        for j in np.flatnonzero(self._black_box.schema.numeric):
            codes[:, j] = self._black_box.schema[j].valid(codes[:, j])
        return np.where(untouched, self._row, codes)

    def predict_proba(self, frame: pd.DataFrame) -> np.ndarray:
        self._calls += 1
        if self._calls > self._max_calls:
            raise InputError(f"it passed the cap of {self._max_calls} calls to the model")
        codes = self.codes(frame)
        if self._black_box.has_probabilities:
            all_classes = self._black_box.probabilities(codes)
            at = list(self._black_box.model.classes_).index(self._target)
            wanted, rival = all_classes[:, at], np.delete(all_classes, at, axis=1).max(axis=1)
            # DiCE takes 0.5 for success, where the model gives a tie to the first class.
            share = wanted / (wanted + rival) - 1e-9 * (all_classes.argmax(axis=1) != at)
        else:
            share = target_score(self._black_box, codes, self._target)
        return np.column_stack([1 - share, share])

    def predict(self, frame: pd.DataFrame) -> np.ndarray:
        return self.predict_proba(frame).argmax(axis=1)


@contextmanager
def _quiet_and_seeded(seed: int) -> Iterator[None]:
    """DiCE prints as it goes, and draws from the two global generators."""
    state, nowhere = random.getstate(), io.StringIO()
    random.seed(seed)
    try:
        with (
            global_seed(seed),
            redirect_stdout(nowhere),
            redirect_stderr(nowhere),
            warnings.catch_warnings(action="ignore"),
        ):
            yield
    finally:
        random.setstate(state)
