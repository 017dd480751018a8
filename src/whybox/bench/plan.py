"""Every job of a run, as the workflow needs it."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from whybox.bench.config import dataset_entry
from whybox.bench.digests import digest
from whybox.bench.plugins import address_of
from whybox.bench.report import spec as report
from whybox.bench.studies.geometry import spec as geometry
from whybox.bench.studies.lore import spec as lore
from whybox.bench.studies.recourse import spec as recourse
from whybox.bench.studies.rules import spec as rules
from whybox.bench.studies.spex import spec as spex
from whybox.bench.studies.whole import spec as whole
from whybox.bench.studies.wisca import spec as wisca
from whybox.bench.study import SUFFIXES, Config, Exhibit, Input, Job, Step, Study, call
from whybox.data.download import download_all

Wildcards = Mapping[str, str]
STUDIES: list[Callable[[Config], Study]] = [
    lore.study,
    rules.study,
    recourse.study,
    wisca.study,
    spex.study,
    geometry.study,
    whole.study,
]
_FILES, _CODE = ("path", "test_path", "file"), ("estimator", "address")  # keys of config entries


class Plan:
    """`steps` become rules with jobs, and `targets` rules that only gather files."""

    def __init__(self, config: Config, asked: Iterable[str] = ()) -> None:
        """`asked` is the words of the command, among them its targets."""
        self.folder = f"results/{config['run']}"
        self.steps: dict[str, Step] = {}
        self.targets: dict[str, list[str]] = {}
        self.captions: dict[str, tuple[str, Exhibit]] = {}  # by step, with the study's name
        self._jobs: dict[tuple[str, frozenset[tuple[str, str]]], Job] = {}

        studies = [study(config) for study in STUDIES]
        chosen = [study for name in config["studies"] for study in studies if study.name == name]
        verdicts, speed = report.verdicts(studies, config["studies"]), report.speed(studies)
        exhibits = {study.name: self._exhibit_jobs(study) for study in [*studies, verdicts, speed]}
        self.targets |= {study.name: self._files(exhibits[study.name]) for study in studies}
        # Timing takes long, so `publish` includes the speed table only where it was asked for.
        timed = "speed" in asked or Path(self._files(exhibits[speed.name])[0]).exists()
        judged = [verdicts, *chosen]
        # The files are no outputs of `download`, so that no other target can start one.
        fetched = [dataset_entry(config, n) for n, e in config["datasets"].items() if "url" in e]
        for job in [
            *report.judging(studies).values(),
            *report.closing_jobs(config, judged, judged + [speed] * timed, exhibits),
            Step("download", (), 500, local=True).job(call(download_all, fetched)),
        ]:
            self._add(job)

    def inputs_of(self, step: Step) -> Callable[[Wildcards], list[str]]:
        return lambda wildcards: self._all_inputs(self._job(step, wildcards))

    def task_of(self, step: Step) -> Callable[[Wildcards], str]:
        """What the runner is to do. Snakemake runs a job again when this changes."""
        return lambda wildcards: self._task(self._job(step, wildcards))

    def description(self, step: Step) -> list[str]:
        """run.json, which comes with any table or figure.

        It must not be `ancient`: Snakemake looks for no change in a job below one that will run.
        """
        return self.outputs(self.steps["describe_run"]) if step.name in self.captions else []

    def wording(self, step: Step) -> dict[str, str]:
        if step.name not in self.captions:
            return {}
        _, exhibit = self.captions[step.name]
        return {"title": exhibit.title, "caption": exhibit.caption}

    def outputs(self, step: Step) -> list[str]:
        return [f"{self.folder}/{pattern}" for pattern in step.outputs]

    def log(self, step: Step) -> str:
        wildcards = re.findall(r"\{\w+\}", "".join(step.outputs[:1]))
        return f"{self.folder}/logs/{PurePath(step.name, *wildcards)}.log"

    def _all_inputs(self, job: Job) -> list[str]:
        loaded = [path for argument in job.call.inputs.values() for path in self._paths(argument)]
        data = [e[key] for e in job.reads if isinstance(e, dict) for key in _FILES if key in e]
        return [*loaded, *self._files(r for r in job.reads if isinstance(r, Job)), *data]

    def _task(self, job: Job) -> str:
        address, inputs = address_of(job.call.function), job.call.inputs
        code = [e[key] for e in job.reads if isinstance(e, dict) for key in _CODE if key in e]
        code += [read for read in job.reads if isinstance(read, str)]
        task: dict[str, Any] = {
            "function": address,
            "arguments": job.call.plain_arguments,
            "inputs": {name: [each.form, self._paths(each)] for name, each in inputs.items()},
            "code": digest(address, *code),
            "wording": self.wording(job.step),
        }
        return json.dumps(task)

    def _exhibit_jobs(self, study: Study) -> list[Job]:
        uses = Counter(exhibit.name for exhibit in study.exhibits)
        jobs = []
        for exhibit in study.exhibits:
            files = tuple(f"{exhibit.kind}/{exhibit.name}.{s}" for s in SUFFIXES[exhibit.kind])
            step = Step(exhibit.name, files, megabytes=2000, minutes=10)
            if uses[exhibit.name] > 1:  # both a table and a figure
                step = replace(step, name=f"{exhibit.name}_{exhibit.kind.removesuffix('s')}")
                self.targets.setdefault(exhibit.name, []).extend(self.outputs(step))
            self.captions[step.name] = study.name, exhibit
            jobs.append(self._add(step.job(exhibit.call)))
        return jobs

    def _add(self, job: Job) -> Job:
        """The job, and those that it waits for."""
        key = job.step.name, frozenset(job.wildcards.items())
        if key not in self._jobs:
            self.steps[job.step.name], self._jobs[key] = job.step, job
            for earlier in [*job.reads, *(j for i in job.call.inputs.values() for j in i.jobs)]:
                if isinstance(earlier, Job):
                    self._add(earlier)
        return job

    def _job(self, step: Step, wildcards: Wildcards) -> Job:
        return self._jobs[step.name, frozenset(wildcards.items())]

    def _files(self, jobs: Iterable[Job]) -> list[str]:
        return [f"{self.folder}/{path}" for job in jobs for path in job.outputs]

    def _paths(self, argument: Input) -> list[str]:
        return [f"{self.folder}/{job.outputs[argument.output]}" for job in argument.jobs]
