"""An explanation as text for a person. Headings start at the margin, and all else is indented."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len

from whybox.counterfactuals.words import counterfactual_lines, decision_words
from whybox.data.conditions import value_text
from whybox.display.phrases import WIDTH, condition_words, paragraph
from whybox.rules import words

if TYPE_CHECKING:
    from whybox.rules.explanation import Explanation

_WIDEST_ALIGNED = 64


def explanation_text(e: Explanation, width: int = WIDTH) -> str:
    sure = words.certainty(e)
    sections = {
        f"Decision: {value_text(e.prediction)}": paragraph(
            decision_words(e.outcome, e.score, e.prediction), width
        ),
        "Why": [
            *paragraph(words.rule_lead(e), width),
            *_conditions(e, width),
            *paragraph(words.reasons_key(e), width),
        ],
        "How sure": [
            *paragraph(f"{sure.label}. {sure.detail}", width),
            *paragraph(words.reach(e), width),
        ],
        "What would change it": counterfactual_lines(e, width)
        or [f"  {words.no_counterfactual(e)}"],
    }
    if e.notes:
        sections["Notes"] = [line for note in e.notes for line in paragraph(note, width)]
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections.items())


def _conditions(e: Explanation, width: int) -> list[str]:
    asked = [condition_words(condition) for condition in e.rule.conditions]
    column = max((size for size in map(cell_len, asked) if size <= _WIDEST_ALIGNED), default=0)
    shares, lines = words.shares_so_far(e), []
    for text, condition, share in zip(asked, e.rule.conditions, shares, strict=True):
        lead = f"{share:>4} so far   " if share else ""
        own = f"(this row: {words.own_words(e, condition)})".replace(" ", "\0")
        line = f"{text}{' ' * (column - cell_len(text))}   {own}"
        first, *rest = paragraph(line, width, 8 + len(lead))
        lines += [f"    {lead}{first.lstrip()}", *rest]
    return lines
