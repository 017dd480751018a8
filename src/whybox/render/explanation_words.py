"""The sentences of an explanation, which its text and its HTML share. Values are never rounded."""

import math
from typing import Any, NamedTuple

from whybox.data.frames import Value
from whybox.rules.conditions import Condition, Interval, name_text, value_text
from whybox.rules.explanation import Change, Counterfactual, Explanation
from whybox.rules.rule import Rule


class Verdict(NamedTuple):
    label: str
    good: bool
    detail: str


def percent(share: float, down: bool = False) -> str:
    """A share that is neither none nor all never reads as 0% or 100%. A bound rounds `down`."""
    tenths = math.floor(round(share * 1000, 9)) if down else round(share * 1000)
    if 0 < share < 1 and tenths in (0, 1000) and not down:
        return "under 0.1%" if tenths == 0 else "over 99.9%"
    return f"{tenths / 10:g}%"


def predicate(condition: Condition) -> str:
    """What a condition asks of its column, such as "is more than 24"."""
    if isinstance(condition, Interval):
        low, high = value_text(condition.low), value_text(condition.high)
        ends = []
        if condition.low > -math.inf:
            ends.append(f"more than {low}" if condition.low_open else f"at least {low}")
        if condition.high < math.inf:
            ends.append(f"less than {high}" if condition.high_open else f"at most {high}")
        exact = condition.low == condition.high and not (condition.low_open or condition.high_open)
        asked = low if exact else " and ".join(ends)
    else:
        values = ", ".join(map(value_text, condition.values))
        if not values and not condition.negated:
            return "is missing"
        many = "none of " if condition.negated else "one of "
        lead = many if len(condition.values) > 1 else "not " * condition.negated
        asked = lead + values if values else ""
    if not asked:
        return "is anything" if condition.missing else "is not missing"
    return f"is {asked}, or is missing" if condition.missing else f"is {asked}"


def condition_words(condition: Condition) -> str:
    return f"{name_text(condition.feature)} {predicate(condition)}"


def row_of(e: Explanation) -> dict[Any, Value]:
    return dict(zip(e.layout.names, e.values, strict=True))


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


def change_words(feature: object, change: Change) -> str:
    verb = "change"
    if all(_is_number(value) for value in change):
        verb = "raise" if change.after > change.before else "lower"  # type: ignore[operator]
    before, after = map(value_text, change)
    return f"{verb} {name_text(feature)} from {before} to {after}"


def outcome_of(counterfactual: Counterfactual, original: Value) -> Verdict:
    """What the model itself says of the changed row."""
    decided, hoped = map(value_text, (counterfactual.prediction, counterfactual.rule.prediction))
    if counterfactual.confirmed and counterfactual.prediction != original:
        return Verdict("Confirmed", True, f"The model then decides {decided}.")
    still = "still " * (counterfactual.prediction == original)
    return Verdict(
        "Not confirmed", False, f"This should give {hoped}, but the model {still}decides {decided}."
    )


def leeway(counterfactual: Counterfactual) -> str:
    """The rule round a counterfactual, where the model bears the counterfactual out."""
    if not (counterfactual.confirmed and counterfactual.rule.conditions):
        return ""
    outcome, where = value_text(counterfactual.rule.prediction), _premise(counterfactual.rule)
    if counterfactual.precision is None:
        return f"Its rule, not tested on other rows: {outcome} where {where}."
    if all(map(_is_one_value, counterfactual.rule.conditions)):
        return ""  # the rule would only repeat the change
    hits = counterfactual.precision
    share = "every trial" if hits == 1 else f"{percent(hits)} of trials"
    return f"With the rest of the row unchanged, it did so in {share} where {where}."


def _is_one_value(condition: Condition) -> bool:
    if isinstance(condition, Interval):
        return condition.low == condition.high and not condition.missing
    return len(condition.values) + condition.missing == 1 and not condition.negated


def _premise(rule: Rule) -> str:
    return ", and ".join(map(condition_words, rule.conditions))


def _is_number(value: Value) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def no_counterfactual(e: Explanation) -> str:
    return "There is no counterfactual" + ("; see the notes." if e.notes else ".")
