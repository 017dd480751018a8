"""An explanation as text for a person."""

from whybox.rules.explanation import Explanation


def explanation_text(explanation: Explanation) -> str:
    changes = [f"{c.changes} gives {c.prediction}" for c in explanation.counterfactuals]
    return "\n".join([str(explanation.rule), *changes, *explanation.notes])
