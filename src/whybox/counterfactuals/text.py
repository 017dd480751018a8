"""Counterfactuals as text for a person. Headings start at the margin, and all else is indented."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from whybox.counterfactuals.words import change_words, decision_words, leeway, outcome_of
from whybox.data.conditions import value_text
from whybox.data.frames import Value
from whybox.display.phrases import WIDTH, paragraph

if TYPE_CHECKING:
    from whybox.counterfactuals.recourse import Recourse
    from whybox.counterfactuals.result import Counterfactual


def recourse_text(r: Recourse, width: int = WIDTH) -> str:
    decided = decision_words(r.outcome, r.score, r.prediction)
    sections = {
        f"Decision: {value_text(r.prediction)}": paragraph(decided, width),
        "What would change it": counterfactual_lines(r.counterfactuals, r.prediction, width),
        "Notes": [line for note in r.notes for line in paragraph(note, width)],
    }
    return "\n\n".join(
        "\n".join([heading, *lines])
        for position, (heading, lines) in enumerate(sections.items())
        if lines or not position
    )


def counterfactual_lines(
    counterfactuals: Sequence[Counterfactual], original: Value, width: int
) -> list[str]:
    lines = []
    for number, counterfactual in enumerate(counterfactuals, 1):
        steps = [change_words(*change) for change in counterfactual.changes.items()]
        first, *others = steps or ["change nothing"]
        outcome = outcome_of(counterfactual, original)
        lines += [
            f"{number:>3}. {first[0].upper()}{first[1:]}",
            *(f"     and {step}" for step in others),
            *paragraph(f"{outcome.label}. {outcome.detail} {leeway(counterfactual)}", width, 7),
        ]
    return lines
