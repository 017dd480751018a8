"""The sentences of an explanation, which its text and its HTML share. Values are never rounded."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from whybox.data.conditions import value_text
from whybox.data.frames import Value
from whybox.data.group import Group
from whybox.display.numbers import percent
from whybox.display.phrases import Verdict

if TYPE_CHECKING:
    from whybox.rules.explanation import Explanation


def row_of(e: Explanation) -> dict[Any, Value]:
    return dict(zip(e.layout.names, e.values, strict=True))


def own_value(e: Explanation, feature: Any) -> Value:
    return feature.value_in(row_of(e)) if isinstance(feature, Group) else row_of(e)[feature]


def rule_lead(e: Explanation) -> str:
    """The line above the conditions."""
    outcome = value_text(e.rule.prediction)
    if not e.rule.conditions:
        return f"The rule has no conditions: it says {outcome} for every row."
    count = len(e.rule.conditions)
    when = "this holds" if count == 1 else "both hold" if count == 2 else "all of these hold"
    return f"The rule says {outcome} when {when}:"


def certainty(e: Explanation) -> Verdict:
    outcome = value_text(e.rule.prediction)
    if e.rule.prediction != e.prediction:
        return Verdict(
            "The rule misses",
            False,
            f"It says {outcome} for this row, but the model decides {value_text(e.prediction)}. "
            "Do not rely on it.",
        )
    # Any sample with a hit has a bound above 0, so without one there was no fresh sample.
    if e.precision is None or e.precision_lower is None or e.precision_lower == 0 < e.precision:
        return Verdict(
            "Not certified",
            False,
            "The rule agrees with the model on this row, but how often it does on other rows was "
            "not measured on a fresh sample.",
        )
    asked = "" if e.required_precision is None else f"{e.required_precision * 100:g}%"
    against = f", {'which meets' if e.certified else 'short of'} the {asked} asked for"
    return Verdict(
        "Certified" if e.certified else "Not certified",
        e.certified,
        f"On a fresh sample of the data's rows, each changed where needed to meet the rule, the "
        f"model decided {outcome} for {percent(e.precision)}. With 95% confidence, the true share "
        f"is at least {percent(e.precision_lower, down=True)}{against if asked else ''}.",
    )


def reach(e: Explanation) -> str:
    if e.coverage is None:
        return ""
    return (
        f"The rule applies to {percent(e.coverage) if e.coverage else 'none'} of the data's rows."
    )


def no_counterfactual(e: Explanation) -> str:
    return "There is no counterfactual" + ("; see the notes." if e.notes else ".")
