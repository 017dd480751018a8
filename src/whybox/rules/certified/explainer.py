"""The default explainer: a rule with a certificate, and counterfactuals that the model confirms."""

import math
from collections.abc import Callable, Hashable, Iterable, Mapping
from fractions import Fraction
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from whybox.core.errors import check_between, check_count
from whybox.counterfactuals.constraints import Names
from whybox.counterfactuals.finder import Finder
from whybox.data.boxes import covered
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
        max_conditions: the longest rule.
        max_queries: the most rows that the model labels for one explanation. Beside these,
            it labels the row itself, and up to 10,000 rows of `X` once for all explanations.

    The other arguments are those of `CounterfactualExplainer`. `n_counterfactuals=0` gives the
    rule alone.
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
        margin: float | Literal["auto"] = "auto",
        steps: Mapping[Hashable, float] | None = None,
        costs: Mapping[Hashable, float] | None = None,
        feasible: Callable[[pd.DataFrame], Any] | None = None,
        one_hot: Mapping[str, Iterable[Hashable]] | None = None,
        derived: Mapping[Hashable, Callable[[pd.DataFrame], Any]] | None = None,
        threshold: float | None = None,
        positive: Any = None,
        tolerance: float | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self._precision = check_between("precision", precision, 0, 1)
        self._max_conditions = check_count("max_conditions", max_conditions)
        self._max_queries = check_count("max_queries", max_queries, least=50)
        super().__init__(
            model, X, categorical, random_state, one_hot=one_hot, derived=derived,
            threshold=threshold, positive=positive, tolerance=tolerance, n_jobs=n_jobs,
        )  # fmt: skip
        self._finder = Finder(
            self._decider, n_counterfactuals, target, margin,
            immutable=immutable, increase_only=increase_only, decrease_only=decrease_only,
            ordered=ordered, ranges=ranges, steps=steps, costs=costs, feasible=feasible,
            max_changes=max_changes,
        )  # fmt: skip
        self._rule_share = Fraction(2, 3) if n_counterfactuals else Fraction(1)  # of the queries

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
        counterfactuals, notes = yield from self._finder.find(
            instance, self._real(instance), self._max_queries
        )
        certified = verdict.lower >= self._precision
        return Explanation(
            "certified",
            instance.prediction,
            Rule(tuple(verdict.box.values()), instance.prediction),
            tuple(counterfactuals),
            instance.values,
            instance.layout,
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

    @cached_property
    def _cuts(self) -> dict[int, Cuts]:
        numeric = np.flatnonzero(self._reference.schema.numeric).tolist()
        return {j: column_cuts(self._reference, j) for j in numeric}
