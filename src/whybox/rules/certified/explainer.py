"""A rule with a certificate, and counterfactuals that the model confirms."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd

from whybox.core.arguments import with_shared_arguments
from whybox.core.errors import InputError, check_between, check_count
from whybox.counterfactuals.explainer import ChangeExplainer
from whybox.counterfactuals.finder import Found, Wanted
from whybox.counterfactuals.summary.reference import Wish
from whybox.data.boxes import box_of, covered
from whybox.data.conditions import value_text
from whybox.data.rule import Rule
from whybox.problem.caveats import far_values
from whybox.problem.instance import Instance
from whybox.problem.limits import Limits, Names
from whybox.problem.lockstep import Search
from whybox.problem.problem import Problem, prepare
from whybox.rules.certified.bins import Cuts, column_cuts
from whybox.rules.certified.bounds import excludes
from whybox.rules.certified.certificate import Certificate, certify, fewest_rows, sample_size
from whybox.rules.certified.reasons import rank_reasons
from whybox.rules.certified.search import RuleSearch
from whybox.rules.certified.settings import SearchSettings
from whybox.rules.explanation import Explanation


@with_shared_arguments
class RuleExplainer(ChangeExplainer[Explanation]):
    """Explain a row by a rule whose precision is certified, and by counterfactuals.

    `explain` returns an `Explanation`. Its rule says when the model would decide the same, and is
    tested on fresh samples. The chance that a row gets a false certificate is at most 5%.

    Args:
        X: The reference data, in the columns that the model takes. The certificate is about rows
            like these, and they must include both decisions, so pass the training rows.
        precision: The share of rows under the rule that must get the explained row's decision.
        n_counterfactuals: The most counterfactuals to return. With 0 you get the rule alone.
        max_conditions: The most conditions in a rule.
        max_queries: The most rows that the model labels for one explanation. Beside these, it
            labels the row itself, and up to 10,000 rows of `X` once for all explanations.

    Examples:
        >>> import whybox
        >>> X = whybox.load_dataset("german").X
        >>> def model(rows):
        ...     return (rows["amount"] > 5000).map({True: "refused", False: "approved"})
        >>> e = whybox.RuleExplainer(model, X).explain(X.iloc[1])
        >>> e.prediction, e.rule.features, e.certified
        ('refused', ('amount',), True)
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
        within: Mapping[Hashable, float | str] | None = None,
        linked: Mapping[Hashable, Mapping[Hashable, float]] | None = None,
        plausible: bool = True,
        steps: Mapping[Hashable, float] | None = None,
        costs: Mapping[Hashable, float] | None = None,
        feasible: Callable[[pd.DataFrame], Any] | None = None,
        one_hot: Mapping[str, Iterable[Hashable]] | None = None,
        derived: Mapping[Hashable, Callable[[pd.DataFrame], Any]] | None = None,
        threshold: float | None = None,
        positive: Any = None,
        tolerance: float | None = None,
        between: tuple[float, float] | None = None,
        n_jobs: int | None = None,
    ) -> None:
        settings = SearchSettings(
            check_between("precision", precision, 0, 1),
            check_count("max_conditions", max_conditions),
        )
        max_queries = check_count("max_queries", max_queries, least=50)
        problem = prepare(
            model, X, categorical, one_hot=one_hot, derived=derived, threshold=threshold,
            positive=positive, tolerance=tolerance, between=between, random_state=random_state,
            n_jobs=n_jobs,
        )  # fmt: skip
        limits = Limits(
            problem.oracle.space, immutable=immutable, increase_only=increase_only,
            decrease_only=decrease_only, ordered=ordered, ranges=ranges, within=within,
            linked=linked, plausible=plausible, steps=steps, costs=costs, feasible=feasible,
            max_changes=max_changes,
        )  # fmt: skip
        wanted = Wanted(n_counterfactuals, target, margin)
        self._set_up(problem, settings, limits, wanted, max_queries)

    def _set_up(self, problem: Problem, *values: Any) -> None:
        """The values are the `SearchSettings`, and then those of any `ChangeExplainer`."""
        self._settings: SearchSettings = values[0]
        super()._set_up(problem, *values[1:])

    def certify(self, rule: Rule, row: Any) -> Explanation:
        """Test a rule from any source, as it stands.

        Args:
            rule: A `Rule` that covers the row and gives its decision.
            row: The row, as for `explain`.

        Returns:
            An explanation with both precisions, and no reasons or counterfactuals.
        """
        if not isinstance(rule, Rule):
            raise InputError(f"rule must be a whybox.Rule; got {type(rule).__name__}.")
        return self._for_one(row, lambda explainer, instance: explainer._certify(rule, instance))

    def _certify(self, rule: Rule, instance: Instance) -> Search[Explanation]:
        box = box_of(rule, instance.schema)
        for j, condition in box.items():
            if not covered({j: condition}, instance.schema, instance.row[None])[0]:
                raise InputError(f"The rule must cover the row, which does not meet {condition}.")
        yield from instance.identify()
        if rule.prediction != instance.prediction:
            raise InputError(
                f"The rule must give the row's label, {instance.prediction!r}; "
                f"got {rule.prediction!r}."
            )
        bars = yield from self._bars(instance)
        size = min(sample_size(self._settings.precision), instance.queries_left // 2)
        rng = instance.generator("certify a given rule")  # which `explain` has not drawn from
        certificate = yield from certify(instance, box, self._settings.precision, size, rng)
        return (yield from self._measured(instance, rule, certificate, bars, []))

    def _explain(self, instance: Instance) -> Search[Explanation]:
        yield from instance.identify()
        bars = yield from self._bars(instance)
        # Counterfactuals come first, so that the rule is drawn to leave them out.
        reserved = instance.max_queries // 2
        ways = yield from self._finder.find(instance, reserved)
        return (yield from self._leaving_out(ways, instance, bars))

    def _leaving_out(self, ways: Found, instance: Instance, bars: list[str]) -> Search[Explanation]:
        found, notes = ways.counterfactuals, list(ways.notes)
        settings = self._settings
        search = RuleSearch(instance, self._real(instance), self._cuts, ways.promised, settings)
        certificate = yield from search.run()
        reasons = yield from rank_reasons(instance, certificate, settings)

        inside = ~excludes(certificate.box, instance.schema, ways.promised)
        inside &= "exclusion" not in settings.without
        if inside.any():
            notes.append(
                f"Left out: {inside.sum()} of the {len(found)} counterfactuals found, which the "
                f"rule could not exclude within max_conditions={self._settings.max_conditions}."
            )
        if certificate.lower < self._settings.precision and not bars:
            notes.insert(0, self._why_uncertified(certificate))
        rule = Rule(tuple(reason.condition for reason in reasons), instance.prediction)
        return replace(
            (yield from self._measured(instance, rule, certificate, bars, notes)),
            counterfactuals=tuple(c for c, met in zip(found, inside, strict=True) if not met),
            reasons=reasons,
            optimal=ways.optimal and not inside[0],
            impossible=ways.impossible,
        )

    def _bars(self, instance: Instance) -> Search[list[str]]:
        """Why a certificate would mislead, however precise the rule."""
        bars = yield from self._unnamed_causes(instance)
        others = Wish(None, instance.prediction)
        if not len(self._problem.rows_where(others.wants, instance.centre)):
            bars.append(
                f"The model decides {value_text(instance.prediction)} for every reference row, "
                "and among those any rule holds. X needs rows of both decisions."
            )
        return [f"Not certified. {bar}" for bar in bars]

    def _measured(
        self,
        instance: Instance,
        rule: Rule,
        certificate: Certificate,
        bars: list[str],
        notes: list[str],
    ) -> Search[Explanation]:
        box, precision, row_precision = certificate
        return Explanation(
            "certified",
            instance.prediction,
            rule,
            (),
            instance.values,
            instance.layout,
            certified=certificate.lower >= self._settings.precision and not bars,
            precision=precision.share,
            precision_lower=precision.lower,
            row_precision=row_precision.share,
            row_precision_lower=row_precision.lower,
            required_precision=self._settings.precision,
            coverage=float(covered(box, instance.schema, self._reference.codes).mean()),
            queries=instance.queries,
            notes=(*bars, *notes, *far_values(instance)),
            score=(yield from instance.score(instance.row, instance.own_class)),
            outcome=instance.outcome,
        )

    def _why_uncertified(self, certificate: Certificate) -> str:
        # Each of the two samples takes at most a quarter of what the counterfactuals leave.
        precision = self._settings.precision
        needed = 4 * fewest_rows(precision) * (2 if self._wanted.most else 1)
        capped = len(certificate.box) >= self._settings.max_conditions
        if self._max_queries < needed:
            return (
                f"Not certified: max_queries={self._max_queries} is too few for a precision bound "
                f"of {precision:g}; allow at least {needed}. This is the best rule found."
            )
        limit = (
            f"max_conditions={self._settings.max_conditions}"
            if capped
            else f"max_queries={self._max_queries}"
        )
        return (
            f"Not certified: no rule reached a bound of {precision:g} in both precisions "
            f"within {limit} and the permitted attempts. This is the best one found."
        )

    @cached_property
    def _cuts(self) -> dict[int, Cuts]:
        numeric = np.flatnonzero(self._reference.schema.numeric).tolist()
        return {j: column_cuts(self._reference, j, self._settings) for j in numeric}
