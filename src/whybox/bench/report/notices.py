"""The notices in a run's logs. The workflow imports this as it starts, so it stays light."""

import re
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
