"""A run's report: one HTML page that needs no other file."""

import base64
import re
from pathlib import Path
from typing import Any

import jinja2
from markdown_it import MarkdownIt
from markupsafe import Markup

from whybox.bench.report import outline
from whybox.bench.report.provenance import read_run

_VERDICT = re.compile(r"<td[^>]*>(holds|does not hold|inconclusive|uninformative)</td>")
_PROSE = re.compile(r"<td>(?=[^<]{40})")


def report_page(run: dict[str, Any], contents: list[dict[str, Any]], folder: Path) -> str:
    environment = jinja2.Environment(
        autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return environment.from_string(template).render(
        run=run,
        outline=outline,
        sections=outline.sections(contents),
        findings=[
            (Markup(_markdown().renderInline(text)), name)
            for text, name in outline.findings(contents, folder)
        ],
        table=lambda name: _table(folder / "tables" / f"{name}.md"),
        image=lambda name: _image(folder / "figures" / f"{name}.png"),
    )


def _markdown() -> MarkdownIt:
    """Any HTML, link or image stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["link", "image", "autolink"])


def _table(path: Path) -> Markup:
    """A table's Markdown without its title."""
    html = _markdown().render(path.read_text(encoding="utf-8").partition("\n")[2])
    html = _VERDICT.sub(lambda m: f'<td><b class="verdict {m[1].split()[0]}">{m[1]}</b></td>', html)
    html = _PROSE.sub('<td class="prose">', html).replace("h3>", "h4>")
    html = html.replace("<table>", '<div class="scroll"><table>')
    return Markup(html.replace("</table>", "</table></div>"))


def _image(path: Path) -> str:
    return "data:image/png;base64," + base64.b64encode(path.read_bytes()).decode()


def report(run: Path, contents: list[dict[str, Any]]) -> str:
    """`contents` names each table and figure, which lie in folders beside `run`."""
    return report_page(read_run(run), contents, run.parent)
