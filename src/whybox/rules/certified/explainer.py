"""The default explainer: a rule with a certificate, and counterfactuals that the model confirms."""

import math
from collections.abc import Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from whybox.core.errors import InputError, check_between, check_count, unknown
from whybox.counterfactuals.constraints import Constraints, Names
from whybox.counterfactuals.result import Counterfactual
from whybox.counterfactuals.search import CounterfactualSearch
from whybox.data.boxes import covered
from whybox.data.conditions import value_text
from whybox.data.frames import Value, plain
from whybox.data.rule import Rule
from whybox.rules.certified.bins import Cuts, column_cuts
from whybox.rules.certified.certificate import fewest_rows
from whybox.rules.certified.search import RuleSearch, Verdict
from whybox.rules.explanation import Explanation
from whybox.search.explainer import RowExplainer
from whybox.search.instance import Instance
from whybox.search.lockstep import Search


class RuleExplainer(RowExplainer[Explanation]):
    """Explain rows of a model with certified rules and checked counterfactuals.

    Args:
        model: anything with `.predict`, or a function from rows to labels.
        X: the reference data, as raw columns. The certificate is about rows like these.
        precision: the share of such rows under the rule that must get the row's label.
        n_counterfactuals: the most to return. Each changes a different set of columns.
        immutable, increase_only, decrease_only: columns that may not change, or only one way.
        ordered: `{column: categories from low to high}`, for one-way categorical columns.
        ranges: `{column: (low, high) or a list of categories}` that a changed value must be in.
        max_changes: the most columns that a counterfactual may change.
        target: the label that counterfactuals must reach. By default, any other.
        max_conditions: the longest rule.
        max_queries: the most rows that the model labels for one explanation. Beside these,
            it labels the row itself, and up to 10,000 rows of `X` once for all explanations.
        categorical: numeric columns that hold category codes.
        threshold, positive: the decision is `positive` when its probability is at least
            `threshold`. For a regressor, it is whether the prediction is at least `threshold`.
        tolerance: for a regressor, explain why the prediction is within this of the row's own.
        n_jobs: the processes that share the rows of `explain_many`, as in joblib.
    """

    def __init__(
        self,
        model: Any,
        X: Any,
        precision: float = 0.95,
        *,
        n_counterfactuals: int = 3,
        immutable: Names = None,
        increase_only: Names = None,
        decrease_only: Names = None,
        ordered: Mapping[Hashable, Iterable[Any]] | None = None,
        ranges: Mapping[Hashable, Any] | None = None,
        max_changes: int | None = None,
        target: Any = None,
        max_conditions: int = 20,
        max_queries: int = 30_000,
        categorical: Names = None,
        random_state: Any = 0,
        threshold: float | None = None,
        positive: Any = None,
        tolerance: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._precision = check_between("precision", precision, 0, 1)
        self._count = check_count("n_counterfactuals", n_counterfactuals, least=0)
        self._max_conditions = check_count("max_conditions", max_conditions)
        self._max_queries = check_count("max_queries", max_queries, least=50)
        super().__init__(
            model,
            X,
            categorical,
            random_state,
            threshold=threshold,
            positive=positive,
            tolerance=tolerance,
            n_jobs=n_jobs,
        )
        self._constraints = Constraints(
            self._reference.schema,
            immutable,
            increase_only,
            decrease_only,
            ordered,
            ranges,
            max_changes,
        )
        self._target = self._known_label(target)
        self._rule_share = Fraction(2, 3) if self._count else Fraction(1)  # of the queries

    def _explain(self, instance: Instance) -> Search[Explanation]:
        yield from instance.identify()
        budget = int(self._max_queries * self._rule_share)
        verdict = yield from RuleSearch(
            instance,
            self._real(instance),
            self._cuts,
            self._precision,
            self._max_conditions,
            budget,
        ).run()
        counterfactuals, notes = yield from self._counterfactuals(instance)
        certified = verdict.lower >= self._precision
        return Explanation(
            "certified",
            instance.prediction,
            Rule(tuple(verdict.box.values()), instance.prediction),
            tuple(counterfactuals),
            instance.values,
            instance.schema.layout,
            certified=certified,
            precision=float(verdict.precision),
            precision_lower=verdict.lower,
            required_precision=self._precision,
            coverage=float(covered(verdict.box, instance.schema, self._reference.codes).mean()),
            queries=instance.queries,
            notes=tuple(notes if certified else [self._why_uncertified(verdict), *notes]),
            score=(yield from instance.score(instance.row, instance.own_class)),
            outcome=instance.outcome,
        )

    def _counterfactuals(
        self, instance: Instance
    ) -> Search[tuple[list[Counterfactual], list[str]]]:
        if not self._count:
            return [], []
        if self._target == instance.prediction:
            return [], [f"No counterfactual: the model already says {value_text(self._target)}."]
        left = self._max_queries - instance.queries
        search = CounterfactualSearch(
            instance, self._real(instance), self._constraints, self._target, self._count, left
        )
        found = yield from search.run()
        return found, [] if found else [f"No counterfactual: {self._why_none(instance, search)}."]

    def _why_none(self, instance: Instance, search: CounterfactualSearch) -> str:
        seen = [instance.labels[index] for index in np.unique(self._real(instance).classes)]
        goal = "another label" if self._target is None else value_text(self._target)
        if search.cut_short:
            return (
                f"a change gives {goal}, but max_queries={self._max_queries} ran out before it "
                "was shown to be minimal"
            )
        if seen == [instance.prediction]:
            return "the model is constant on the reference data and on every change tried"
        if self._target is not None and self._target not in seen:
            return f"the model never says {goal}, on the reference data or on any change tried"
        if not len(search.options.column):
            return "the constraints leave no value that can change"
        return f"no permitted change that was tried gives {goal} ({instance.queries:,} queries)"

    def _why_uncertified(self, verdict: Verdict) -> str:
        # An attempt's sample takes at most half of the rule's queries.
        needed = math.ceil(2 * fewest_rows(self._precision) / self._rule_share)
        if self._max_queries < needed:
            return (
                f"Not certified: no rule can reach a precision bound of {self._precision:g} with "
                f"max_queries={self._max_queries}; it takes at least {needed}. This is the best "
                "one found."
            )
        capped = len(verdict.box) >= self._max_conditions
        limit = (
            f"max_conditions={self._max_conditions}"
            if capped
            else f"max_queries={self._max_queries}"
        )
        return (
            f"Not certified: no rule reached a precision bound of {self._precision:g} within "
            f"{limit} and the permitted attempts. This is the best one found."
        )

    def _known_label(self, target: Any) -> Value:
        if pd.api.types.is_list_like(target):
            raise InputError(f"target must be one label; got {target!r}.")
        target = plain(target)
        classes = list(self._decider.outcome.labels) or [
            plain(label) for label in getattr(self._decider.black_box.model, "classes_", ())
        ]
        if target is not None and classes and target not in classes:
            raise unknown("target", target, classes)
        return target

    @cached_property
    def _cuts(self) -> dict[int, Cuts]:
        numeric = np.flatnonzero(self._reference.schema.numeric).tolist()
        return {j: column_cuts(self._reference, j) for j in numeric}
