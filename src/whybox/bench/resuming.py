"""What lets the same command carry a run on, after a kill."""

import fcntl
import os
import shutil
from contextlib import suppress
from pathlib import Path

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
