"""What a rule explainer must do to join the leaderboard."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Protocol

import numpy as np
import pandas as pd

from whybox.core.errors import InputError
from whybox.data.rule import Rule
from whybox.rules.explanation import Explanation


class RuleMethod(Protocol):
    """Built once for a model and its training rows. It may add a faster `explain_many(rows)`."""

    def __init__(self, model: Any, X: pd.DataFrame, *, random_state: int) -> None: ...

    def explain(self, row: pd.DataFrame) -> Rule | tuple[Rule, pd.DataFrame] | Explanation:
        """A rule for a one-row frame, alone or with a frame of counterfactual rows."""


class Answer(NamedTuple):
    """Whatever a method returned, in one shape."""

    rule: Rule
    counterfactuals: pd.DataFrame | None = None  # None from a method that offers none
    certified: bool | None = None
    own_precision: float = np.nan  # on the method's own samples, as the LORE paper reports it
    counterfactual_precision: float = np.nan
    explanation: Explanation | None = None  # if that is what it returned


def answers(method: Any, rows: pd.DataFrame) -> Iterator[Answer]:
    if not hasattr(method, "explain_many"):
        for position in range(len(rows)):
            yield as_answer(method.explain(rows.iloc[[position]]), rows)
        return
    results = list(method.explain_many(rows))
    if len(results) != len(rows):
        raise InputError(f"explain_many gave {len(results)} results for {len(rows)} rows.")
    yield from (as_answer(result, rows) for result in results)


def as_answer(result: Any, rows: pd.DataFrame) -> Answer:
    match result:
        case Answer():
            return result
        case Rule():
            return Answer(result)
        case (Rule() as rule, pd.DataFrame() as counterfactuals):
            return Answer(rule, counterfactuals)
        case Explanation():
            found = result.counterfactuals
            measured = [c.precision for c in found if c.precision is not None]
            return Answer(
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


class Metric(Protocol):
    def __call__(self, explanation: Explanation, model: Any, X: pd.DataFrame) -> float:
        """One number for one explanation, or NaN if it has none. `X` is the training rows."""
