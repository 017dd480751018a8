import runpy
import shutil
from pathlib import Path

import pandas as pd
import pytest

from whybox.display.table import Table

CHECK = Path(__file__).parents[2] / "scripts/check_tables.py"
LETTERS = " ".join(map(chr, range(0x20, 0x250))) + " ≥ 中"
VIEWS = {
    "letters": pd.DataFrame({"[text]": [LETTERS, "W" * 200]}),
    "wide": pd.DataFrame({f"measure {k}": ["0.973 [0.960, 0.981]"] for k in range(14)}),
    "long": pd.DataFrame({"row": range(200), "words": "a few words " * 12}),
}


def test_a_long_table_loses_no_row_and_each_float_has_its_own_label():
    text = Table(VIEWS["long"]).to_latex("Title", "Caption.", "long")
    assert all(text.count(rf"\relax {row} &") == 1 for row in range(200))
    labels = [line.partition(r"\label")[2] for line in text.splitlines() if r"\label" in line]
    assert len(set(labels)) == text.count(r"\begin{table") > 4


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_awkward_tables_fit_a_two_column_paper_and_the_check_can_fail(tmp_path):
    faults, path = runpy.run_path(str(CHECK))["faults"], tmp_path / "awkward.tex"
    table = Table(pd.DataFrame(), VIEWS, [r"\input{x} 100% " + "long" * 60])
    path.write_text(table.to_latex("A $title", "Its_caption.", "awkward"), encoding="utf-8")
    assert faults(path) == []
    path.write_text(r"\mbox{" + "wide " * 40 + "}")
    assert [fault.split()[0] for fault in faults(path)] == ["Overfull", "it"]
