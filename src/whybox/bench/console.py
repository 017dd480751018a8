"""What a run says on the console: little about each job, and the notices in their logs."""

import logging
import re
import sys
from pathlib import Path

from whybox.core.errors import Notice

_MOST_SHOWN = 20
_NOTICE = re.compile(rf":\d+: {Notice.__name__}: (.+)")  # as `warnings` writes it


def notice_digest(logs: str, since: float) -> str:
    """Each distinct notice of the jobs that ran since that time, with the first log to hold it."""
    found: dict[str, Path] = {}
    for log in sorted(Path(logs).rglob("*.log")):
        if log.stat().st_mtime >= since:
            for notice in _NOTICE.findall(log.read_text(encoding="utf-8", errors="replace")):
                found.setdefault(notice, log)
    lines = [f"Notice: {notice} ({log})\n" for notice, log in found.items()]
    if len(lines) > _MOST_SHOWN:
        lines[_MOST_SHOWN:] = [f"{len(lines) - _MOST_SHOWN} more notices are in {logs}.\n"]
    return "".join(lines)


def shorten_file_lists(record: logging.LogRecord) -> bool:
    """A filter for Snakemake's log, in which a table's job would list dozens of records twice."""
    fields = vars(record)
    if "rule_name" in fields and "reason" in fields:
        fields |= {key: _first_of(fields[key]) for key in ("input", "output")}
        reasons = fields["reason"].split("; ")
        fields["reason"] = "; ".join(re.sub(r": \S+(, \S+)+$", "", reason) for reason in reasons)
    return True


def _first_of(files: list[str]) -> list[str]:
    return files if len(files) <= 2 else [f"{files[0]} and {len(files) - 1} more"]


def tell(message: str) -> None:
    """Say it in the job's log, and on the console too."""
    for stream in {sys.stderr, sys.__stderr__}:
        print(message, file=stream)
