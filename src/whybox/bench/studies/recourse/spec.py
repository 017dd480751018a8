"""Counterfactual methods on equal terms, and the LORE paper's comparison with Wachter's search."""

from dataclasses import replace
from typing import Any

from whybox.bench.config import absent, present
from whybox.bench.models.jobs import cases_of
from whybox.bench.peers.recourse.dice import MISSING
from whybox.bench.studies.lore.spec import lore_settings
from whybox.bench.studies.recourse import figures, tables
from whybox.bench.studies.recourse.claims import claims
from whybox.bench.studies.recourse.methods import method_groups, skipped
from whybox.bench.studies.recourse.opt import opt_records
from whybox.bench.studies.recourse.run import recourse_records
from whybox.bench.studies.recourse.speed import measure
from whybox.bench.study import (
    Config,
    Job,
    Step,
    Study,
    call,
    figure,
    noting_absent,
    records,
    result_of,
    speed_job,
    table,
)

_OPT = Step("lore_opt_records", ("records/recourse/opt/{dataset}/{model}.parquet",))
_SIZES = ("rows", "counterfactuals", "refits", "timeout")


def study(config: Config) -> Study:
    section, own = config["recourse"], list(config["methods"]["counterfactuals"])
    selected = records(_jobs(config, "selected", section))
    suite = records(_jobs(config, "suite", section | section["suite"]))
    paper, settings = section["opt"], lore_settings(config)
    opt = records(
        _OPT.job(
            call(opt_records, result_of(case), settings, paper["rows"], config["seed"]),
            **case.wildcards,
        )
        for case in cases_of(config, paper["datasets"], paper["models"])
    )
    exhibits = [
        table(
            "recourse_leaderboard",
            "Counterfactual methods on common ground",
            "Every method gets the same model, rows, wanted decisions and constraints. No method "
            "was tuned on the suite, and none sees the refitted models that test its answers.",
            call(tables.leaderboard, suite, selected),
        ),
        figure(
            "recourse_tradeoff",
            "Survival against distance",
            "Up and to the left is better. Each point is a method's mean over its own successes, "
            "and bars are 95% intervals over rows.",
            call(figures.tradeoff, suite, selected, own),
        ),
        table(
            "recourse_comparison",
            "Paired differences between counterfactual methods",
            "Each method less another, with a 95% interval: success on all rows, and the rest on "
            "those where both succeed. p is corrected by Holm's method for all pairs of a measure.",
            call(tables.comparison, suite, selected),
        ),
    ]
    if missing := skipped(config):
        note = f" Not run: {', '.join(missing)}. {MISSING}."
        exhibits = [replace(exhibit, caption=exhibit.caption + note) for exhibit in exhibits]
    versus = table(
        "lore_vs_opt",
        "LORE's counterfactual rules against Wachter's search",
        "nf is the conditions that the row breaks, c-hit the share of counterfactuals that change "
        "the decision, and cl-fidelity their rules' F1 on the neighborhood.",
        call(tables.versus_opt, opt, section["published"]),
    )
    return Study(
        "recourse",
        "Counterfactuals",
        "Whether a proposed change works, what it asks of a person, and whether it lasts.",
        [*noting_absent(exhibits, absent(config, section["datasets"])), versus],
        call(claims, suite, selected, opt),
        [speed_job("recourse", call(measure, suite, selected))],
    )


def _jobs(config: Config, board: str, section: dict[str, Any]) -> list[Job]:
    path = f"records/recourse/{board}/{{dataset}}/{{model}}/{{group}}.parquet"
    step = Step(f"recourse_{board}_records", (path,), 2500, 60)
    datasets = present(config, section["datasets"]) or section["datasets"]
    sizes, groups = {key: section[key] for key in _SIZES}, method_groups(config)
    return [
        step.job(
            call(
                recourse_records,
                result_of(case),
                methods,
                section["constraints"].get(case.wildcards["dataset"], {}),
                sizes,
                config["seed"],
            ),
            methods.values(),
            **case.wildcards,
            group=group,
        )
        for case in cases_of(config, datasets, section["models"])
        for group, methods in groups.items()
    ]
