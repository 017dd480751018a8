# A short console, which ends with the jobs' notices, and a lock that a kill does not leave behind.

import fcntl
import os
import re
import time
from contextlib import suppress

from snakemake.logging import logger

STARTED, MOST_NOTICES = time.time(), 20


def shorten_file_lists(record):
    """A filter for Snakemake's log, in which a table's job would list dozens of records twice."""
    fields = vars(record)
    if "rule_name" in fields and "reason" in fields:
        for key in ("input", "output"):
            if len(files := fields[key]) > 2:
                fields[key] = [f"{files[0]} and {len(files) - 1} more"]
        reasons = fields["reason"].split("; ")
        fields["reason"] = "; ".join(re.sub(r": \S+(, \S+)+$", "", reason) for reason in reasons)
    return True


def show_notices():
    """Each distinct notice of this run's jobs, with the first log to hold it."""
    found, logs = {}, Path(RESULTS, "logs")
    for log in sorted(logs.rglob("*.log")):
        if log.stat().st_mtime >= STARTED:
            for notice in re.findall(r":\d+: Notice: (.+)", log.read_text("utf-8", "replace")):
                found.setdefault(notice, log)
    lines = [f"Notice: {notice} ({log})\n" for notice, log in found.items()]
    if len(lines) > MOST_NOTICES:
        lines[MOST_NOTICES:] = [f"{len(lines) - MOST_NOTICES} more notices are in {logs}.\n"]
    sys.stderr.writelines(lines)


def clear_stale_lock():
    """A killed Snakemake leaves its lock. So each run also holds one that dies with its process."""
    Path(".snakemake").mkdir(exist_ok=True)
    alive = os.open(".snakemake/whybox.alive", os.O_CREAT | os.O_RDWR)  # open until we exit
    with suppress(OSError):  # another run lives, or this file system cannot tell
        fcntl.flock(alive, fcntl.LOCK_EX | fcntl.LOCK_NB)
        for outputs in Path(".snakemake/locks").glob("*.output.lock"):
            if f"{RESULTS}/" in outputs.read_text():  # another workflow's is not ours to clear
                for lock in outputs.parent.glob(outputs.name.replace("output", "*")):
                    lock.unlink()
    with suppress(OSError):
        fcntl.flock(alive, fcntl.LOCK_SH)


logger.addFilter(shorten_file_lists)
if workflow.is_main_process:
    clear_stale_lock()


onsuccess:
    show_notices()


onerror:
    show_notices()
