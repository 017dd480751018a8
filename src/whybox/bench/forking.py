"""Give each job a process of its own, without the seconds that it would spend on imports."""

import multiprocessing
import os
import threading
from multiprocessing.connection import wait
from multiprocessing.context import ForkServerProcess, SpawnProcess

from whybox.bench.runner import run_job

_ENVIRONMENT = {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "MKL", "NUMBA")}
_ENVIRONMENT["MPLBACKEND"] = "Agg"
# Snakemake runs jobs from threads, and `start` polls every child. An exit code can be read only
# once: a second thread that reads it takes a job that succeeded for one that failed.
_EXIT_CODES = threading.Lock()


class JobFailed(Exception):
    """A job that raised has already said why, on the console and in its log."""


def run_forked(task: str, outputs: list[str], log: str, fresh: bool = False) -> None:
    """From a server that has made the imports, unless it is `fresh`, to measure itself."""
    os.environ.update(_ENVIRONMENT)
    # A child imports its parent's main module too, which is Snakemake's.
    multiprocessing.set_forkserver_preload(["snakemake.cli", "whybox.bench.preloaded"])
    job = (SpawnProcess if fresh else ForkServerProcess)(target=_run, args=(task, outputs, log))
    with _EXIT_CODES:
        job.start()
    wait([job.sentinel])
    with _EXIT_CODES:
        job.join()
    if code := job.exitcode:
        if code < 0:
            raise JobFailed(f"The job was killed by signal {-code}.")
        raise JobFailed(f"The job ended with exit code {code}. See {log}.")


def _run(task: str, outputs: list[str], log: str) -> None:
    try:
        run_job(task, outputs, log)
    finally:
        for worker in multiprocessing.active_children():  # joblib's would idle for five minutes
            worker.terminate()
