"""Run rule explainers on the common rows, and keep one record a method and row."""

import time
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.rules import Answer, answers
from whybox.bench.failures import Failure, attempt, each_or_failure
from whybox.bench.models.case import Case
from whybox.bench.plugins import load_plugin
from whybox.bench.scoring.evaluator import Evaluator, common_rows
from whybox.bench.scoring.known_rules import known_case, recovery
from whybox.bench.scoring.meter import Metered
from whybox.bench.scoring.metrics import jaccard, stability
from whybox.bench.studies.rules.measures import MEASURES
from whybox.core.errors import InputError, describe
from whybox.core.seeds import seed_from

Results = list[Answer | Failure]


def leaderboard_records(
    case: Case, methods: dict[str, Any], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    """Each method is `{address, options}`, with `frozen` if it is told the immutable columns."""
    if case.data.task != "classification":
        raise InputError(f"{case.data.name} has a numeric target, and rules explain classes.")
    evaluator, positions = Evaluator(case, seed), common_rows(case, sizes["rows_per_class"])
    score_rule = cache(evaluator.score_rule)  # the frozen variant repeats its method's rules
    records = []
    for name, method in methods.items():
        if method.get("frozen") and not case.data.immutable:
            continue
        results, cost = _metered(case, method, positions, seed)
        steadiness = (
            {}
            if method.get("frozen")
            else _steadiness(
                case, evaluator, method, dict(zip(positions, results, strict=True)), sizes, seed
            )
        )
        for position, answer in zip(positions, results, strict=True):
            record = {**case.key, "method": name, **evaluator.describe_row(position), **cost}
            record |= _scored(case, evaluator, score_rule, answer, position, sizes)
            records.append(record | steadiness.get(position, {"stability_failure": ""}))
    frame = pd.DataFrame(records)
    return frame.reindex(columns=list(dict.fromkeys([*frame, *MEASURES]))).astype(
        dict.fromkeys(MEASURES, float)
    )


def recovery_records(
    boxes: list[str], methods: dict[str, Any], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    return pd.concat(
        leaderboard_records(known_case(box, seed), methods, sizes, seed) for box in boxes
    )


def _explained(
    case: Case, model: Any, method: dict[str, Any], positions: list[int], seed: int
) -> Results:
    options = method["options"] | (
        {"immutable": case.data.immutable} if method.get("frozen") else {}
    )
    kind = load_plugin(method["address"])
    explainer = attempt(lambda: kind(model, case.X_train, random_state=seed, **options))
    if isinstance(explainer, Failure):
        return [explainer] * len(positions)
    return list(each_or_failure(lambda rows: answers(explainer, rows), case.X_test.iloc[positions]))


def _metered(
    case: Case, method: dict[str, Any], positions: list[int], seed: int
) -> tuple[Results, dict[str, float]]:
    """The cost includes the method's set-up, shared among the rows, but no import or compiling."""
    _explained(case, case.model, method, positions[:1], seed)
    model, started = Metered(case.model), time.process_time()
    results = _explained(case, model, method, positions, seed_from(seed, 0))
    totals = {
        "cpu_seconds": time.process_time() - started,
        "calls": model.usage.calls,
        "queries": model.usage.rows,
    }
    return results, {name: total / len(positions) for name, total in totals.items()}


def _steadiness(
    case: Case,
    evaluator: Evaluator,
    method: dict[str, Any],
    first: dict[int, Answer | Failure],
    sizes: dict[str, Any],
    seed: int,
) -> dict[int, dict[str, Any]]:
    """How much a rule's features change with the seed, and from a row to its nearest twin."""
    positions = common_rows(case, min(sizes["stability_rows_per_class"], sizes["rows_per_class"]))
    runs = [
        _explained(case, case.model, method, positions, seed_from(seed, run))
        for run in range(1, sizes["seeds"])
    ]
    twins = {p: other for p in positions if (other := evaluator.twin(p)) is not None}
    of_twins = dict(
        zip(
            twins,
            _explained(case, case.model, method, [*twins.values()], seed_from(seed, 0)),
            strict=True,
        )
    )
    found = {}
    for position, *again in zip(positions, *runs, strict=True):
        own, twin = first[position], of_twins.get(position)
        repeats = [answer.rule.features for answer in (own, *again) if isinstance(answer, Answer)]
        paired = isinstance(own, Answer) and isinstance(twin, Answer)
        found[position] = {
            "stability": stability(list(repeats)),
            "twin_stability": jaccard(own.rule.features, twin.rule.features) if paired else np.nan,  # type: ignore[union-attr]
            "stability_failure": next(
                (a.reason for a in (*again, twin) if isinstance(a, Failure)), ""
            ),
        }
    return found


def _scored(
    case: Case,
    evaluator: Evaluator,
    score_rule: Callable[..., Any],
    answer: Answer | Failure,
    position: int,
    sizes: dict[str, Any],
) -> dict[str, Any]:
    if isinstance(answer, Failure):
        return {"rule": "", "counterfactual": "", "failure": answer.reason}
    try:
        # A certificate is audited on a larger sample.
        samples = sizes["samples"] if answer.certified is None else sizes["audit_samples"]
        scores = dict(score_rule(answer.rule, position, samples))
        if answer.counterfactuals is not None:
            scores |= evaluator.score_counterfactuals(answer.counterfactuals, position)
    except InputError as error:  # such as a rule on a column that the data lacks
        return {"rule": str(answer.rule), "counterfactual": "", "failure": describe(error)}
    if hasattr(case.model, "true_rules"):
        scores |= recovery(answer.rule, case.model.true_rules, case.X_test.iloc[[position]])
    return {
        "rule": str(answer.rule),
        "counterfactual": "",
        "failure": "",
        "certified": np.nan if answer.certified is None else float(answer.certified),
        "false_certificate": float(scores["perturbation_precision"] < sizes["precision"])
        if answer.certified
        else np.nan,
        "own_precision": answer.own_precision,
        "cf_rule_precision": answer.counterfactual_precision,
        **scores,
    }
