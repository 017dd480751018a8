"""What lets the same command carry a run on, after a kill or a fresh install."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

from whybox.core.atomic import write_text

_STATE = Path(".snakemake")


def clear_stale_lock() -> None:
    """A killed Snakemake leaves its lock. So each run also holds one that dies with its process."""
    _STATE.mkdir(exist_ok=True)
    alive = os.open(_STATE / "whybox.alive", os.O_CREAT | os.O_RDWR)  # open until we exit
    with suppress(OSError):  # another run lives, or this file system cannot tell
        fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        shutil.rmtree(_STATE / "locks", ignore_errors=True)
    with suppress(OSError):
        fcntl.flock(alive, fcntl.LOCK_SH)


def dated_by_content(script: Path) -> str:
    """Snakemake reruns every job that is older than its script. This copy ages only on an edit."""
    copy, text = _STATE / f"whybox.{script.name}", script.read_text(encoding="utf-8")
    if not copy.is_file() or copy.read_text(encoding="utf-8") != text:
        write_text(copy, text)
    return str(copy.resolve())
