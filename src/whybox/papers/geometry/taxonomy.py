"""Which of the three kinds an explanation is, by the features that it uses."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.errors import InputError
from whybox.data.frames import as_frame
from whybox.papers.geometry.placement import APPROXIMATION, INTERPRETATION, TRACE, Placement


def explanation_kind(explanation: Any, X: Any = None) -> str:
    """Say whether an explanation uses all of the model's columns, some of them, or others.

    Args:
        explanation: A geometric result, a rule or a result that has one, a consensus, a `SpEx` tree
            or a `Rulebook`. Scores by feature, or a list of column names, will do too.
        X: The model's data, or its column names. A bare `Rule` needs it, while other results
            remember their own.

    Returns:
        `"trace"` for all, `"approximation"` for some, and `"interpretation"` for others.

    References:
        "Towards the Linear Algebra Based Taxonomy of XAI Explanations" (2023).

    Examples:
        >>> import whybox
        >>> rule = whybox.Rule([whybox.Interval("age", high=25)], "refused")
        >>> whybox.explanation_kind(rule, ["age", "income"])
        'approximation'
    """
    if isinstance(explanation, Placement) and (X is None or explanation.kind == INTERPRETATION):
        return explanation.kind
    used, known = _features(explanation)
    if X is not None:
        is_table = isinstance(X, pd.DataFrame) or np.ndim(X) == 2
        known = as_frame(X).columns if is_table else X
    if isinstance(known, str) or not isinstance(known, Iterable):
        raise InputError(
            f"To place this {type(explanation).__name__}, pass the model's data or a list of its "
            "column names as X."
        )
    return kind_of(used, known)


def kind_of(used: Iterable[Any], known: Iterable[Any]) -> str:
    used, known = set(used), set(known)
    return TRACE if used == known else APPROXIMATION if used < known else INTERPRETATION


def _features(explanation: Any) -> tuple[Iterable[Any], Any]:
    """The features that it uses, and the model's if it knows them."""
    if hasattr(explanation, "fixed"):  # a boundary or a placement
        features = [*explanation.features, *explanation.fixed]
        return features, features
    if getattr(explanation, "rule", None) is not None and hasattr(explanation, "row"):
        return explanation.rule.features, explanation.row.columns
    if hasattr(explanation, "scores"):  # a consensus
        return explanation.scores.index, explanation.scores.index
    if hasattr(explanation, "rules_"):  # a clustering tree or a rulebook
        used = [feature for rule in explanation.rules_ for feature in rule.features]
        is_tree = hasattr(explanation, "_features")
        return used, explanation._features.schema.names if is_tree else explanation._fitted.columns
    if hasattr(explanation, "conditions"):
        return explanation.features, None
    if isinstance(explanation, pd.Series):  # scores by feature
        return explanation.index, None
    if isinstance(explanation, list | tuple | set) and all(map(np.isscalar, explanation)):
        return explanation, None
    raise InputError(
        "Expected a result of whybox that has a rule or scores, a Series of scores or a list of "
        f"column names; got {type(explanation).__name__}."
    )
