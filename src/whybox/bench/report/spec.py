"""The tables and jobs that span the studies."""

from collections.abc import Mapping, Sequence
from typing import Any

from whybox.bench.plugins import address_of
from whybox.bench.report.page import report
from whybox.bench.report.provenance import describe_code, describe_run
from whybox.bench.report.publishing import publish
from whybox.bench.report.rebuilding import rebuild
from whybox.bench.report.selection import selected_datasets, shareable_config
from whybox.bench.report.speed import speed_table
from whybox.bench.report.verdicts import claims_table
from whybox.bench.report.verifying import verify
from whybox.bench.study import Call, Config, Job, Step, Study, call, path_of, records, table

PUBLISHED = "results/published"


def judging(studies: Sequence[Study]) -> dict[str, Job]:
    return {
        s.name: Step(f"judge_{s.name}", (f"records/claims/{s.name}.parquet",)).job(s.claims)
        for s in studies
        if s.claims
    }


def verdicts(studies: Sequence[Study], chosen: Sequence[str]) -> Study:
    jobs = judging(studies)
    claims = table(
        "claims",
        "The papers' claims, and ours",
        "Each claim is a measure that must meet a limit. The estimate is its mean over n defined "
        "values, paired where two methods are compared, with a 95% interval over the units named. "
        "A claim holds if the whole interval meets the limit, does not hold if none of it does, "
        "and is otherwise inconclusive. One case refutes a claim about every case, which holds of "
        "this run's cases alone. A comparison is uninformative where both sides always have the "
        "top score. The intervals are not corrected for the number of claims.",
        call(claims_table, records(jobs[name] for name in chosen if name in jobs)),
    )
    return Study("summary", "Verdicts", "", [claims])


def speed(studies: Sequence[Study]) -> Study:
    measured = table(
        "speed",
        "Speed and memory against their targets",
        "Each row is one measurement beside its target, with the raw figures behind it.",
        call(speed_table, records(job for study in studies for job in study.speed)),
    )
    return Study("speed", "Speed", "", [measured])


def closing_jobs(
    config: Config,
    reported: Sequence[Study],
    published: Sequence[Study],
    exhibits: Mapping[str, Sequence[Job]],
) -> list[Job]:
    """`publish`, `verify` and `rebuild` have no output, so they run whenever they are asked to."""
    datasets = selected_datasets(config)
    run = path_of(
        Step("describe_run", ("run.json",)).job(
            call(describe_run, shareable_config(config), datasets, describe_code(config)),
            [item["entry"] for item in datasets if not item["absent"]],
        )
    )

    def jobs(studies: Sequence[Study]) -> list[Job]:
        return [job for study in studies for job in exhibits[study.name]]

    folders = PUBLISHED, config["data_dir"]
    return [
        Step("report", ("report.html",)).job(
            call(report, run, _contents(reported)), jobs(reported)
        ),
        Step("publish", (), local=True).job(
            call(publish, run, _contents(published, recipes=True), *folders), jobs(published)
        ),
        Step("verify", (), local=True).job(
            call(verify, run, _contents(reported, recipes=True), *folders), jobs(reported)
        ),
        Step("rebuild", (), local=True).job(call(rebuild, PUBLISHED, "results/rebuilt")),
    ]


def _contents(studies: Sequence[Study], recipes: bool = False) -> list[dict[str, Any]]:
    return [
        {"study": study.name, "section": study.title, "about": study.about}
        | {key: getattr(exhibit, key) for key in ("name", "kind", "title", "caption")}
        | ({"recipe": _recipe(exhibit.call)} if recipes and exhibit.kind == "tables" else {})
        for study in studies
        for exhibit in study.exhibits
    ]


def _recipe(made_by: Call[Any]) -> dict[str, Any]:
    """A table's function, and its arguments: plain data, and records under the run's folder."""
    inputs = made_by.inputs.items()
    return {
        "function": address_of(made_by.function),
        "arguments": made_by.plain_arguments,
        "inputs": {name: [job.outputs[each.output] for job in each.jobs] for name, each in inputs},
    }
