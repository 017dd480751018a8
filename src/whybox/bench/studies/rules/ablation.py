"""`rule_ablation`: the certified search with each of its stages switched off in turn."""

import time
from decimal import Decimal
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.failures import Failure, counting_failures, each_or_failure, failure_notes
from whybox.bench.models.case import Case
from whybox.bench.scoring.evaluator import common_rows
from whybox.bench.scoring.metrics import share, stability
from whybox.bench.statistics.comparisons import ROW
from whybox.bench.statistics.intervals import design_of
from whybox.bench.statistics.summary import INTERVALS, cells, summarize
from whybox.bench.studies.rules.hard_ground import hard_case
from whybox.bench.studies.rules.jobs import Board
from whybox.bench.study import Exhibit, Step, call, records, result_of, table
from whybox.core.seeds import seed_from
from whybox.data.conditions import Interval
from whybox.display.table import Table
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.certified.stages import STAGES
from whybox.rules.explanation import Explanation

_STEP = Step("rule_ablation_records", ("records/rules/ablation/{dataset}/{model}.parquet",))
_SYNTHETIC = Step("rule_ablation_synthetic", ("records/rules/ablation_synthetic.parquet",))
WHOLE = "nothing"  # what the whole search has switched off
_SHOWN = {  # heading and decimals
    "certified": ("certified", 2),
    "conditions": ("conditions", 2),
    "class_coverage": ("class coverage", 3),
    "heldout_precision": ("held-out precision", 3),
    "stability": ("Jaccard", 2),
    "cf_meets_rule": ("not excluded", 2),
    "digits": ("digits", 2),
    "queries": ("rows sent", 0),
}
_MEASURES = [*_SHOWN, "cpu_seconds"]
_AMOUNTS = ["conditions", "digits", "queries", "cpu_seconds"]
_READING = (
    "Cells are means; datasets weigh the same, and so do the predicted classes of each. A star "
    "marks a change from the first line whose paired 95% interval, uncorrected, leaves out 0; the "
    "CSV has the intervals, counts and CPU times. Class coverage is the share of the other test "
    "rows of the row's class that its rule covers. Jaccard is over seeds. Not excluded is the "
    "share of rows with a counterfactual that meets the rule. Digits are a threshold's "
    "significant ones."
)


def exhibit(board: Board) -> Exhibit:
    sizes = {key: board.section[key] for key in ("precision", "rows_per_class", "seeds")}
    names, seed = board.section["synthetic"], board.config["seed"]
    jobs = [
        _STEP.job(call(ablation_records, result_of(case), sizes, seed), **case.wildcards)
        for case in board.cases
    ]
    jobs += [_SYNTHETIC.job(call(synthetic_records, names, sizes, seed))] if names else []
    return table(
        "rule_ablation",
        "What each stage of the certified search earns",
        "The same rows of the development data, explained with one stage switched off at a time. "
        "No stage touches the certificate.",
        call(ablation, records(jobs if "certified" in board.groups else [])),
    )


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
    return pd.DataFrame(found)


def _over_seeds(case: Case, position: int, results: list[Any]) -> dict[str, Any]:
    for result in results:
        if isinstance(result, Failure):
            return dict.fromkeys(_SHOWN, np.nan) | {"failure": result.reason}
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


def ablation(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    records = counting_failures(records, ["certified"]).set_index(ROW)
    whole = records.loc[records["method"] == WHOLE, _MEASURES].reindex(records.index)
    changes = {f"{m}_change": records[m].to_numpy() - whole[m].to_numpy() for m in _MEASURES}
    records = records.assign(**changes).reset_index()
    design = partial(design_of, by_class=True)
    data = summarize(
        records,
        ["ground", "method"],
        [*_MEASURES, *changes],
        INTERVALS,
        design,
        [*_AMOUNTS, *changes],
    ).rename(columns={"method": "without"})
    views = {
        f"{ground} black boxes: {', '.join(names)}": _view(data[data["ground"] == ground])
        for ground, names in records.groupby("ground", sort=False)["dataset"].unique().items()
    }
    stages = " ".join(f"{name}: {what}." for name, what in STAGES.items())
    return Table(data, views, [_READING, stages, *failure_notes(records)])


def _view(data: pd.DataFrame) -> pd.DataFrame:
    view = {"without": data["without"].tolist()}
    for measure, (heading, decimals) in _SHOWN.items():
        clear = (data[f"{measure}_change_low"] > 0) | (data[f"{measure}_change_high"] < 0)
        means = cells(data.assign(rows=data[f"{measure}_n"]), measure, decimals, spread=False)
        view[heading] = [mean + "*" * star for mean, star in zip(means, clear, strict=True)]
    return pd.DataFrame(view)
