# A short console, which ends with the jobs' notices, and a lock that a kill does not leave behind.

import re
import time

from snakemake.logging import logger

from whybox.bench.locks import clear_stale_lock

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


logger.addFilter(shorten_file_lists)
if workflow.is_main_process:
    clear_stale_lock(Path(RESULTS), unlocking="--unlock" in sys.argv)


onstart:
    # The limit on submissions is for clusters. Under it Snakemake looks over every waiting job
    # once a second for each finished one, which soon fills a core. No option turns it off.
    if workflow.local_exec:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    show_notices()


onerror:
    show_notices()
