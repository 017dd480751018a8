"""Explain the same rows with each stage of the certified search switched off in turn."""

import time
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.failures import Failure, each_or_failure
from whybox.bench.models.case import Case
from whybox.bench.scoring.evaluator import common_rows
from whybox.bench.scoring.metrics import share, stability
from whybox.bench.studies.rules.hard_ground import hard_case
from whybox.core.seeds import seed_from
from whybox.data.conditions import Interval
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.certified.settings import STAGES
from whybox.rules.explanation import Explanation

WHOLE = "nothing"  # what the whole search has switched off
MEASURES = [
    "certified",
    "conditions",
    "class_coverage",
    "heldout_precision",
    "stability",
    "cf_meets_rule",
    "digits",
    "queries",
    "cpu_seconds",
]


def synthetic_records(names: list[str], sizes: dict[str, Any], seed: int) -> pd.DataFrame:
    found = (ablation_records(hard_case(name, seed), sizes, seed) for name in names)
    return pd.concat(found).assign(ground="Synthetic")


def ablation_records(case: Case, sizes: dict[str, Any], seed: int) -> pd.DataFrame:
    case = case.as_decisions()
    positions = common_rows(case, sizes["rows_per_class"])
    rows, found = case.X_test.iloc[positions], []
    explainers = [
        RuleExplainer(case.model, case.X_train, sizes["precision"], random_state=seed_from(seed, k))
        for k in range(sizes["seeds"])
    ]
    for explainer in explainers:  # so that no stage is charged for compiling or setting up
        explainer.explain_many(rows[:1], errors="record")
    for stage in [WHOLE, *STAGES]:
        started, runs = time.process_time(), []
        for explainer in explainers:
            explainer._without = frozenset(STAGES.keys() & {stage})
            runs.append(list(each_or_failure(explainer.explain_many, rows)))
        cost = (time.process_time() - started) / (len(runs) * len(rows))
        for position, *results in zip(positions, *runs, strict=True):
            record = {**case.key, "ground": "Trained", "method": stage, "cpu_seconds": cost}
            record |= {
                "row": case.test[position],
                "prediction": str(case.test_predictions[position]),
            }
            found.append(record | _over_seeds(case, position, results))
    frame = pd.DataFrame(found)
    return frame.reindex(columns=list(dict.fromkeys([*frame, *MEASURES])))


def _over_seeds(case: Case, position: int, results: list[Any]) -> dict[str, Any]:
    for result in results:
        if isinstance(result, Failure):
            return {"failure": result.reason}
    means = pd.DataFrame(_measures(case, position, e) for e in results).astype(float).mean()
    return {**means, "stability": stability([e.rule.features for e in results]), "failure": ""}


def _measures(case: Case, position: int, e: Explanation) -> dict[str, Any]:
    inside = np.delete(e.rule.covers(case.X_test), position)
    alike = np.delete(case.test_predictions == case.test_predictions[position], position)
    ends = [end for c in e.rule.conditions if isinstance(c, Interval) for end in (c.low, c.high)]
    digits = [
        Decimal(str(float(end))).normalize().as_tuple().digits for end in ends if np.isfinite(end)
    ]
    return {
        "certified": e.certified,
        "conditions": len(e.rule.conditions),
        "class_coverage": share(inside[alike]),
        "heldout_precision": share(alike[inside]),
        "cf_meets_rule": any(e.rule.covers(c.row)[0] for c in e.counterfactuals),
        "digits": np.mean(list(map(len, digits))) if digits else np.nan,
        "queries": e.queries,
    }
