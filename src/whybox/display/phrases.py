"""Conditions in plain words, and paragraphs that keep quoted values whole."""

import math
import re
import textwrap
from collections.abc import Callable
from typing import NamedTuple

from whybox.data.conditions import Condition, Interval, name_text, value_text
from whybox.data.frames import Value


class Verdict(NamedTuple):
    label: str
    good: bool
    detail: str


def predicate(condition: Condition, text: Callable[[Value], str] = value_text) -> str:
    """What a condition asks of its column, such as "is more than 24"."""
    if isinstance(condition, Interval):
        low, high = text(condition.low), text(condition.high)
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


def condition_words(condition: Condition, text: Callable[[Value], str] = value_text) -> str:
    return f"{name_text(condition.feature)} {predicate(condition, text)}"


WIDTH = 96

_QUOTED = re.compile(r'"(?:\\.|[^"\\])*"|`[^`]*`')


def paragraph(text: str, width: int, indent: int = 2) -> list[str]:
    """Wrapped lines, never broken inside a quoted value or name, nor at a NUL, which is a space."""
    glued = _QUOTED.sub(lambda match: match[0].replace(" ", "\0"), text)
    lines = textwrap.wrap(glued, width - indent, break_long_words=False, break_on_hyphens=False)
    return [" " * indent + line.replace("\0", " ") for line in lines]
