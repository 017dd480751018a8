"""The workflow as a researcher runs it: config errors, the quick config, reruns and notebooks."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
TABLES = """
    black_boxes lore_neighborhoods lore_vs_global lore_distances lore_stability lore_vs_lime
    lore_vs_anchor rule_examples rule_leaderboard rule_recovery wisca_models wisca_hit_rate
    wisca_separation wisca_agreement wisca_vs_linear wisca_ablation spex_quality spex_summary
    spex_price spex_leaves spex_neighbors spex_refine geometry_agreement claims
"""
FIGURES = """
    lore_parameters lore_boxplots lore_neighborhood_2d lore_vs_lime rule_tradeoff wisca_rankings
    wisca_real spex_partitions spex_scores geometry_boundary geometry_approximation
    geometry_ellipse geometry_correlated
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the project whose own source the workflow imports, so that tests may edit it."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("src", "workflow", "config", "examples", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    for name in ("Snakefile", "environment.yml"):
        shutil.copy(ROOT / name, folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder / "src"))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield folder


def snakemake(clone, *arguments, succeeds=True):
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr[-3000:]
    return done.stdout + done.stderr


def planned(clone, *arguments):
    """The rules that a run would execute."""
    plan = snakemake(clone, *arguments, "--dry-run", "--configfile", "config/quick.yaml")
    return set(re.findall(r"^(?:local)?rule (\w+):", plan, re.MULTILINE))


@pytest.fixture(scope="module")
def quick(clone):
    snakemake(clone, "--configfile", "config/quick.yaml")
    return clone / "results/quick"


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ({"lore": {"generatoins": 5}}, "Unknown key 'generatoins'. Did you mean 'generations'?"),
        ({"lore": {"datasets": ["germen"]}}, "Did you mean 'german'? Choices: adult,"),
        ({"rules": {"models": ["forest"]}}, "Unknown model 'forest'"),
        ({"lore": {"distance": "euclid"}}, "Choices: neuclid, minmax, cosine"),
        ({"rules": {"precision": 95}}, "rules.precision: 95 is greater than"),
        ({"lore": {"datasets": ["bike"]}}, "bike has a numeric target"),
        ({"datasets": {"mine": {"path": "mine.csv"}}}, "datasets.mine: give `path` and `target`"),
        ({"datasets": {"german": {"rows": 100}}}, "`rows` does not go with `bundled`"),
        ({"models": {"rf": {"params": {"depth": 3}}}}, "models.rf: Unknown parameter"),
        ({"methods": {"rules": {"lore": "examples/methods/stump.py:Stump"}}}, "'lore' is taken"),
        ({"methods": {"rules": {"mine": "nowhere.py:Mine"}}}, "no file nowhere.py"),
        ({"run": "published"}, "kept for the committed results"),
    ],
)
def test_a_bad_config_stops_the_run_before_any_job(clone, config, message):
    (clone / "bad.yaml").write_text(yaml.safe_dump({"run": "bad"} | config))
    said = snakemake(clone, "--configfile", "bad.yaml", succeeds=False)
    assert message in said and "Traceback" not in said
    assert not (clone / "results/bad").exists()


@pytest.mark.parametrize(
    "config", ["config/exhaustive.yaml", *sorted(ROOT.glob("tests/release/v*/config*.yaml"))]
)
def test_other_configs_are_accepted(clone, config):
    snakemake(clone, "lore", "--dry-run", "--configfile", config, "--config", "lore={size: 500}")


def test_a_run_ends_with_the_notices_of_the_jobs_that_it_ran(clone):
    arguments = ["black_boxes", "--configfile", "examples/own_data/config.yaml"]
    arguments += ["--config", "lore={models: [lr, knn]}"]
    notices = re.findall(r"^Notice: .+", snakemake(clone, *arguments), re.MULTILINE)
    assert sum("identifiers, so it is set aside" in notice for notice in notices) == 1
    (clone / "results/loans/tables/black_boxes.csv").unlink()
    assert "Notice:" not in snakemake(clone, *arguments)


def test_the_quick_config_builds_every_target(quick):
    tables = {f"{name}.{suffix}" for name in TABLES.split() for suffix in ("csv", "md", "tex")}
    figures = {f"{name}.{suffix}" for name in FIGURES.split() for suffix in ("png", "pdf")}
    assert {path.name for path in (quick / "tables").iterdir()} == tables
    assert {path.name for path in (quick / "figures").iterdir()} == figures
    assert (quick / "report.html").read_text().count("<img") == len(FIGURES.split())


def test_the_quick_results_are_sane(quick):
    lore = pd.read_csv(quick / "tables/lore_neighborhoods.csv").query(
        "method == 'lore' and source == 'ours'"
    )
    assert (lore["fidelity"] > 0.95).all() and (lore["failed"] == 0).all()
    board = pd.read_csv(quick / "tables/rule_leaderboard.csv").query(
        "dataset == 'all' and `class` == 'all'"
    )
    precision = board.set_index("method")["perturbation_precision"]
    assert precision["certified"] > 0.95 > precision["lore"] > precision["empty"]
    assert precision["empty"] == pytest.approx(0.5, abs=0.03)  # two classes, weighed equally
    assert (board["failed"] == 0).all()


@pytest.mark.parametrize(
    ("edited", "target", "rerun", "untouched"),
    [
        (
            "studies/lore/boxplots_figure.py",
            "lore",
            {"lore_boxplots"},
            {"lore_records", "lore_parameters"},
        ),
        (
            "rules/genetic.py",
            "lore",
            {"lore_records", "lore_neighborhoods"},
            {"train", "black_boxes"},
        ),
        ("attributions/functions.py", "wisca", {"wisca_hit_rate"}, {"wisca_attribute"}),
        ("models/forest.py", "black_boxes", {"train"}, set()),
    ],
)
def test_an_edit_reruns_only_what_it_can_change(clone, quick, edited, target, rerun, untouched):
    path = clone / "src/whybox" / edited
    text, stamp = path.read_text(), path.stat()
    assert planned(clone, target) == set()
    path.write_text(text + "# edited\n")
    jobs = planned(clone, target)
    path.write_text(text)
    os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert rerun <= jobs and not untouched & jobs


@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb")))
def test_notebooks_run(clone, quick, name):
    notebook = nbformat.read(clone / "notebooks" / name, as_version=4)
    NotebookClient(
        notebook, timeout=900, resources={"metadata": {"path": clone / "notebooks"}}
    ).execute()
    assert notebook.cells[-1].outputs
    if "method" in name:  # it ran the workflow with a method of its own
        board = pd.read_csv(quick / "tables/rule_leaderboard.csv").query("method == 'stump'")
        assert len(board) and (board["conditions"] == 1).all()


def test_a_users_neighborhood_joins_the_lore_tables(clone, quick):
    plugin = "methods={neighborhoods: {blend: 'examples/methods/blend.py:blend'}}"
    said = snakemake(
        clone, "lore_neighborhoods", "--configfile", "config/quick.yaml", "--config", plugin
    )
    assert set(re.findall(r"wildcards: .*group=(\w+)", said)) == {"blend"}
    blend = pd.read_csv(quick / "tables/lore_neighborhoods.csv").query("method == 'blend'")
    assert len(blend) and (blend["failed"] == 0).all() and (blend["fidelity"] > 0.5).all()
