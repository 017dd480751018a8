import ast
import subprocess
import sys
from pathlib import Path

import whybox

PUBLIC = """
    Boundary Categories Consensus Counterfactual Explanation InputError Interval Lore Notice
    Placement Rule RuleExplainer SpEx approximation check_method consensus decision_boundary
    explanation_kind interpretation load_dataset read_records read_table trace wisca
""".split()  # noqa: SIM905
LAYERS = [
    ["data"],
    ["models"],
    ["rules", "attributions", "clustering", "geometry"],
    ["studies"],
    ["cli"],
]


def test_the_public_names_stay():
    assert sorted(whybox.__all__) == PUBLIC
    assert all(getattr(whybox, name).__doc__ for name in PUBLIC)


def test_the_core_loads_nothing_heavy():
    program = (
        "import sys; from whybox import *; "
        "print({'torch', 'shap', 'xgboost', 'matplotlib', 'snakemake'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


def test_imports_point_one_way():
    level = {package: n for n, layer in enumerate(LAYERS) for package in layer}
    for package in level:
        for path in (Path(whybox.__file__).parent / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
                if isinstance(node, ast.ImportFrom) and node.module.startswith("whybox."):
                    assert level.get(node.module.split(".")[1], 0) <= level[package], path
