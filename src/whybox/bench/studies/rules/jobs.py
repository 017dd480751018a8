"""The jobs that put rule methods to work on a selection of datasets and models."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from whybox.bench.config import present
from whybox.bench.models.jobs import cases_of
from whybox.bench.studies.rules import run
from whybox.bench.studies.rules.methods import Methods, code_of, only
from whybox.bench.studies.rules.metrics import metric_records
from whybox.bench.study import Call, Config, Job, Step, call, records, result_of

_SIZES = "precision rows_per_class stability_rows_per_class seeds samples audit_samples timeout"


@dataclass(frozen=True)
class Board:
    """`section` is the config's `rules`, with whatever this board sets otherwise."""

    name: str
    config: Config
    section: dict[str, Any]
    groups: dict[str, Methods]

    @cached_property
    def sizes(self) -> dict[str, Any]:
        return {key: self.section[key] for key in _SIZES.split()}

    @cached_property
    def cases(self) -> list[Job]:
        datasets = present(self.config, self.section["datasets"]) or self.section["datasets"]
        return cases_of(self.config, datasets, self.section["models"], self.section["splits"])

    def explained(self, cases: list[Job] | None = None) -> list[Job]:
        seed = self.config["seed"]
        return [
            self._job(
                self.name,
                call(run.leaderboard_records, result_of(case), methods, self.sizes, seed),
                case,
                group,
            )
            for case in cases or self.cases
            for group, methods in self.groups.items()
        ]

    def at_each_precision(self) -> list[Job]:
        """For those of `frontier_models` that are selected, or else for all."""
        named = [
            c
            for c in self.cases
            if c.wildcards["model"].split("+")[0] in self.section["frontier_models"]
        ]
        cases = named or self.cases
        others = [asked for asked in self.section["frontier"] if asked != self.section["precision"]]
        seed = self.config["seed"]
        return self.explained(cases) + [
            self._job(
                "frontier",
                call(run.frontier_records, result_of(case), methods, others, self.sizes, seed),
                case,
                group,
            )
            for case in cases
            for group, methods in only(self.groups, lambda _, method: method.get("asked")).items()
            if others
        ]

    def measured(self) -> list[Job]:
        """The user's metrics."""
        path = f"records/rules/{self.name}_metrics/{{dataset}}/{{model}}/{{metric}}.parquet"
        step, timeout = Step(f"rule_{self.name}_metrics", (path,)), self.section["timeout"]
        return [
            step.job(
                call(
                    metric_records,
                    result_of(case),
                    records(self.explained([case])),
                    name,
                    metric,
                    timeout,
                ),
                [metric],
                **case.wildcards,
                metric=name,
            )
            for case in self.cases
            for name, metric in self.config["methods"]["metrics"].items()
        ]

    def _job(self, folder: str, work: Call[Any], case: Job, group: str) -> Job:
        name = "rule_records" if folder == "leaderboard" else f"rule_{folder}_records"
        step = Step(
            name, (f"records/rules/{folder}/{{dataset}}/{{model}}/{{group}}.parquet",), 2500, 60
        )
        return step.job(work, code_of(self.groups[group]), **case.wildcards, group=group)
