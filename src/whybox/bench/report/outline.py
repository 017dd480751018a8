"""What the report and the published index both say: their sections, and the facts of a run."""

from typing import Any, NamedTuple

import yaml


class Section(NamedTuple):
    study: str
    title: str
    about: str
    items: list[dict[str, Any]]


_STUDIES = {
    "summary": ("Verdicts", ""),
    "lore": (
        "LORE",
        'After Guidotti et al., "Local Rule-Based Explanations of Black Box Decision Systems".',
    ),
    "rules": ("Certified rules", "Rule explainers, ours among them, scored on common ground."),
    "wisca": (
        "WISCA and consensus",
        'After Banegas-Luna et al., "WISCA: A Consensus-Based Approach to Harmonizing '
        'Interpretability in Tabular Datasets".',
    ),
    "spex": (
        "SpEx and explainable clustering",
        'After Argov and Wagner, "SpEx: A Spectral Approach to Explainable Clustering".',
    ),
    "geometry": (
        "The geometry of a decision",
        'After "Towards the Linear Algebra Based Taxonomy of XAI Explanations".',
    ),
    "speed": ("Speed", ""),
}
CHECKSUMS = "A checksum is of the dataset's file or, for bundled and synthetic data, of its table."


def sections(contents: list[dict[str, Any]]) -> list[Section]:
    return [
        Section(study, title, about, items)
        for study, (title, about) in _STUDIES.items()
        if (items := [item for item in contents if item["study"] == study])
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
    return ", ".join(f"{name} {version}" for name, version in run["versions"].items())


def config_text(run: dict[str, Any]) -> str:
    return yaml.safe_dump(
        run["config"], sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
    )
