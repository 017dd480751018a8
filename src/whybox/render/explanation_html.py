"""An explanation as HTML: a fragment for notebooks, or a page that needs no other file."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import Any

import jinja2
import pandas as pd

from whybox.render import explanation_words, style
from whybox.render.distributions import chart
from whybox.rules.conditions import name_text, value_text
from whybox.rules.explanation import Explanation


def explanation_fragment(e: Explanation) -> str:
    """Without charts, since an explanation does not carry the reference rows."""
    return _template("explanation_fragment.html").render(e=e)


def explanation_page(
    explanations: Mapping[str, Explanation],
    reference: pd.DataFrame,
    title: str,
    about: Sequence[str] = (),
    notices: Sequence[str] = (),
) -> str:
    """Explanations by heading, drawn against `reference`. `about` describes model and data."""
    return _template("explanation_page.html").render(
        explanations=explanations, reference=reference, title=title, about=about, notices=notices
    )


@cache
def _template(name: str) -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("whybox.render"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    shared: dict[str, Any] = {"words": explanation_words, "style": style, "chart": chart}
    environment.globals.update(shared, row_of=explanation_words.row_of)
    environment.filters.update(name=name_text, value=value_text)
    return environment.get_template(name)
