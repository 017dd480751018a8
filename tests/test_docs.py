import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_the_python_examples_run(page):
    names = {}
    exec("\n".join(blocks(page, "python")), names)
    assert names["e"].certified and names["e"].counterfactuals


def test_the_counterfactual_example_runs():
    names = {}
    exec("\n".join(blocks("docs/counterfactuals.md", "python")), names)
    assert set(names["table"]["prediction"]) == {"good"}


def test_the_attribution_example_runs():
    names = {}
    exec("\n".join(blocks("docs/attributions.md", "python")), names)
    assert names["a"].reasons[0].feature == "loan" and names["table"]["exact"].all()


def test_the_readmes_command_runs():
    (line,) = [
        line
        for block in blocks("README.md", "sh")
        for line in block.splitlines()
        if "whybox explain" in line
    ]
    command = [sys.executable, "-m", "whybox.cli", *shlex.split(line, comments=True)[1:]]
    said = subprocess.check_output(command, cwd=ROOT, text=True)
    assert "Certified" in said and "Confirmed" in said


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
