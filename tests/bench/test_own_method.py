"""The worked example of docs/benchmarking.md, run from a folder outside the checkout."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest
import yaml

import whybox

pytestmark = pytest.mark.examples

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/benchmarking.md").read_text()
COMMAND = shlex.split(re.search(r"^whybox (reproduce .*)", PAGE, re.MULTILINE)[1], comments=True)


def reproduce(folder, *more, succeeds=True):
    command = [sys.executable, "-P", "-m", "whybox.cli", *COMMAND, *more]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr[-3000:]
    return done.stdout + done.stderr


def explained_again(plan):
    return set(re.findall(r"wildcards: .*group=(\w+)", plan))


@pytest.fixture(scope="module")
def ran(tmp_path_factory):
    folder = shutil.copytree(ROOT / "examples/own_method", tmp_path_factory.mktemp("own") / "work")
    subprocess.run([sys.executable, "prepare.py"], cwd=folder, check=True)
    reproduce(folder)
    return folder


@pytest.fixture
def edit(ran):
    originals = {}

    def edit(name, old, new):
        text = originals.setdefault(ran / name, (ran / name).read_text())
        assert old in text
        (ran / name).write_text(text.replace(old, new))

    yield edit
    for path, text in originals.items():
        path.write_text(text)


def test_the_page_shows_the_examples_own_files():
    files = [path.read_text() for path in (ROOT / "examples/own_method").glob("*.*")]
    shown = re.findall(r"```(?:yaml|python)\n(.*?)```", PAGE, re.DOTALL)[:3]
    assert all(any(block in text for text in files) for block in shown)


def test_each_entry_is_a_row_and_the_metric_a_column(ran):
    board = pd.read_csv(ran / "results/mine/tables/rule_leaderboard.csv")
    overall = board.query("dataset == 'all' and `class` == 'all'").set_index("method")
    assert set(overall.index) == {"certified", "shallow", "deep"} and not overall["failed"].any()
    assert overall.loc["deep", "conditions"] > 2 >= overall.loc["shallow", "conditions"]
    assert (overall["training_coverage"] - overall["heldout_coverage"]).abs().max() < 0.05
    pairs = pd.read_csv(ran / "results/mine/tables/rule_comparison.csv")
    pairs = pairs.query("datasets == 'selected' and measure == 'training_coverage'")
    shallow, deep = overall["training_coverage"][["shallow", "deep"]]
    assert pairs["difference"].iloc[-1] == pytest.approx(shallow - deep, abs=1e-4)


def test_the_stored_explanations_load_as_a_table(ran):
    records = whybox.read_explanations(ran / "results/mine/records/rules/leaderboard")
    assert records["row"].min() >= 800 and set(records["model"]) == {"given", "booster"}
    assert [str(e.rule) for e in records["explanation"]] == records["rule"].tolist()
    assert all(e.rule.covers(e.row)[0] for e in records["explanation"])


def test_the_run_is_described(ran):
    run = json.loads((ran / "results/mine/run.json").read_text())
    named = {"methods.rules.deep", "methods.metrics.training_coverage", "models.given"}
    assert named <= run["plugins"].keys() and "numpy" in run["versions"]
    assert bool(run["commit"]) == (ROOT / ".git").exists()


def test_editing_a_sibling_reruns_its_methods_and_no_others(ran, edit):
    edit("my_paths.py", "One interval", "An interval")
    plan = reproduce(ran, "--dry-run")
    assert explained_again(plan) == {"shallow", "deep"} and "rule train:" not in plan


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("max_iter", "max_itre", "Did you mean 'max_iter'?"),
        ("depth: 2", "dept: 2", "Did you mean 'depth'?"),
        ("py:Mine", "py:Mien", "Did you mean 'Mine'?"),
        ("shallow, deep]", "shalow]", "Did you mean 'shallow'?"),
    ],
)
def test_a_misspelling_stops_the_run_before_any_job(ran, edit, old, new, message):
    edit("mine.yaml", old, new)
    said = reproduce(ran, succeeds=False)
    assert message in said and "jobid" not in said and "Traceback" not in said


def test_a_new_metric_explains_nothing_and_a_removed_method_leaves(ran):
    config = yaml.safe_load((ran / "mine.yaml").read_text())
    config["methods"]["metrics"]["broken"] = "math.sqrt"
    config["rules"] |= {"methods": ["certified", "deep"], "suite": {"datasets": []}}
    (ran / "more.yaml").write_text(yaml.safe_dump(config))
    assert explained_again(reproduce(ran, "--configfile", "more.yaml")) == set()
    text = (ran / "results/mine/tables/rule_leaderboard.md").read_text()
    assert "shallow" not in text and "broken failed on 32 rows: TypeError" in text
