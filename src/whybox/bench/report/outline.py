"""What the report and the published index both say: their sections, and the facts of a run."""

from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from whybox.display.table import FOUND


class Section(NamedTuple):
    study: str
    title: str
    about: str
    items: list[dict[str, Any]]


CHECKSUMS = "A checksum is of the dataset's file or, for bundled and synthetic data, of its table."


def sections(contents: list[dict[str, Any]]) -> list[Section]:
    runs = groupby(contents, itemgetter("study", "section", "about"))
    return [Section(study, title, about, list(items)) for (study, title, about), items in runs]


def findings(contents: list[dict[str, Any]], folder: Path) -> list[tuple[str, str]]:
    """What the tables found, as Markdown, each with its table's name. The verdicts come last."""
    tables = [item for item in contents if item["kind"] == "tables"]
    return [
        (line.removeprefix(FOUND), item["name"])
        for item in sorted(tables, key=lambda item: item["study"] == "summary")
        for line in (folder / "tables" / f"{item['name']}.md").read_text("utf-8").splitlines()
        if line.startswith(FOUND)
    ]


def not_run(run: dict[str, Any]) -> str:
    """A sentence on the datasets that were not downloaded, if there are any."""
    names = ", ".join(name for name, entry in run["datasets"].items() if not entry["sha256"])
    return names and f"Not run: {names}. To include them, first run: snakemake download"


def dataset_rows(run: dict[str, Any]) -> list[list[str]]:
    return [["dataset", "source", "studies", "SHA-256"]] + [
        [name, entry["source"], ", ".join(entry["studies"]), entry["sha256"] or "not run"]
        for name, entry in run["datasets"].items()
    ]


def versions_text(run: dict[str, Any]) -> str:
    facts = run["versions"] | {"commit": run.get("commit")} | run.get("plugins", {})
    return ", ".join(f"{name} {value}" for name, value in facts.items() if value)


def config_text(run: dict[str, Any]) -> str:
    return yaml.safe_dump(
        run["config"], sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
