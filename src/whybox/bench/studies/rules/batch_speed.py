"""Speed on the tree ensembles that users bring: the exact predictors, and batches of rows."""

import math
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier

from whybox.bench.failures import Failure, attempt
from whybox.bench.models.stock import stock_case
from whybox.bench.peers.release import RELEASE, whybox_at
from whybox.bench.timing import side_by_side, speed_record
from whybox.core.errors import require
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.lore.explainer import Lore

Record = dict[str, Any]
_FOREST = "100-tree forest"


def measure(entry: dict[str, Any], rows: int, trees: int, seed: int) -> pd.DataFrame:
    case = stock_case(entry, seed)
    X, y, test = case.X_train, case.y_train.astype("category").cat.codes, case.X_test
    boosters = {
        "LightGBM": require("lightgbm", "lightgbm").LGBMClassifier(
            n_estimators=trees, n_jobs=1, verbose=-1
        ),
        "XGBoost": require("xgboost", "models").XGBClassifier(
            n_estimators=trees, n_jobs=1, enable_categorical=True
        ),
        "scikit-learn booster": HistGradientBoostingClassifier(
            max_iter=trees, early_stopping=False
        ),
    }
    models = {
        f"{trees}-tree {name}": model.set_params(random_state=seed).fit(X, y)
        for name, model in boosters.items()
    } | {_FOREST: case.model}
    first, lightgbm = next(iter(models.items()))
    found = {
        name: [_predictor(model, X, test[: rows // 4 + 1], 2 if name == _FOREST else 5)]
        for name, model in models.items()
    }
    found[first] += _against_release(lightgbm, X, test[:rows])
    found[first].append(_two_workers(lightgbm, X, test[: 10 * rows]))
    found[_FOREST] += [_one_row(kind, case.model, X, test[:rows]) for kind in (RuleExplainer, Lore)]
    return pd.DataFrame(
        record | {"setting": f"{case.data.name}, {name}"}
        for name, records in found.items()
        for record in records
    )


class _Watched:
    """A model that whybox cannot look inside, which keeps its queries and the time they took."""

    def __init__(self, model: Any) -> None:
        self._model, self.classes_, self.seconds = model, model.classes_, 0.0
        self.sent: list[pd.DataFrame] = []

    def predict(self, rows: pd.DataFrame) -> np.ndarray:
        return self._asked(self._model.predict, rows)

    def predict_proba(self, rows: pd.DataFrame) -> np.ndarray:
        return self._asked(self._model.predict_proba, rows)

    def clock_outside(self) -> float:
        """CPU time that stands still while the model works."""
        return time.process_time() - self.seconds

    def _asked(self, method: Callable[..., np.ndarray], rows: pd.DataFrame) -> np.ndarray:
        started, answer = time.process_time(), method(rows)
        self.seconds += time.process_time() - started
        self.sent.append(rows)
        return answer


def _predictor(model: Any, X: pd.DataFrame, rows: pd.DataFrame, target: float) -> Record:
    """On the batches that certified rules send. Any label that differs is an error."""
    watched, schema = _Watched(model), Schema.infer(X)
    RuleExplainer(watched, X).explain_many(rows)
    box, batches = BlackBox(model, schema), [schema.encode(frame) for frame in watched.sent]

    def library() -> np.ndarray:
        return np.concatenate([model.predict(frame) for frame in watched.sent])

    def exact() -> np.ndarray:
        return np.concatenate([box.predict(codes) for codes in batches])

    if box.predictor is None or not np.array_equal(library(), exact()):
        raise AssertionError(f"The predictor of {model!r} is absent, or differs from the library.")
    count = sum(map(len, batches))
    slow, fast = (1e6 * seconds / count for seconds in side_by_side(library, exact))
    detail = f"{slow:.1f} against {fast:.2f} microseconds a row, with {count:,} equal labels"
    return speed_record("library / exact predictor, CPU", "", slow / fast, detail, at_least=target)


def _against_release(model: Any, X: pd.DataFrame, rows: pd.DataFrame) -> Iterator[Record]:
    measures = {
        f"RuleExplainer.explain_many at {RELEASE} / now, CPU a row": (model, 4),
        f"The same, outside the model, at {RELEASE} / now": (_Watched(model), 3),
    }
    release = attempt(partial(whybox_at, RELEASE))
    for name, (asked, target) in measures.items():
        if isinstance(release, Failure):
            yield speed_record(name, "", math.nan, release.reason, at_least=target)
            continue
        sides = [kind(asked, X) for kind in (release.RuleExplainer, RuleExplainer)]
        for explainer in sides:
            explainer.explain_many(rows[:2])  # compiles, and labels the reference rows
        before, now = side_by_side(
            *(partial(explainer.explain_many, rows) for explainer in sides),
            clock=getattr(asked, "clock_outside", time.process_time),
        )
        yield speed_record(name, "", before / now, _a_row(before, now, rows), at_least=target)


def _one_row(kind: Any, model: Any, X: pd.DataFrame, rows: pd.DataFrame) -> Record:
    explainer = kind(model, X)
    explainer.explain(rows[:1])
    single, batch = side_by_side(
        lambda: [explainer.explain(rows.iloc[[k]]) for k in range(len(rows))],
        lambda: explainer.explain_many(rows),
    )
    name = f"{kind.__name__}.explain / explain_many, CPU a row"
    return speed_record(name, "", single / batch, _a_row(single, batch, rows), at_most=2)


def _two_workers(model: Any, X: pd.DataFrame, rows: pd.DataFrame) -> Record:
    """The least of two rounds leaves out the workers' start, which a process pays once."""
    sides = [partial(RuleExplainer(model, X, n_jobs=n).explain_many, rows) for n in (1, 2)]
    one, two = side_by_side(*sides, clock=time.perf_counter)
    name = "RuleExplainer.explain_many, wall time at n_jobs=1 / n_jobs=2"
    return speed_record(name, "", one / two, _a_row(one, two, rows), at_least=1.6)


def _a_row(first: float, second: float, rows: pd.DataFrame) -> str:
    first, second = (1000 * seconds / len(rows) for seconds in (first, second))
    return f"{first:.0f} against {second:.0f} ms a row, on {len(rows)} rows"
