"""A consensus as HTML that needs no script or style sheet."""

from __future__ import annotations

from typing import TYPE_CHECKING

from jinja2 import Environment

from whybox.attributions.text import feature_view, headline, member_view, remarks
from whybox.display.style import method_color

if TYPE_CHECKING:
    from whybox.attributions.result import Consensus

_TEMPLATE = """
{% macro cells(tag, values, name) %}
{% for value in values %}
<{{ tag }} style="padding:2px 10px;text-align:{{ 'left' if loop.index == name else 'right' }}">
{{- value }}</{{ tag }}>
{% endfor %}
{% endmacro %}
<div class="whybox-consensus">
<p><strong>{{ headline }}</strong></p>
<table>
<tr>{{ cells("th", features.columns[:-1], 2) }}<th></th></tr>
{% for row in features.itertuples(index=False) %}
<tr>{{ cells("td", row[:-1], 2) }}<td><div style="width:{{ (160 * row[-1]) | round(1) }}px;
height:10px;background:{{ color }}"></div></td></tr>
{% endfor %}
</table>
<table style="margin-top:1em">
<tr>{{ cells("th", members.columns, 1) }}</tr>
{% for row in members.itertuples(index=False) %}
<tr>{{ cells("td", row, 1) }}</tr>
{% endfor %}
</table>
{% for remark in remarks %}
<p><small>{{ remark }}</small></p>
{% endfor %}
</div>
"""


def consensus_fragment(consensus: Consensus) -> str:
    template = Environment(autoescape=True, trim_blocks=True).from_string(_TEMPLATE)
    return template.render(
        headline=headline(consensus),
        features=feature_view(consensus),
        members=member_view(consensus),
        remarks=remarks(consensus),
        color=method_color(consensus.method),
    ).strip()
