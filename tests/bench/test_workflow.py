"""The workflow as a researcher runs it: config errors, the quick config, reruns and notebooks."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from importlib import metadata
from pathlib import Path

import nbformat
import pandas as pd
import pytest
import yaml
from nbclient import NotebookClient

from whybox.bench.baselines import CONTROLS
from whybox.models.training.zoo import MODELS

ROOT = Path(__file__).parents[2]
TABLES = """
    black_boxes lore_neighborhoods lore_vs_global lore_distances lore_stability lore_vs_lime
    lore_vs_anchor rule_examples rule_leaderboard rule_recovery wisca_models wisca_hit_rate
    wisca_separation wisca_agreement wisca_vs_linear wisca_ablation spex_quality spex_summary
    wisca_real_quality wisca_comparison
    wisca_planted lore_protocol lore_synthetic lore_engines reproduction
    spex_price spex_leaves spex_neighbors spex_refine geometry_agreement claims
    rule_suite rule_frontier rule_comparison rule_ablation
    recourse_leaderboard recourse_comparison lore_vs_opt
    attribution_leaderboard attribution_comparison
    rulebook_leaderboard audit_groups inspection_planted
"""
FIGURES = """
    lore_parameters lore_boxplots lore_neighborhood_2d lore_vs_lime rule_tradeoff wisca_rankings
    wisca_real spex_partitions spex_scores geometry_boundary geometry_approximation
    geometry_ellipse geometry_correlated rule_frontier rule_ranks recourse_tradeoff
"""


@pytest.fixture(scope="module")
def clone(tmp_path_factory):
    """A copy of the project whose own source the workflow imports, so that tests may edit it."""
    folder = tmp_path_factory.mktemp("clone")
    for name in ("src", "workflow", "profiles", "config", "examples", "notebooks"):
        shutil.copytree(ROOT / name, folder / name)
    shutil.copy(ROOT / "Snakefile", folder)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(folder / "src"))
        patch.setenv("PATH", str(Path(sys.executable).parent), prepend=os.pathsep)
        yield folder


def snakemake(clone, *arguments, succeeds=True):
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "2"]
    done = subprocess.run(command, cwd=clone, capture_output=True, text=True)
    assert (done.returncode == 0) == succeeds, done.stderr[-3000:]
    return done.stdout + done.stderr


def jobs_in(said):
    return set(re.findall(r"^(?:local)?rule (\w+):", said, re.MULTILINE))


def planned(clone, *arguments):
    return jobs_in(snakemake(clone, *arguments, "--dry-run", "--configfile", "config/quick.yaml"))


@contextmanager
def edited_to(path, text):
    original, stamp = path.read_text(), path.stat()
    path.write_text(text)
    try:
        yield
    finally:
        path.write_text(original)
        os.utime(path, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))


@pytest.fixture(scope="module")
def quick(clone):
    snakemake(clone, "--configfile", "config/quick.yaml")
    return clone / "results/quick"


def test_a_bad_config_stops_the_run_before_any_job(clone):
    (clone / "bad.yaml").write_text(yaml.safe_dump({"run": "bad", "lore": {"generatoins": 5}}))
    said = snakemake(clone, "--configfile", "bad.yaml", succeeds=False)
    assert "Did you mean 'generations'?" in said and "Traceback" not in said
    assert not (clone / "results/bad").exists()


@pytest.mark.parametrize(
    "config", ["config/exhaustive.yaml", *sorted(ROOT.glob("tests/release/v*/config*.yaml"))]
)
def test_other_configs_are_accepted(clone, config):
    snakemake(clone, "lore", "--dry-run", "--configfile", config, "--config", "lore={size: 500}")


@pytest.mark.slow
def test_a_run_ends_with_the_notices_of_the_jobs_that_it_ran(clone):
    arguments = ["black_boxes", "--configfile", "examples/own_data/config.yaml"]
    arguments += ["--config", "lore={models: [lr, knn]}"]
    notices = re.findall(r"^Notice: .+", snakemake(clone, *arguments), re.MULTILINE)
    assert sum("identifiers, so it is set aside" in notice for notice in notices) == 1
    (clone / "results/loans/tables/black_boxes.csv").unlink()
    assert "Notice:" not in snakemake(clone, *arguments)


def test_one_study_runs_from_training_to_the_report(clone):
    chosen = ["--config", "run=one", "studies=[geometry]"]
    snakemake(clone, "--configfile", "config/quick.yaml", *chosen)
    assert len(pd.read_csv(clone / "results/one/tables/geometry_agreement.csv"))
    assert (clone / "results/one/report.html").read_text().count("<img") == 4
    # A new config also remakes run.json, which must not hide the table's own change.
    for target in ("geometry_agreement", "all"):
        jobs = planned(clone, target, *chosen, "geometry={datasets: [wine, iris]}")
        assert jobs >= {"train", "approximate_decisions", "geometry_agreement", "describe_run"}
    assert "geometry_ellipse" not in jobs


@pytest.mark.slow
def test_the_quick_config_builds_every_target(quick):
    tables = {f"{name}.{suffix}" for name in TABLES.split() for suffix in ("csv", "md", "tex")}
    figures = {f"{name}.{suffix}" for name in FIGURES.split() for suffix in ("png", "pdf")}
    assert {path.name for path in (quick / "tables").iterdir()} == tables
    assert {path.name for path in (quick / "figures").iterdir()} == figures
    assert (quick / "report.html").read_text().count("<img") == len(FIGURES.split())


@pytest.mark.slow
def test_a_table_has_at_most_two_views_under_its_headline(quick):
    views = {p.stem: p.read_text().count("\n| ---") for p in quick.glob("tables/*.md")}
    assert {name for name, count in views.items() if count > 3} <= {"claims", "reproduction"}


@pytest.mark.slow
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
    assert not board["failed"].any()
    assert "Data: german." in (quick / "tables/lore_neighborhoods.md").read_text()
    page = (quick / "report.html").read_text()
    assert '<a href="#tables-lore_vs_opt">' in page.split('id="tables-claims"')[0]
    opening = re.findall(r"<li>(.+?) (?:reproduces|is not|does not)", page)
    assert opening[:4] == ["LORE", "WISCA", "SpEx", "The taxonomy"]
    assert board.set_index("method")["useful_coverage"].idxmax() not in CONTROLS


@pytest.mark.slow
def test_every_table_is_rebuilt_from_the_published_records_alone(clone, quick):
    snakemake(clone, "publish", "--configfile", "config/quick.yaml")
    assert "Verified: " in snakemake(clone, "verify", "--configfile", "config/quick.yaml")
    assert planned(clone, "rebuild") == {"rebuild"}
    assert "the same as the published ones" in snakemake(clone, "rebuild")
    assert {path.stem for path in clone.glob("results/rebuilt/*.tex")} >= set(TABLES.split())
    shutil.rmtree(clone / "results/published")


@pytest.mark.parametrize(
    ("edited", "target", "rerun", "untouched"),
    [
        (
            "bench/studies/lore/figures.py",
            "lore",
            {"lore_boxplots"},
            {"explain_with_lore", "lore_neighborhoods"},
        ),
        (
            "papers/lore/genetic.py",
            "lore",
            {"explain_with_lore", "lore_neighborhoods"},
            {"train", "black_boxes"},
        ),
        ("papers/wisca/functions.py", "wisca", {"wisca_hit_rate"}, {"attribute"}),
        ("models/training/forest.py", "black_boxes", {"train"}, set()),
        ("../../workflow/scripts/score_consensus.py", "wisca", {"score_consensus"}, {"attribute"}),
        ("bench/studies/rules/tables.py", "rules", {"rule_suite"}, {"explain_with_rules"}),
    ],
)
@pytest.mark.slow
def test_an_edit_reruns_only_what_it_can_change(clone, quick, edited, target, rerun, untouched):
    path = clone / "src/whybox" / edited
    with edited_to(path, path.read_text() + "# edited\n"):
        jobs = planned(clone, target)
    assert rerun <= jobs and not untouched & jobs


@pytest.mark.slow
def test_new_times_and_a_new_plot_of_a_result_rerun_nothing(clone, quick):
    for path in [*clone.glob("src/**/*.py"), *clone.glob("workflow/**/*.*")]:
        if "numba" not in path.read_text():  # which would compile again
            path.touch()
    text = clone / "src/whybox/attributions/plots.py"
    with edited_to(text, text.read_text() + "# edited\n"):
        assert planned(clone) == set()


@pytest.mark.slow
def test_a_columns_role_reruns_only_the_jobs_that_read_it(clone, quick):
    roles = "datasets={wine: {expected: [proline]}, german: {expected: [age], immutable: [age]}}"
    steps = planned(clone, "--config", roles) - {*(TABLES + FIGURES).split()}
    assert {job for job in steps if not job.endswith(("_claims", "_figure"))} == {
        *("score_consensus", "explain_with_rules", "ablate_search", "audit_model"),
        *("compare_with_lore", "describe_run", "report", "all"),
    }


@pytest.mark.slow
def test_expected_columns_from_config_are_scored_with_no_model_trained(clone, quick):
    arguments = ["wisca_hit_rate", "--configfile", "config/quick.yaml"]
    try:
        said = snakemake(clone, *arguments, "--config", "datasets={xor: {expected: [F9]}}")
        scores = pd.read_parquet(quick / "records/wisca/scores/xor.parquet")
    finally:
        snakemake(clone, "--configfile", "config/quick.yaml")
    assert set(scores.loc[scores["expected"], "feature"]) == {"F9"}
    assert not jobs_in(said) & {"train", "attribute"}


@pytest.mark.slow
def test_an_upgrade_of_xgboost_reruns_only_the_jobs_with_its_models(clone, quick):
    (name,) = metadata.packages_distributions()["xgboost"]
    upgrade = clone / f"src/{name.replace('-', '_')}-99.dist-info"  # found before the real one
    upgrade.mkdir()
    (upgrade / "METADATA").write_text(f"Name: {name}\nVersion: 99\n")
    try:
        said = snakemake(clone, "--dry-run", "--configfile", "config/quick.yaml")
    finally:
        shutil.rmtree(upgrade)
    assert set(re.findall(r"wildcards: .*model=(\w+)", said)) == {"xgb"}
    assert {job for job in jobs_in(said) if not job.startswith("recourse_")} == {
        *("train", "find_counterfactuals", "claims", "describe_run", "report", "all"),
        *("inspect_planted_truths", "inspection_planted"),
    }


@pytest.mark.slow
def test_two_sizes_that_swap_their_values_rerun_their_job(clone, quick):
    assert "repeat_lore" in planned(clone, "--config", "lore={stability: {rows: 2, seeds: 5}}")


def test_papers_plans_the_whole_test_sets_and_none_of_our_own_studies(clone):
    said = snakemake(clone, "papers", "--dry-run")
    ours = r"rule_|recourse|attribution_|rulebook|audit|faithful|_with_rules|counterfactuals|refine"
    assert not [job for job in jobs_in(said) if re.search(ours, job)]
    assert jobs_in(said) >= {"reproduction", "lore_vs_opt", "wisca_planted", "geometry_ellipse"}
    shards = re.findall(r"dataset=adult, model=(\w+), split=, group=built_in", said)
    assert (shards.count("svm"), shards.count("knn")) == (4, 1)


def test_a_dataset_that_a_config_changes_is_not_the_papers(clone):
    changed = ["--config", "datasets={german: {drop: [age]}}", "run=changed"]
    assert "follow_lore_protocol" not in planned(clone, "lore_protocol", *changed)


def test_the_plan_is_short_and_a_model_wildcard_is_one_models_name(clone):
    said = snakemake(clone, "--dry-run", "--config", "rules={splits: 2, models: [rf]}")
    jobs = re.findall(r"^rule \w+:\n(?: .*\n)+", said, re.MULTILINE)
    assert 200 < len(jobs) < 700 and max(map(len, jobs)) < 900
    assert set(re.findall(r"\bmodel=([^,\s]+)", said)) == set(MODELS)
    assert "model=rf, split=+1" in said and "models=built_in" in said
    for name in TABLES.split():
        assert re.search(rf"^rule {name}:\n(?: .*\n)*? +output: \S+/{name}.csv", said, re.M)


def test_a_researchers_own_experiment_is_planned_and_an_empty_table_is_announced(clone):
    own = {"run": "own", "datasets": {"rings": {"synthetic": "examples/own_data/formula.py:rings"}}}
    own |= {
        study: {"splits": 2} for study in ("lore", "recourse", "attributions", "geometry", "whole")
    }
    own["wisca"] = {"datasets": ["iris"], "suite": {"splits": 2}}
    own["recourse"]["datasets"] = ["rings"]
    (clone / "own.yaml").write_text(yaml.safe_dump(own))
    said = snakemake(clone, "--dry-run", "--configfile", "config/quick.yaml", "own.yaml")
    again = re.findall(r"^rule (\w+):\n(?: .*\n)*? +wildcards: .*split=\+1", said, re.MULTILINE)
    assert {"repeat_lore", "find_counterfactuals", "approximate_decisions", "describe_model"} <= {
        *again
    }
    assert "judge_rankings" in again and "dataset=rings, model=xgb, split=+1" in said
    empty = re.findall(r"Notice: (\w+) will be empty, since .*`expected`", said)
    assert "wisca_hit_rate" in empty and "wisca_models" not in empty


def test_each_table_and_figure_is_a_target_and_the_docs_picture_is_current(clone):
    assert set(snakemake(clone, "--list-target-rules").split()) >= {*(TABLES + FIGURES).split()}
    rules = set(re.findall(r'label = "(\w+)"', snakemake(clone, "recourse", "--rulegraph")))
    assert rules == set(re.findall(r">(\w+)</text>", (ROOT / "docs/rulegraph.svg").read_text()))


@pytest.mark.slow
def test_the_committed_tables_are_rebuilt_from_the_committed_records(clone):
    published = shutil.copytree(ROOT / "results/published", clone / "results/published")
    try:
        assert "the same as the published ones" in snakemake(clone, "rebuild")
    finally:
        shutil.rmtree(published)


@pytest.mark.slow
def test_a_model_of_the_users_own_reruns_no_job_of_ours(clone, quick):
    own = ["models={mine: {kind: knn}}", "wisca={models: [lr, rf, mine]}"]
    said = snakemake(clone, "wisca", "-n", "--configfile", "config/quick.yaml", "--config", *own)
    assert set(re.findall(r"wildcards: .*models?=(\w+)", said)) == {"mine"}


def test_a_job_that_fails_says_why_on_the_console_and_in_its_log(clone):
    (clone / "few.csv").write_text("a,y\n1,no\n2,yes\n")
    config = ["run=few", "datasets={few: {path: few.csv, target: z}}"]
    config += ["lore={datasets: [few], models: [lr]}"]
    said = snakemake(clone, "black_boxes", "--config", *config, succeeds=False)
    assert re.search(r"^Error: .*'z'", said, re.MULTILINE) and "Traceback" not in said
    assert "Traceback" in (clone / "results/few/logs/train/few/lr.log").read_text()


@pytest.mark.slow
def test_the_same_command_resumes_a_killed_run(clone):
    arguments = ["black_boxes", "--configfile", "config/quick.yaml", "--config", "run=killed"]
    arguments += ["lore={datasets: [german], models: [lr]}"]
    command = [sys.executable, "-m", "snakemake", *arguments, "--cores", "1"]
    run = subprocess.Popen(command, cwd=clone, stderr=subprocess.DEVNULL, start_new_session=True)
    written = clone / "results/killed/records/black_boxes/german/lr.parquet"
    while run.poll() is None and not written.exists():
        time.sleep(0.01)
    os.killpg(run.pid, signal.SIGSTOP)
    try:  # while it lives, its lock stands
        assert "cannot be locked" in snakemake(clone, *arguments, succeeds=False)
    finally:
        os.killpg(run.pid, signal.SIGKILL)
        run.wait()
    snakemake(clone, *arguments)
    assert (clone / "results/killed/tables/black_boxes.csv").exists()


@contextmanager
def following(clone, heading):
    """Make the edits under that heading of the manual. Each block names its place."""
    page = (ROOT / "docs/developing-studies.md").read_text()
    section = page.split(f"## {heading}\n")[1].split("\n## ")[0]
    blocks = re.findall(r"```\w+\n# ([\w/.]+)(?:, after `(.*?)`)?.*?\n(.*?)```", section, re.DOTALL)
    with ExitStack() as edits:
        for name, line, block in blocks:
            path = clone / name
            if not path.exists():
                path.parent.mkdir(exist_ok=True)
                path.touch()
                edits.callback(path.unlink)
            text = path.read_text()
            assert line in text
            end = text.index("\n", text.index(line)) + 1 if line else len(text)
            edits.enter_context(edited_to(path, text[:end] + block + text[end:]))
        yield


@pytest.mark.examples
def test_the_manuals_example_adds_a_table(clone, quick):
    with following(clone, "Add a table"):
        said = snakemake(clone, "lore_queries", "--configfile", "config/quick.yaml")
    assert jobs_in(said) == {"lore_queries"}
    queries = pd.read_csv(quick / "tables/lore_queries.csv").set_index("method")["queries"]
    assert queries["lore"] > queries["crn"] > 50
    for path in quick.glob("tables/lore_queries.*"):
        path.unlink()


@pytest.mark.examples
def test_the_manuals_example_adds_a_study(clone):
    with following(clone, "Add a study"):
        snakemake(clone, "--config", "run=added", "studies=[errors]")
    table = pd.read_csv(clone / "results/added/tables/error_rates.csv")
    assert table["model"].tolist() == ["lr", "rf"] and table["wrong"].between(0.15, 0.35).all()
    assert "How often the models err" in (clone / "results/added/report.html").read_text()


@pytest.mark.examples
@pytest.mark.parametrize("name", sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb")))
def test_notebooks_run(clone, quick, name):
    reads_what_is_published = "records" in name
    folder = (ROOT if reads_what_is_published else clone) / "notebooks"
    notebook = nbformat.read(folder / name, as_version=4)
    NotebookClient(notebook, timeout=900, resources={"metadata": {"path": folder}}).execute()
    assert notebook.cells[-1].outputs
    if "method" in name:  # it ran the workflow with a method of its own
        board = pd.read_csv(quick / "tables/rule_leaderboard.csv").query("method == 'stump'")
        assert len(board) and (board["conditions"] == 1).all()


@pytest.mark.examples
def test_a_users_neighborhood_joins_the_lore_tables(clone, quick):
    plugin = "methods={neighborhoods: {blend: 'examples/methods/blend.py:blend'}}"
    said = snakemake(
        clone, "lore_neighborhoods", "--configfile", "config/quick.yaml", "--config", plugin
    )
    assert set(re.findall(r"wildcards: .*group=(\w+)", said)) == {"blend"}
    blend = pd.read_csv(quick / "tables/lore_neighborhoods.csv").query("method == 'blend'")
    assert len(blend) and (blend["failed"] == 0).all() and (blend["fidelity"] > 0.5).all()
