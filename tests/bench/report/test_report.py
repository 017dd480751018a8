import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import pandas as pd
import pytest

from whybox.bench.report.page import report
from whybox.bench.report.speed import speed_table
from whybox.bench.timing import speed_record

PUBLISHED = Path(__file__).parents[3] / "results/published"


class Page(HTMLParser):
    def __init__(self, html):
        super().__init__()
        self.tags, self.addresses, self.ids, self.text = [], [], [], ""
        self.feed(html)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.addresses += [value for name, value in attributes if name in ("src", "href")]
        self.ids += [value for name, value in attributes if name == "id"]

    def handle_data(self, data):
        self.text += data


def test_the_report_is_self_contained_with_the_verdicts_first(make_run):
    run = make_run(beans=None)
    page = Page(report(run["run"], run["contents"]))
    assert page.ids == [
        "study-summary",
        "tables-claims",
        "study-spex",
        "figures-plot",
        "tables-scores",
        "this-run",
    ]
    assert all(a.startswith("data:") or a[1:] in page.ids for a in page.addresses)
    assert "script" not in page.tags
    assert page.tags.count("img") == 1
    assert page.text.count(run["contents"][0]["caption"]) == 8
    for fact in (
        "Not run: beans",
        "a" * 64,
        "numpy 2.0",
        "seed: 0",
        "2 of 3",
        "[-0.0002, -0.0001]",
    ):
        assert fact in page.text


def test_the_speed_table_shows_a_miss_and_names_the_processor():
    table = speed_table(pd.DataFrame([speed_record("Speed-up", "big", 2.5, "", at_least=3)]))
    text = table.to_markdown("Speed", "")
    assert "| 2.50 | at least 3 | missed |" in text
    assert "one thread" in text
    assert "Processor: ," not in text


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_the_latex_tables_compile(make_run, tmp_path):
    """Tables full of markup, and every published one."""
    tables = [*make_run()["run"].parent.glob("tables/*.tex"), *PUBLISHED.glob("tables/*.tex")]
    lines = [
        r"\documentclass{article}\usepackage[T1]{fontenc}\usepackage{array,booktabs,longtable}",
        r"\begin{document}",
        *(path.read_text(encoding="utf-8") for path in tables),
        r"\end{document}",
    ]
    (tmp_path / "all.tex").write_text("\n".join(lines), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace")
    assert done.returncode == 0, done.stdout[-2000:]
