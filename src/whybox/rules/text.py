"""An explanation as text for a person. Headings start at the margin, and all else is indented."""

from __future__ import annotations

from typing import TYPE_CHECKING

from rich.cells import cell_len

from whybox.counterfactuals.words import change_words, decision_words, leeway, outcome_of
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
        "Why": [*paragraph(words.rule_lead(e), width), *_conditions(e, width)],
        "How sure": [
            *paragraph(f"{sure.label}. {sure.detail}", width),
            *paragraph(words.reach(e), width),
        ],
        "What would change it": _counterfactuals(e, width),
    }
    if e.notes:
        sections["Notes"] = [line for note in e.notes for line in paragraph(note, width)]
    return "\n\n".join("\n".join([heading, *lines]) for heading, lines in sections.items())


def _conditions(e: Explanation, width: int) -> list[str]:
    row = words.row_of(e)
    asked = [condition_words(condition) for condition in e.rule.conditions]
    column = max((size for size in map(cell_len, asked) if size <= _WIDEST_ALIGNED), default=0)
    lines = []
    for text, feature in zip(asked, e.rule.features, strict=True):
        own = f"(this row: {value_text(row[feature])})".replace(" ", "\0")
        first, *rest = paragraph(f"{text}{' ' * (column - cell_len(text))}   {own}", width, 8)
        lines += [first[4:], *rest]
    return lines


def _counterfactuals(e: Explanation, width: int) -> list[str]:
    lines = []
    for number, counterfactual in enumerate(e.counterfactuals, 1):
        steps = [change_words(*change) for change in counterfactual.changes.items()]
        first, *others = steps or ["change nothing"]
        outcome = outcome_of(counterfactual, e.prediction)
        lines += [
            f"{number:>3}. {first[0].upper()}{first[1:]}",
            *(f"     and {step}" for step in others),
            *paragraph(f"{outcome.label}. {outcome.detail} {leeway(counterfactual)}", width, 7),
        ]
    return lines or [f"  {words.no_counterfactual(e)}"]
