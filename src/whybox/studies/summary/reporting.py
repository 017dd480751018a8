"""Gather a run's files for its report."""

from pathlib import Path
from typing import Any

from whybox.render.report import report_page
from whybox.studies.summary.provenance import read_run


def report(run: Path, contents: list[dict[str, Any]]) -> str:
    """`contents` names each table and figure, which lie in folders beside `run`."""
    return report_page(read_run(run), contents, run.parent)
