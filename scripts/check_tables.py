"""Compile each LaTeX table of a run in a two-column paper. It needs pdflatex.

python scripts/check_tables.py results/published
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

PREAMBLE = r"\documentclass[twocolumn]{article}\usepackage{array,booktabs,graphicx}"
FAULT = re.compile(r"^(?:!|Overfull|Missing character|LaTeX Warning: Float too large).*", re.M)


def faults(table: Path) -> list[str]:
    text = table.read_text(encoding="utf-8")
    with tempfile.TemporaryDirectory() as folder:
        paper = f"{PREAMBLE}\n\\begin{{document}}\n{text}\\end{{document}}\n"
        Path(folder, "paper.tex").write_text(paper, encoding="utf-8")
        command = ["pdflatex", "-interaction=nonstopmode", "-no-shell-escape", "paper.tex"]
        subprocess.run(command, cwd=folder, capture_output=True)
        found = FAULT.findall(Path(folder, "paper.log").read_text(errors="replace"))
    return found + ["it has no label"] * (rf"\label{{tab:{table.stem}}}" not in text)


if __name__ == "__main__":
    results = {
        table.name: faults(table) for table in sorted(Path(sys.argv[1]).glob("tables/*.tex"))
    }
    for name, found in results.items():
        print(f"{name}: {'; '.join(found) or 'ok'}")
    sys.exit(not results or any(results.values()))
