import json
import subprocess
import sys

import pytest

JOBS = """
import os, signal, sys
import joblib, numpy, threadpoolctl

seen = []

def state():
    seen.append(1)
    threads = {pool["num_threads"] for pool in threadpoolctl.threadpool_info()}
    return f"{len(seen)} {threads} {'whybox.bench.plan' in sys.modules}"

def parallel():
    return str(joblib.Parallel(2)(joblib.delayed(abs)(n) for n in (-1, -2)))

def raises():
    raise ValueError("no such luck")

def killed():
    os.kill(os.getpid(), signal.SIGKILL)

def exits():
    os._exit(7)

def quick():
    return "done"
"""
DRIVER = """
import json, sys
from whybox.bench.forking import JobFailed, run_forked

for k, (name, fresh) in enumerate(json.loads(sys.argv[1])):
    task = {"function": f"jobs:{name}", "arguments": {}, "inputs": {}, "wording": {}}
    try:
        run_forked(json.dumps(task), [f"{k}.txt"], f"{k}.log", fresh)
        print(open(f"{k}.txt").read())
    except JobFailed as error:
        print(error)
"""
THREADS = """
import json
from concurrent.futures import ThreadPoolExecutor
from whybox.bench.forking import JobFailed, run_forked

def outcome(k):
    name = "raises" if k % 4 == 0 else "quick"
    task = {"function": f"jobs:{name}", "arguments": {}, "inputs": {}, "wording": {}}
    try:
        run_forked(json.dumps(task), [f"{k}.txt"], f"{k}.log")
        return "done"
    except JobFailed as error:
        return str(error)

print(*ThreadPoolExecutor(8).map(outcome, range(200)), sep="\\n")
"""


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    """One server runs them all, as under Snakemake."""
    folder = tmp_path_factory.mktemp("jobs")
    (folder / "jobs.py").write_text(JOBS)
    jobs = [(name, False) for name in ("state", "raises", "killed", "exits", "parallel", "state")]
    command = [sys.executable, "-c", DRIVER, json.dumps([*jobs, ("state", True)])]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=200)


def test_each_job_starts_clean_on_one_thread_and_a_fresh_one_without_the_imports(ran):
    first, *_, later, fresh = ran.stdout.splitlines()
    assert first == later == "1 {1} True"
    assert fresh == "1 {1} False"


def test_a_job_that_fails_or_is_killed_says_so_and_the_next_one_runs(ran):
    raised, killed, exited, parallel = ran.stdout.splitlines()[1:5]
    assert raised == "The job ended with exit code 1. See 1.log."
    assert "no such luck" in ran.stderr
    assert killed == "The job was killed by signal 9."
    assert exited == "The job ended with exit code 7. See 3.log."
    assert parallel == "[1, 2]"


def test_jobs_run_from_several_threads_each_get_their_own_outcome(tmp_path):
    (tmp_path / "jobs.py").write_text(JOBS)
    command = [sys.executable, "-c", THREADS]
    ran = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=200)
    failed = "The job ended with exit code 1. See {}.log.".format
    assert ran.stdout.splitlines() == ["done" if k % 4 else failed(k) for k in range(200)]
