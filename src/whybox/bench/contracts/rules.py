"""The answers of a rule explainer, whose contract is in docs/extending.md, in one shape."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from whybox.core.errors import InputError
from whybox.data.rule import Rule
from whybox.rules.explanation import Explanation


class RuleAnswer(NamedTuple):
    """Whatever a method returned, in one shape."""

    rule: Rule
    counterfactuals: pd.DataFrame | None = None  # None from a method that offers none
    certified: bool | None = None
    own_precision: float = np.nan  # on the method's own samples, as the LORE paper reports it
    counterfactual_precision: float = np.nan
    explanation: Explanation | None = None  # if that is what it returned
    capped: bool | None = None  # whether a cap on queries cut the search short


def answers(method: Any, rows: pd.DataFrame) -> Iterator[RuleAnswer]:
    if not hasattr(method, "explain_many"):
        for position in range(len(rows)):
            yield as_answer(method.explain(rows.iloc[[position]]), rows)
        return
    results = list(method.explain_many(rows))
    if len(results) != len(rows):
        raise InputError(f"explain_many gave {len(results)} results for {len(rows)} rows.")
    yield from (as_answer(result, rows) for result in results)


def as_answer(result: Any, rows: pd.DataFrame) -> RuleAnswer:
    match result:
        case RuleAnswer():
            return result
        case Rule():
            return RuleAnswer(result)
        case (Rule() as rule, pd.DataFrame() as counterfactuals):
            return RuleAnswer(rule, counterfactuals)
        case Explanation():
            found = result.counterfactuals
            measured = [c.precision for c in found if c.precision is not None]
            return RuleAnswer(
                result.rule,
                pd.DataFrame([c.values for c in found], columns=rows.columns, dtype=object),
                None if result.required_precision is None else result.certified,
                np.nan if result.precision is None else result.precision,
                float(np.mean(measured)) if measured else np.nan,
                result,
            )
    raise InputError(
        "explain must return a Rule, a (Rule, DataFrame of counterfactual rows) pair or an "
        f"Explanation; got {type(result).__name__}."
    )
