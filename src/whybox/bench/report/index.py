"""The Markdown index of the published results."""

import textwrap
from pathlib import Path
from typing import Any

from whybox.bench.report import outline
from whybox.display.escaping import markdown_text


def index_page(run: dict[str, Any], contents: list[dict[str, Any]], folder: Path) -> str:
    blocks = [
        f"# Published results: the {markdown_text(run['config']['run'])} run",
        "`snakemake publish` writes this folder, and `snakemake verify` compares a run with it. "
        "`snakemake rebuild` makes every table again from `records/`.",
        markdown_text(outline.not_run(run)),
        "## What was found",
        "\n".join(
            f"- {text} [{name}](tables/{name}.md)"
            for text, name in outline.findings(contents, folder)
        ),
    ]
    for section in outline.sections(contents):
        blocks += [f"## {section.title}", section.about]
        blocks.append("\n".join(_table(i) for i in section.items if i["kind"] == "tables"))
        blocks += [_figure(item) for item in section.items if item["kind"] == "figures"]
    header, *rows = ([markdown_text(cell) for cell in row] for row in outline.dataset_rows(run))
    blocks += [
        "## Config",
        textwrap.indent(outline.config_text(run).rstrip(), "    "),
        "## Versions",
        markdown_text(outline.versions_text(run)),
        "## Data",
        outline.CHECKSUMS,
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
