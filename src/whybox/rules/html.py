"""An explanation as HTML: a fragment for notebooks, or a page that needs no other file."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TYPE_CHECKING

import jinja2
import pandas as pd

from whybox.counterfactuals import words as changes
from whybox.data.conditions import name_text, value_text, value_words
from whybox.data.frames import as_rows, column_of
from whybox.display import phrases, style
from whybox.display.distributions import chart
from whybox.display.numbers import percent
from whybox.rules import words

if TYPE_CHECKING:
    from whybox.rules.explanation import Explanation


def explanation_fragment(e: Explanation) -> str:
    """Without charts, since an explanation does not carry the reference rows."""
    return _template("explanation_fragment.html").render(e=e)


def explanation_page(
    explanations: Mapping[str, Explanation],
    reference: pd.DataFrame | None,
    title: str,
    about: Sequence[str] = (),
    notices: Sequence[str] = (),
) -> str:
    """Explanations by heading, drawn against `reference`. `about` describes model and data."""
    if reference is not None and explanations:
        layout = next(iter(explanations.values())).layout
        reference = layout.unmarked(as_rows(reference, layout.names))
    return _template("explanation_page.html").render(
        explanations=explanations, reference=reference, title=title, about=about, notices=notices
    )


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whybox.rules"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(
        words=words,
        changes=changes,
        phrases=phrases,
        percent=percent,
        style=style,
        chart=chart,
        column_of=column_of,
    )
    environment.filters.update(name=name_text, value=value_text, words=value_words)
    return environment.get_template(name)
