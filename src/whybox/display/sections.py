"""A report of paragraphs and tables, as text, as HTML for a notebook, or as a page."""

from collections.abc import Sequence
from functools import cache
from io import StringIO
from typing import NamedTuple

import jinja2

from whybox.display import style
from whybox.display.phrases import WIDTH, paragraph


class Bar(NamedTuple):
    """A cell whose HTML also draws its share, and the interval round it."""

    text: str
    share: float
    interval: tuple[float, float] | None = None


class Step(NamedTuple):
    """A cell whose HTML also draws a bar of a waterfall. Its ends are shares of the track."""

    text: str
    start: float
    end: float


class Section(NamedTuple):
    heading: str
    paragraphs: Sequence[str] = ()
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str | Bar | Step]] = ()  # a cell may have several lines
    minor: bool = False  # in HTML, it belongs to the section before


def sections_text(sections: Sequence[Section], width: int = WIDTH) -> str:
    blocks = []
    for section in sections:
        lines = [line for text in section.paragraphs for line in paragraph(text, width)]
        table = ["", *_table_lines(section, width)] if section.rows else []
        blocks.append("\n".join([section.heading, *lines, *table]))
    return "\n\n".join(blocks)


def sections_fragment(sections: Sequence[Section]) -> str:
    return _template().render(sections=sections, title=None)


def sections_page(
    sections: Sequence[Section], title: str, about: Sequence[str] = (), notices: Sequence[str] = ()
) -> str:
    """It needs no other file. `about` describes the model and the data."""
    told = [Section("Choices made along the way", notices)] if notices else []
    return _template().render(sections=[*sections, *told], title=title, about=about)


def _table_lines(section: Section, width: int) -> list[str]:
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    tall = any("\n" in cell for row in section.rows for cell in row if isinstance(cell, str))
    table = Table(box=None, pad_edge=False, padding=(0, 1, int(tall), 1))
    for column in section.columns:
        table.add_column(Text(column), overflow="fold")
    for row in section.rows:
        table.add_row(*(Text(cell if isinstance(cell, str) else cell.text) for cell in row))
    written = StringIO()
    Console(file=written, width=width - 2, color_system=None, force_jupyter=False).print(table)
    return [f"  {line}".rstrip() for line in written.getvalue().rstrip().split("\n")]


@cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whybox.display"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return environment.get_template("sections.html", globals={"style": style})
