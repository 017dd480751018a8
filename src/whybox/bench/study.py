"""A study as typed data. The workflow makes its rules from this; docs/architecture.md shows how.

A job is a call of a plain function. Passing it `records(jobs)` makes it wait for those jobs, so a
study names only its tables, figures, claims and speed, and the jobs behind them follow.
"""

import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Generic, Literal, ParamSpec, TypeVar, cast

import pandas as pd

from whybox.display.table import Table

Config = dict[str, Any]
SUFFIXES = {"tables": ("csv", "md", "tex"), "figures": ("png", "pdf")}
Parameters = ParamSpec("Parameters")
Returned = TypeVar("Returned", covariant=True)


@dataclass(frozen=True)
class Call(Generic[Returned]):
    function: Callable[..., Returned]
    arguments: dict[str, Any]

    @property
    def inputs(self) -> dict[str, "Input"]:
        return {name: value for name, value in self.arguments.items() if isinstance(value, Input)}

    @property
    def plain_arguments(self) -> dict[str, Any]:
        return {k: value for k, value in self.arguments.items() if not isinstance(value, Input)}


def call(
    function: Callable[Parameters, Returned], *args: Parameters.args, **kwargs: Parameters.kwargs
) -> Call[Returned]:
    """A call to make later, in a job. Each argument is plain data, or another job's output."""
    return Call(function, dict(inspect.signature(function).bind(*args, **kwargs).arguments))


@dataclass(frozen=True)
class Step:
    """A kind of job, and one rule of the workflow. Outputs are patterns under the run's folder."""

    name: str
    outputs: tuple[str, ...]
    megabytes: int = 1500
    minutes: int = 30
    alone: bool = False  # it measures time, so nothing may run beside it
    local: bool = False  # it stays on a cluster's login node

    def job(self, call: Call[Any], reads: Iterable[Any] = (), **wildcards: Any) -> "Job":
        return Job(self, call, {name: str(v) for name, v in wildcards.items()}, tuple(reads))


@dataclass(frozen=True, eq=False)
class Job:
    """`reads` is what its arguments do not show: config entries and addresses, or other jobs."""

    step: Step
    call: Call[Any]
    wildcards: Mapping[str, str] = field(default_factory=dict)
    reads: tuple[Any, ...] = ()

    @property
    def outputs(self) -> list[str]:
        return [pattern.format(**self.wildcards) for pattern in self.step.outputs]


@dataclass(frozen=True)
class Input:
    """In a call's arguments, what the runner loads from the outputs of other jobs."""

    jobs: tuple[Job, ...]
    output: int
    form: Literal["records", "objects", "object", "path"]


def records(jobs: Iterable[Job], output: int = 0) -> pd.DataFrame:
    """The jobs' records as one DataFrame. `output` picks among a step's several."""
    return cast(pd.DataFrame, Input(tuple(jobs), output, "records"))


def result_of(job: Job) -> Any:
    """The object that a job pickled."""
    return Input((job,), 0, "object")


def results_of(jobs: Iterable[Job]) -> list[Any]:
    return cast(list[Any], Input(tuple(jobs), 0, "objects"))


def path_of(job: Job) -> Any:
    return Input((job,), 0, "path")


@dataclass(frozen=True)
class Exhibit:
    """A table or a figure. Its name is a target."""

    kind: Literal["tables", "figures"]
    name: str
    title: str
    caption: str
    call: Call[Any]


def table(name: str, title: str, caption: str, call: Call[Table]) -> Exhibit:
    return Exhibit("tables", name, title, caption, call)


def figure(name: str, title: str, caption: str, call: Call[Any]) -> Exhibit:
    return Exhibit("figures", name, title, caption, call)


@dataclass(frozen=True)
class Study:
    name: str
    title: str
    about: str
    exhibits: Sequence[Exhibit]
    claims: Call[pd.DataFrame] | None = None  # it reads records, and runs nothing
    speed: Sequence[Job] = ()


def speed_job(study: str, measure: Call[pd.DataFrame], megabytes: int = 2000) -> Job:
    return Step(f"{study}_speed", (f"records/speed/{study}.parquet",), megabytes, alone=True).job(
        measure
    )


def noting_absent(exhibits: Sequence[Exhibit], absent: Sequence[str]) -> list[Exhibit]:
    """With the datasets that are not downloaded named in each caption."""
    note = f" Not run: {', '.join(absent)}. `snakemake download` fetches them." if absent else ""
    return [replace(exhibit, caption=exhibit.caption + note) for exhibit in exhibits]
