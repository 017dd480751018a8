import importlib.metadata
import re
import subprocess
import sys
from pathlib import Path

import whybox

PUBLIC = """
    Answer Attribution AttributionExplainer Audit Boundary Categories Consensus Counterfactual
    CounterfactualExplainer Explainer Explanation InputError Interval Lore ModelComparison Notice
    Overview Placement Recourse Report Rule RuleExplainer Rulebook Shift SpEx approximation audit
    check_method consensus decision_boundary explanation_kind interpretation load_dataset
    read_explanations read_records read_table trace wisca
""".split()  # noqa: SIM905


def test_the_public_names_stay():
    assert sorted(whybox.__all__) == PUBLIC
    assert all(getattr(whybox, name).__doc__ for name in PUBLIC)


def test_the_version_is_the_installed_one():
    assert whybox.__version__ == importlib.metadata.version("whybox")


def test_every_way_to_install_the_benchmark_has_the_same_lock_and_dice():
    names = ["Makefile", "environment.yml", "workflow/envs/whybox.yaml"]
    texts = [(Path(__file__).parents[1] / name).read_text() for name in names]
    pins = {tuple(re.findall(r"(?:dice-ml|raiutils)==[\d.]+", text)) for text in texts}
    assert [len(pair) for pair in pins] == [2]
    assert all(re.search(r"-r [./]*requirements.lock", text) for text in texts)


def test_the_core_loads_nothing_heavy():
    program = (
        "import sys; from whybox import *; "
        "print({'torch', 'shap', 'xgboost', 'matplotlib', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
