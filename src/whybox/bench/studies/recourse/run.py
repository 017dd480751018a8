"""Run counterfactual methods on the same rows, and keep one record a method and row."""

import time
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.counterfactuals import Constraints, proposals
from whybox.bench.failures import Failure, attempt, each_or_failure
from whybox.bench.models.case import Case
from whybox.bench.models.zoo import train_model
from whybox.bench.plugins import Plugin, address_of, load_plugin
from whybox.bench.scoring.meter import Metered
from whybox.bench.scoring.recourse import RecourseScorer
from whybox.bench.studies.recourse.measures import MEASURES
from whybox.core.seeds import generator_from, seed_from
from whybox.data.frames import plain

REFIT_SHARE = 0.9
_TEXTS = ("counterfactual", "failure", "undefined")

Targets = dict[int, Any]  # by test position
Results = dict[int, pd.DataFrame | Failure]


def recourse_records(
    case: Case, methods: dict[str, Any], limits: dict[str, Any], sizes: dict[str, Any], seed: int
) -> pd.DataFrame:
    """`limits` are the dataset's constraints, beside its immutable columns."""
    decided, constraints = case.as_decisions(), Constraints(case.data.immutable, **limits)
    constraints.limits(decided.schema, decided.test_codes[0])  # names a column that is not there
    targets = wanted_decisions(decided, sizes["rows"])
    answer = partial(_answers, decided, constraints, sizes, seed)
    answers = {name: _metered(decided, answer, method, targets) for name, method in methods.items()}
    scorer = RecourseScorer(decided, constraints, refits(case, sizes["refits"], seed), seed)
    records = []
    for name, (results, cost) in answers.items():
        for position, target in targets.items():
            found = results[position]
            scores = (
                found
                if isinstance(found, Failure)
                else attempt(partial(scorer.score, found, position, target))
            )  # which fails on a value that the column cannot hold
            records.append(
                {**case.key, "method": name, "row": int(case.test[position]), "target": str(target)}
                | {"prediction": str(decided.test_predictions[position]), **cost}
                | dict.fromkeys(_TEXTS, "")
                | ({"failure": scores.reason} if isinstance(scores, Failure) else scores)
            )
    frame, measures = pd.DataFrame(records), [m for m in MEASURES if m != "attainable_success"]
    return frame.reindex(columns=list(dict.fromkeys([*frame, *measures]))).astype(
        dict.fromkeys(measures, float)
    )


def wanted_decisions(case: Case, rows: int) -> Targets:
    """The first test rows of each predicted class in turn, each with the model's second choice.

    That is among the decisions that it ever makes. Ties go to the commoner one, and a constant
    model has None.
    """
    predictions = pd.Series(case.test_predictions)
    positions = np.argsort(predictions.groupby(predictions).cumcount(), kind="stable")[:rows]
    made = pd.Series([*case.model.predict(case.X_train), *predictions]).value_counts().index
    if len(made) < 2:
        return dict.fromkeys(sorted(map(int, positions)))
    scores = pd.DataFrame(0.0, positions, made)
    if hasattr(case.model, "predict_proba"):
        probabilities = case.model.predict_proba(case.X_test.iloc[positions])
        scores = pd.DataFrame(probabilities, positions, case.model.classes_)[made]
    return {int(p): plain(scores.loc[p].drop(predictions[p]).idxmax()) for p in sorted(positions)}


def refits(case: Case, count: int, seed: int) -> list[Any]:
    """The model fitted again, each time on another part of the rows and with another seed."""
    if "file" in case.entry:
        return []
    models = []
    for number in range(count):
        names = seed, case.data.name, case.model_name, case.split, "refit", number
        rows = generator_from(*names).permutation(case.train)[
            : round(REFIT_SHARE * len(case.train))
        ]
        X, y = case.data.X.iloc[rows], case.data.y.iloc[rows]
        models.append(train_model(case.entry, X, y, case.data.task, seed_from(*names) // 2))
    if case.data.task == "classification":
        return models
    labels_of = case.as_decisions().model.labels_of  # the threshold stays where it was
    return [lambda X, model=model: labels_of(model.predict(X)) for model in models]


def _metered(
    case: Case, answer: Any, method: Plugin, targets: Targets
) -> tuple[Results, dict[str, float]]:
    """The cost includes the method's set-up, shared among the rows, but no import or compiling."""
    # Those that work in batches have compiled code to load. For the rest, building is enough.
    first = [*targets.items()][: hasattr(load_plugin(address_of(method)), "explain_many")]
    dict(answer(method, case.model, dict(first)))
    model, started = Metered(case.model), time.process_time()
    results = dict(answer(method, model, targets))
    totals = {
        "cpu_seconds": time.process_time() - started,
        "calls": model.usage.calls,
        "queries": model.usage.rows,
    }
    return results, {name: total / len(targets) for name, total in totals.items()}


def _answers(
    case: Case,
    constraints: Constraints,
    sizes: dict[str, Any],
    seed: int,
    method: Plugin,
    model: Any,
    targets: Targets,
) -> Iterator[tuple[int, pd.DataFrame | Failure]]:
    # Copies, so that a method that writes to its arguments spoils nothing for the others.
    X, y, kind = case.X_train.copy(deep=False), case.y_train.copy(), load_plugin(method)
    explainer = attempt(lambda: kind(model, X, y, constraints=constraints, random_state=seed))
    if None in targets.values():
        explainer = Failure("the model is constant, so there is no other decision to reach")
    if isinstance(explainer, Failure):
        yield from dict.fromkeys(targets, explainer).items()
        return
    for target in dict.fromkeys(targets.values()):
        positions = [position for position, wanted in targets.items() if wanted == target]
        explain = partial(proposals, explainer, target=target, count=sizes["counterfactuals"])
        # Row by row where there is no batch, so that a row that fails is not paid for twice.
        for part in [positions] if hasattr(explainer, "explain_many") else [[p] for p in positions]:
            results = each_or_failure(explain, case.X_test.iloc[part], sizes["timeout"])
            yield from zip(part, results, strict=True)
