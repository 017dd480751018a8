"""The counterfactuals of a row as the user asked for them, or the reason that there are none."""

from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.errors import InputError, check_count, unknown
from whybox.counterfactuals.constraints import Constraints
from whybox.counterfactuals.flips import Real
from whybox.counterfactuals.goals import goals_for
from whybox.counterfactuals.result import Counterfactual
from whybox.counterfactuals.search import CounterfactualSearch
from whybox.data.conditions import value_text
from whybox.data.frames import Value, plain
from whybox.search.instance import Instance
from whybox.search.lockstep import Search
from whybox.search.oracle import Oracle
from whybox.search.reference import Labelled


class Finder:
    """The arguments are those of `CounterfactualExplainer`."""

    def __init__(
        self, oracle: Oracle, count: int, target: Any, margin: Any, **constraints: Any
    ) -> None:
        self.count = check_count("n_counterfactuals", count, least=0)
        self._given = constraints
        self._constraints = {oracle.space.groups: Constraints(oracle.space, **constraints)}
        self._target = _known_label(target, oracle)
        self._oracle, self._goals = oracle, goals_for(margin, oracle.outcome)

    def towards(self, target: Any, count: int) -> "Finder":
        other = copy(self)
        other._target, other.count = _known_label(target, self._oracle), count
        return other

    def find(
        self,
        instance: Instance,
        oracle: Oracle,
        sample: Callable[[Instance], Labelled],
        reserved: int = 0,
    ) -> Search[tuple[list[Counterfactual], list[str]]]:
        """With notes for the reader. `reserved` of the instance's queries are left for later.

        `sample` gives labelled reference rows, and is called only if the search needs them.
        """
        if not self.count:
            return [], []
        if self._target == instance.prediction:
            return [], [f"No counterfactual: the model already says {value_text(self._target)}."]

        def real(whole: bool) -> Labelled:
            some, reference = sample(instance), instance.reference
            if not whole or len(some.rows) == len(reference):
                return some
            said = oracle.of_reference(reference)
            return oracle.labelled(reference.codes, said, instance)

        if (groups := oracle.space.groups) not in self._constraints:  # a row disproved them
            self._constraints[groups] = Constraints(oracle.space, **self._given)
        left = instance.queries_left - reserved
        search = CounterfactualSearch(
            instance, real, self._constraints[groups], self._goals, self._target, self.count, left
        )
        found = yield from search.run()
        if found:
            return found, [search.goal.shortfall] if search.goal.shortfall else []
        why = self._why_none(instance, real, search)
        return [], [f"No counterfactual: {why}."]

    def _why_none(self, instance: Instance, real: Real, search: CounterfactualSearch) -> str:
        seen = [instance.labels[index] for index in np.unique(real(False).classes)]
        if seen == [instance.prediction] or self._target not in (None, *seen):
            seen = [instance.labels[index] for index in np.unique(real(True).classes)]
        goal = "another label" if self._target is None else value_text(self._target)
        if search.cut_short:
            return (
                f"a change gives {goal}, but max_queries={instance.max_queries} ran out before "
                "it was shown to be minimal"
            )
        if seen == [instance.prediction]:
            return "the model is constant on the reference data and on every change tried"
        if self._target is not None and self._target not in seen:
            return f"the model never says {goal}, on the reference data or on any change tried"
        if not len(search.options.column):
            return "the constraints leave no value that can change"
        return f"no permitted change that was tried gives {goal} ({instance.queries:,} queries)"


def _known_label(target: Any, oracle: Oracle) -> Value:
    if pd.api.types.is_list_like(target):
        raise InputError(f"target must be one label; got {target!r}.")
    target = plain(target)
    known = oracle.outcome.labels or getattr(oracle.black_box.model, "classes_", ())
    labels = [plain(label) for label in known]
    if target is not None and labels and target not in labels:
        raise unknown("target", target, labels)
    return target
