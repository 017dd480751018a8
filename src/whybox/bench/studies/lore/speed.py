"""LORE's speed against lore-sa and against the model alone, and the fast predictors'."""

import logging
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC

from whybox.bench.models.case import Case
from whybox.bench.models.stock import stock_case
from whybox.bench.timing import allocated_megabytes, cpu_seconds, speed_record
from whybox.core.errors import require
from whybox.rules.lore.explainer import Lore

# The stock predictor of each fast one, and how many times faster ours must be.
_STOCK = {
    "svm": (SVC.predict, 10),
    "rf": (lambda forest, X: RandomForestClassifier.predict_proba(forest, X).argmax(axis=1), 2),
    "knn": (lambda knn, X: KNeighborsClassifier.predict_proba(knn, X).argmax(axis=1), 2),
}


def measure(
    cases: list[Case],
    datasets: list[dict[str, Any]],
    settings: dict[str, Any],
    rows: int,
    peer_rows: int,
    seed: int,
) -> pd.DataFrame:
    """`cases` are the workflow's own SVM, forest and KNN."""
    records = [
        record
        for entry in datasets
        for record in _lore(stock_case(entry, seed), settings, rows, peer_rows)
    ]
    return pd.DataFrame([*records, *map(_fast_path, cases)])


def _lore(case: Case, settings: dict[str, Any], count: int, peer_rows: int) -> list[dict[str, Any]]:
    rows, name, sent = case.X_test[:count], case.data.name, []

    def recording(frame: pd.DataFrame) -> np.ndarray:
        sent.append(frame)
        return case.model.predict(frame)

    Lore(recording, case.X_train, **settings).explain_many(rows)
    distinct = pd.concat(sent).drop_duplicates()
    alone = cpu_seconds(lambda: case.model.predict(distinct), 2) / len(rows)
    lore = Lore(case.model, case.X_train, **settings)
    many = cpu_seconds(lambda: lore.explain_many(rows), 2) / len(rows)
    single = (
        cpu_seconds(lambda: [lore.explain(rows.iloc[i]) for i in range(peer_rows)], 2) / peer_rows
    )
    peer = _lore_sa(case, settings, rows[:peer_rows]) / peer_rows
    few, more = (
        allocated_megabytes(partial(lore.explain_many, case.X_train[:n]))
        for n in (count, 3 * count)
    )
    return [
        speed_record(
            "lore-sa / Lore.explain_many, CPU a row",
            name,
            peer / many,
            f"{peer:.1f} s against {many * 1000:.1f} ms",
            at_least=150,
        ),
        speed_record(
            "lore-sa / Lore.explain, CPU a row",
            name,
            peer / single,
            f"{peer:.1f} s against {single * 1000:.0f} ms",
            at_least=30,
        ),
        speed_record(
            "Lore.explain_many / the model alone on the same distinct rows",
            name,
            many / alone,
            f"{many * 1000:.1f} ms against {alone * 1000:.1f} ms a row, for "
            f"{len(distinct) / len(rows):.0f} queries",
            at_most=1.5,
        ),
        speed_record(
            "Lore.explain_many, peak memory at 3x the rows / at 1x",
            name,
            more / few,
            f"{more:.0f} MB against {few:.0f} MB",
            at_most=1.2,
        ),
    ]


def _lore_sa(case: Case, settings: dict[str, Any], rows: pd.DataFrame) -> float:
    """CPU seconds for the rows, at our N and G."""
    package = require("lore_sa.lore", "speed")
    logging.disable(logging.INFO)
    table = case.X_train.astype(dict.fromkeys(case.X_train.select_dtypes("category"), object))
    data = package.TabularDataset(table.assign(label=case.y_train.astype(object)), "label")
    wrapper = require("lore_sa.bbox.sklearn_classifier_bbox", "speed").sklearnBBox(case.model)
    explainer = package.TabularGeneticGeneratorLore(wrapper, data)
    explainer.generator.ngen = settings["generations"]
    return cpu_seconds(
        lambda: [explainer.explain(row, settings["size"]) for row in rows.to_numpy(object)]
    )


def _fast_path(case: Case) -> dict[str, Any]:
    """On the encoded test rows. A label that differs from the stock one is an error, except at a
    tie between neighbors.
    """
    stock, target = _STOCK[case.model_name]
    estimator, design = case.model.estimator, case.model.encoder(case.test_codes)
    differing = design[estimator.predict(design) != stock(estimator, design)]
    if len(differing) and not (case.model_name == "knn" and _are_ties(estimator, differing)):
        raise AssertionError(f"The fast {case.model_name} differs from the stock one.")
    slow, fast = (
        1e6 * cpu_seconds(run, 3) / len(design)
        for run in (lambda: stock(estimator, design), lambda: estimator.predict(design))
    )
    detail = f"{slow:.1f} against {fast:.1f} microseconds a row, with equal labels"
    detail += f" but for {len(differing)} ties" * bool(len(differing))
    return speed_record(
        f"stock / fast {case.model_name}, CPU a row",
        case.data.name,
        slow / fast,
        detail,
        at_least=target,
    )


def _are_ties(knn: Any, rows: np.ndarray) -> bool:
    distances = knn.kneighbors(rows, knn.n_neighbors + 1)[0]
    return np.allclose(distances[:, -1], distances[:, -2], rtol=0, atol=1e-6)
