"""`rule_ablation`: the certified search with each of its stages switched off in turn."""

from functools import partial

import pandas as pd

from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.comparisons import ROW
from whybox.bench.statistics.intervals import design_of
from whybox.bench.statistics.summary import INTERVALS, cells, summarize
from whybox.bench.studies.rules.ablating import MEASURES, WHOLE, ablation_records, synthetic_records
from whybox.bench.studies.rules.jobs import Board
from whybox.bench.study import Exhibit, Step, call, records, result_of, table
from whybox.display.table import Table
from whybox.rules.certified.settings import STAGES

_STEP = Step("rule_ablation_records", ("records/rules/ablation/{dataset}/{model}.parquet",))
_SYNTHETIC = Step("rule_ablation_synthetic", ("records/rules/ablation_synthetic.parquet",))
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


def ablation(records: pd.DataFrame) -> Table:
    if records.empty:
        return Table(records)
    records = counting_failures(records, ["certified"]).set_index(ROW)
    whole = records.loc[records["method"] == WHOLE, MEASURES].reindex(records.index)
    changes = {f"{m}_change": records[m].to_numpy() - whole[m].to_numpy() for m in MEASURES}
    records = records.assign(**changes).reset_index()
    design = partial(design_of, by_class=True)
    data = summarize(
        records,
        ["ground", "method"],
        [*MEASURES, *changes],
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
