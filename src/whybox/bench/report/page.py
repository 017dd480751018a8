"""A run's report as one HTML page that needs no other file, and the published results' index."""

import re
import textwrap
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, NamedTuple

import yaml
from markdown_it import MarkdownIt
from markupsafe import Markup

from whybox.display.escaping import markdown_text
from whybox.display.html import embedded, environment
from whybox.display.table import FOUND


class Chapter(NamedTuple):
    study: str
    title: str
    about: str
    items: list[dict[str, Any]]


def sections(contents: list[dict[str, Any]]) -> list[Chapter]:
    runs = groupby(contents, itemgetter("study", "section", "about"))
    return [Chapter(study, title, about, list(items)) for (study, title, about), items in runs]


def findings(contents: list[dict[str, Any]], folder: Path) -> list[tuple[str, str]]:
    """What the tables found, as Markdown, each with its table's name. Our verdicts come last."""
    tables = [item for item in contents if item["kind"] == "tables"]
    return [
        (line.removeprefix(FOUND), item["name"])
        for item in sorted(tables, key=lambda item: item["name"] == "claims")
        for line in (folder / "tables" / f"{item['name']}.md").read_text("utf-8").splitlines()
        if line.startswith(FOUND)
    ]


_CHECKSUMS = "A checksum is of the dataset's file or, for bundled and synthetic data, of its table."
_VERDICT = re.compile(
    r"<td[^>]*>(holds|does not hold|inconclusive|uninformative|matches|differs)</td>"
)
_LINK = re.compile(r"<td>\[[^<]+\]\((?:\.\./(figures)/)?(\w+)\.(?:md|png)\)</td>")
_PROSE = re.compile(r"<td>(?=[^<]{24})")


def _facts(run: dict[str, Any]) -> dict[str, Any]:
    """What both pages say of the run."""
    absent = ", ".join(name for name, entry in run["datasets"].items() if not entry["sha256"])
    versions = run["versions"] | {"commit": run.get("commit")} | run.get("plugins", {})
    return {
        "not_run": absent and f"Not run: {absent}. To include them, first run: snakemake download",
        "config": yaml.safe_dump(
            run["config"], sort_keys=False, default_flow_style=None, allow_unicode=True, width=100
        ),
        "versions": ", ".join(f"{name} {value}" for name, value in versions.items() if value),
        "checksums": _CHECKSUMS,
        "datasets": [["dataset", "source", "studies", "SHA-256"]]
        + [
            [name, entry["source"], ", ".join(entry["studies"]), entry["sha256"] or "not run"]
            for name, entry in run["datasets"].items()
        ],
    }


def report_page(run: dict[str, Any], contents: list[dict[str, Any]], folder: Path) -> str:
    """`contents` names each table and figure, which lie under `folder`."""
    template = Path(__file__).with_name("page.html").read_text(encoding="utf-8")
    return (
        environment()
        .from_string(template)
        .render(
            run=run,
            facts=_facts(run),
            sections=sections(contents),
            findings=[
                (Markup(_markdown().renderInline(text)), name)
                for text, name in findings(contents, folder)
            ],
            table=lambda name: _html_table(folder / "tables" / f"{name}.md"),
            image=lambda name: embedded((folder / "figures" / f"{name}.png").read_bytes()),
        )
    )


def _markdown() -> MarkdownIt:
    """Any HTML, link or image stays text."""
    parser = MarkdownIt("commonmark", {"html": False}).enable("table")
    return parser.disable(["link", "image", "autolink"])


def _html_table(path: Path) -> Markup:
    """A table's Markdown without its title."""
    html = _markdown().render(path.read_text(encoding="utf-8").partition("\n")[2])
    html = _VERDICT.sub(lambda m: f'<td><b class="verdict {m[1].split()[0]}">{m[1]}</b></td>', html)
    html = _LINK.sub(lambda m: f'<td><a href="#{m[1] or "tables"}-{m[2]}">{m[2]}</a></td>', html)
    html = _PROSE.sub('<td class="prose">', html).replace("h3>", "h4>")
    html = html.replace("<table>", '<div class="scroll"><table>')
    return Markup(html.replace("</table>", "</table></div>"))


def index_page(run: dict[str, Any], contents: list[dict[str, Any]], folder: Path) -> str:
    facts = _facts(run)
    blocks = [
        f"# Published results: the {markdown_text(run['config']['run'])} run",
        "`snakemake publish` writes this folder, and `snakemake verify` compares a run with it. "
        "`snakemake rebuild` makes every table again from `records/`.",
        markdown_text(facts["not_run"]),
        "## What was found",
        "\n".join(
            f"- {text} [{name}](tables/{name}.md)" for text, name in findings(contents, folder)
        ),
    ]
    for section in sections(contents):
        blocks += [f"## {section.title}", section.about]
        blocks.append("\n".join(_table(i) for i in section.items if i["kind"] == "tables"))
        blocks += [_figure(item) for item in section.items if item["kind"] == "figures"]
    header, *rows = ([markdown_text(cell) for cell in row] for row in facts["datasets"])
    blocks += [
        "## Config",
        textwrap.indent(facts["config"].rstrip(), "    "),
        "## Versions",
        markdown_text(facts["versions"]),
        "## Data",
        facts["checksums"],
        "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows]),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _table(item: dict[str, Any]) -> str:
    stem = f"tables/{item['name']}"
    title = markdown_text(item["title"])
    return f"- [{title}]({stem}.md): `{item['name']}` ([CSV]({stem}.csv), [LaTeX]({stem}.tex))"


def _figure(item: dict[str, Any]) -> str:
    title, caption = markdown_text(item["title"]), markdown_text(item["caption"])
    stem = f"figures/{item['name']}"
    return f"![{title}]({stem}.png)\n\n**{title}**: `{item['name']}` ([PDF]({stem}.pdf)). {caption}"
