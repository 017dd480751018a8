"""Run rule explainers on the common rows, and keep one record a method and row."""

import time
from collections.abc import Callable
from functools import cache, partial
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
from whybox.bench.scoring.metrics import stability
from whybox.bench.studies.rules.measures import MEASURES
from whybox.core.seeds import seed_from

Results = list[Answer | Failure]
_TEXTS = ("rule", "explanation", "counterfactual", "failure", "stability_failure")
_CLOSE = 4  # standard errors


def leaderboard_records(
    case: Case, methods: dict[str, Any], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    """Each method is `{address, params}`, with `frozen` if it is told the immutable columns, and
    `once` if its stability is not measured.
    """
    case = case.as_decisions()
    evaluator, positions = Evaluator(case, seed), common_rows(case, sizes["rows_per_class"])
    score_rule = cache(evaluator.score_rule)  # the frozen variant repeats its method's rules
    records = []
    for name, method in methods.items():
        if method.get("frozen") and not case.data.immutable:
            continue
        explain = partial(_explained, case, method, sizes["timeout"])
        results, cost = _metered(case, explain, positions, seed)
        first = dict(zip(positions, results, strict=True))
        repeated = 0 if method.get("once") else sizes["stability_rows_per_class"]
        again = common_rows(case, min(repeated, sizes["rows_per_class"]))
        steadiness = _steadiness(
            evaluator, explain, {p: first[p] for p in again}, sizes["seeds"], seed
        )
        for position, answer in first.items():
            record = {**case.key, "method": name, **evaluator.describe_row(position), **cost}
            record |= dict.fromkeys(_TEXTS, "") | {"asked": sizes["precision"]}
            scores = (
                answer
                if isinstance(answer, Failure)
                else attempt(
                    partial(_scored, case, evaluator, score_rule, name, answer, position, sizes)
                )
            )  # which fails on a rule of a column that the data lacks
            record |= {"failure": scores.reason} if isinstance(scores, Failure) else scores
            records.append(record | steadiness.get(position, {}))
    frame = pd.DataFrame(records)
    return frame.reindex(columns=list(dict.fromkeys([*frame, *MEASURES]))).astype(
        dict.fromkeys(MEASURES, float)
    )


def frontier_records(
    case: Case, methods: dict[str, Any], precisions: list[float], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    """The same rows, with each method asked for other precisions."""
    return pd.concat(
        leaderboard_records(
            case,
            {n: m | {"params": m["params"] | {"precision": asked}} for n, m in methods.items()},
            sizes | {"precision": asked, "stability_rows_per_class": 0},
            seed,
        )
        for asked in precisions
    )


def recovery_records(
    boxes: list[str], methods: dict[str, Any], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    return pd.concat(
        leaderboard_records(known_case(box, seed), methods, sizes, seed) for box in boxes
    )


def _explained(
    case: Case,
    method: dict[str, Any],
    timeout: float | None,
    positions: list[int],
    seed: int,
    model: Any = None,
) -> Results:
    if not positions:
        return []
    told = {"immutable": case.data.immutable} if method.get("frozen") else {}
    # Copies, so that one method that writes to its arguments spoils nothing for the scoring.
    X, rows = case.X_train.copy(deep=False), case.X_test.iloc[positions]
    kind = load_plugin(method)
    explainer = attempt(lambda: kind(model or case.model, X, random_state=seed, **told))
    if isinstance(explainer, Failure):
        return [explainer] * len(positions)
    return list(each_or_failure(partial(answers, explainer), rows, timeout))


def _metered(
    case: Case, explain: Callable[..., Results], positions: list[int], seed: int
) -> tuple[Results, dict[str, float]]:
    """The cost includes the method's set-up, shared among the rows, but no import or compiling."""
    explain(positions[:1], seed)
    model, started = Metered(case.model), time.process_time()
    results = explain(positions, seed_from(seed, 0), model)
    totals = {
        "cpu_seconds": time.process_time() - started,
        "calls": model.usage.calls,
        "queries": model.usage.rows,
    }
    return results, {name: total / len(positions) for name, total in totals.items()}


def _steadiness(
    evaluator: Evaluator,
    explain: Callable[..., Results],
    first: dict[int, Answer | Failure],
    seeds: int,
    seed: int,
) -> dict[int, dict[str, Any]]:
    """How much a rule's features change with the seed, and from a row to its nearest twin."""
    runs = [explain(list(first), seed_from(seed, run)) for run in range(1, seeds)]
    twins = {p: other for p in first if (other := evaluator.twin(p)) is not None}
    of_twins = dict(zip(twins, explain([*twins.values()], seed_from(seed, 0)), strict=True))
    found = {}
    for (position, own), *again in zip(first.items(), *runs, strict=True):
        twin = of_twins.get(position)
        repeats, pair = (
            [answer.rule.features for answer in some if isinstance(answer, Answer)]
            for some in ((own, *again), (own, twin))
        )
        reasons = (a.reason for a in (*again, twin) if isinstance(a, Failure))
        found[position] = {
            "stability": stability(list(repeats)),
            "twin_stability": stability(list(pair)),
            "stability_failure": next(reasons, ""),
        }
    return found


def _scored(
    case: Case,
    evaluator: Evaluator,
    score_rule: Callable[..., Any],
    method: str,
    answer: Answer,
    position: int,
    sizes: dict[str, Any],
) -> dict[str, Any]:
    # A rule that comes close to the asked precision is measured again, on a larger sample.
    scores = score_rule(answer.rule, position, sizes["samples"])
    error = np.sqrt(sizes["precision"] * (1 - sizes["precision"]) / sizes["samples"])
    if abs(_least_precision(scores) - sizes["precision"]) < _CLOSE * error:
        scores = score_rule(answer.rule, position, sizes["audit_samples"])
    precise = bool(scores["hit"]) and _least_precision(scores) >= sizes["precision"]
    if answer.counterfactuals is not None:
        scores = scores | evaluator.score_counterfactuals(
            answer.counterfactuals, answer.rule, position
        )
    if hasattr(case.model, "true_rules"):
        scores = scores | recovery(answer.rule, case.model.true_rules, case.X_test.iloc[[position]])
    return {
        "rule": str(answer.rule),
        "explanation": evaluator.explanation(answer, method, position).to_json(),
        "precise": float(precise),
        "precise_coverage": scores["heldout_coverage"] * precise,
        "certified": np.nan if answer.certified is None else float(answer.certified),
        "false_certificate": float(not precise) if answer.certified else np.nan,
        "own_precision": answer.own_precision,
        "cf_rule_precision": answer.counterfactual_precision,
        **scores,
    }


def _least_precision(scores: dict[str, Any]) -> float:
    return min(scores["perturbation_precision"], scores["row_precision"])
