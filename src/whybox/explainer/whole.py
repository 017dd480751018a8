"""The questions that `Explainer` answers of the whole model. `inspection/` does the work.

It is imported on first use, so that a service which explains single rows starts sooner.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import compress
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from whybox.core.errors import InputError, check_count, quiet
from whybox.data.frames import Value, as_frame, plain
from whybox.data.native import is_table
from whybox.models.columns import fitted_columns, matched
from whybox.problem.limits import Limits
from whybox.problem.problem import Problem
from whybox.problem.wording import Wording

if TYPE_CHECKING:
    from whybox.explainer.report import Report
    from whybox.inspection.audit.result import Audit
    from whybox.inspection.comparison import ModelComparison
    from whybox.inspection.inspected import Inspected
    from whybox.inspection.outcomes import Outcomes
    from whybox.inspection.overview import Overview
    from whybox.inspection.shift import Shift
    from whybox.rules.rulebook.estimator import Rulebook

Progress = Callable[[int, int], Any] | None

_CUT_OFF = ("threshold", "positive", "between")


class InOwnForm(NamedTuple):
    """Another model, where it takes the same two tables with other types or spellings."""

    model: Any
    X: Any
    rows: Any


class WholeModel:
    _model: Any
    _X: Any
    _settings: dict[str, Any]
    _problem: Problem
    _wording: Wording
    _limits: Limits
    _favourable: Value
    _prepared: Callable[..., Problem]
    _decision: Callable[..., Value]
    _needs_rows: Callable[..., None]

    def overview(
        self,
        rows: Any = None,
        y: Any = None,
        toward: Any = None,
        *,
        max_rows: int | None = None,
        progress: Progress = None,
    ) -> Overview:
        """Say what matters to the model: importance, effects, interactions and weak segments.

        Args:
            rows: The rows to describe, each against all of `X`. By default they are `X`.
            y: Their true outcomes, or the name of a column of `rows`. A Series is matched by index,
                and a missing outcome leaves its row out of the weak segments.
            toward: The class or decision toward which every score grows. By default it is
                `favourable`, or else the last class. A regressor's score is its prediction.
            max_rows: Gives contributions to a sample of at most so many rows, and to fewer where
                they are slow. Decisions and errors are still counted on all.
            progress: A function that is called with the work done, and its total.
        """
        from whybox.inspection.overview import overview_of

        _, inspected, outcomes = self._inspected(rows, y)
        return overview_of(inspected, outcomes, inspected.toward(toward), progress, _most(max_rows))

    def compare(
        self,
        new_model: Any,
        rows: Any = None,
        y: Any = None,
        *,
        toward: Any = None,
        max_rows: int | None = None,
        progress: Progress = None,
    ) -> ModelComparison:
        """Say which decisions a new model changes, which columns moved its scores, and where.

        Args:
            new_model: A model with the same classes, on any of the columns of `X`. It decides under
                this explainer's settings. To give it another cut-off, pass its own `Explainer`.
            rows: The rows to compare on. By default they are `X`.
            y: Their true outcomes, as for `overview`. They show who was right.
            toward: As for `overview`.
            max_rows: As for `overview`.
            progress: As for `overview`.
        """
        from whybox.inspection.comparison import check_comparable, comparison_of

        if is_table(new_model) or isinstance(new_model, np.ndarray):
            raise InputError("new_model is a table. Pass the model first, and then the rows.")
        rows, old, outcomes = self._inspected(rows, y)
        check_comparable(old, new := self._other(new_model, rows, "new"))
        return comparison_of(old, new, outcomes, old.toward(toward), progress, _most(max_rows))

    def shift(self, new_rows: Any, *, toward: Any = None, progress: Progress = None) -> Shift:
        """Say which columns moved the mean score between `X` and some new rows.

        Args:
            new_rows: A table in the columns of `X`, such as last month's applications.
            toward: As for `overview`.
            progress: As for `overview`.
        """
        from whybox.inspection.shift import shift_of

        inspected = self._inspected(new_rows)[1]
        return shift_of(inspected, inspected.toward(toward), progress)

    def rulebook(self, max_rules: int = 10, *, max_conditions: int = 5) -> Rulebook:
        """Describe the model by an ordered list of rules, fitted to `X`.

        Args:
            max_rules: The longest list, apart from the default.
            max_conditions: The most columns that a rule may name.
        """
        from whybox.rules.rulebook.estimator import Rulebook

        self._check_cut_off("A rulebook")
        own = ("threshold", "positive", "one_hot", "derived", "categorical", "random_state")
        keywords = {name: self._settings[name] for name in own}
        book = Rulebook(self._model, max_rules, max_conditions=max_conditions, **keywords)
        book._also = {name: self._settings[name] for name in ("between", "class_names")}
        return book._fit_on(self._problem)

    def audit(
        self,
        groups: Any,
        rows: Any = None,
        *,
        outcomes: Any = None,
        favourable: Any = None,
        sample_weight: Any = None,
        records: Any = None,
        min_rows: int = 30,
        n_explained: int = 50,
    ) -> Audit:
        """Measure how the model treats each group of rows, as `whybox.audit` does.

        Reasons and ways out refer to `X`, and keep to this explainer's limits on change.

        Args:
            groups: The name of a column of `rows`, or one value for each row. A list of names makes
                a group of each combination. The model need not take them.
            rows: The rows to audit. By default they are `X`.
            outcomes: The decision that would have been right for each row, or a column's name.
            favourable: The decision that a person wants. By default it is the explainer's.
            sample_weight: How much each row counts, or a column's name.
            records: Whom each row is about, or a column's name.
            min_rows: A smaller group is not measured.
            n_explained: The most unfavourable decisions of each group that get a reason and a
                search for a way out.
        """
        from whybox.inspection.audit.auditor import audit_of, frozen
        from whybox.inspection.audit.given import Given
        from whybox.inspection.audit.grouping import grouping_of
        from whybox.inspection.audit.refused import Search

        self._check_cut_off("An audit")
        wanted = (
            self._favourable if favourable is None else self._decision(favourable, "favourable")
        )
        if wanted is None:
            raise InputError("An audit needs favourable, the decision that a person wants.")
        by_row = [self._of_accepted(rows, v) for v in (groups, outcomes, sample_weight, records)]
        rows, inspected, _ = self._inspected(rows)
        given = Given.of(inspected.frame.columns, rows, *by_row)
        grouping = grouping_of(given.parts, inspected.over)
        immutable = frozen(self._limits.immutable, grouping, inspected.over)
        limits = replace(self._limits, space=inspected.oracle.space, immutable=immutable)
        search = Search(inspected.problem, limits, self._settings["margin"], n_explained)
        return audit_of(inspected.over, given, grouping, wanted, search, min_rows)

    def report(
        self,
        rows: Any = None,
        y: Any = None,
        groups: Any = None,
        previous: Any = None,
        *,
        toward: Any = None,
        progress: Progress = None,
    ) -> Report:
        """Put all of these in one report, for a reviewer who will not run code.

        A section that cannot be made says why, and the others go on.

        Args:
            rows: The rows to report on, best some that the model did not learn from. By default
                they are `X`.
            y: Their true outcomes, as for `overview`. They add quality, calibration and errors.
            groups: As for `audit`, which they add.
            previous: An earlier model, with which this one is compared.
            toward: As for `overview`.
            progress: As for `overview`.
        """
        from whybox.explainer.report import report_of

        audit = None if groups is None else partial(self.audit, groups, rows, outcomes=y)
        rows, inspected, outcomes = self._inspected(rows, y)
        return report_of(
            inspected, rows, outcomes, inspected.toward(toward), self._model, self._settings,
            self.rulebook, audit,
            None if previous is None else partial(self._other, previous, rows, "previous"),
            progress,
        )  # fmt: skip

    def _inspected(self, rows: Any, y: Any = None) -> tuple[Any, Inspected, Outcomes | None]:
        """Of `X` itself, the rows that the model refuses are left out, as at the start."""
        from whybox.inspection.inspected import Inspected
        from whybox.inspection.outcomes import Outcomes

        self._needs_rows("A view of the whole model")
        accepted, y = self._problem.accepted, self._of_accepted(rows, y)
        if rows is None or rows is self._X:
            rows = self._X if accepted.all() else as_frame(self._X)[accepted]
        inspected = Inspected.of(self._problem, rows, self._wording, self._settings["max_queries"])
        return rows, inspected, None if y is None else Outcomes.of(y, rows, inspected)

    def _of_accepted(self, rows: Any, values: Any) -> Any:
        """Values that go by position lose the rows that `_inspected` leaves out."""
        accepted = self._problem.accepted
        if (rows is not None and rows is not self._X) or accepted.all():
            return values
        by_position = isinstance(values, list | tuple | np.ndarray) and len(values) == len(accepted)
        return list(compress(values, accepted)) if by_position else values

    def _other(self, model: Any, rows: Any, role: str) -> Inspected:
        """Another model, on the same tables and under the same settings, or its own cut-off."""
        from whybox.inspection.inspected import Inspected

        X, cut_off = self._X, {}
        if isinstance(model, WholeModel):
            model, cut_off = model._model, {name: model._settings[name] for name in _CUT_OFF}
        elif isinstance(model, InOwnForm):
            model, X, rows = model
        box = self._problem.oracle.black_box
        try:
            ours, theirs = _classes(box.model), _classes(model)
            if ours and theirs and {*ours} != {*theirs}:
                raise InputError(
                    f"The models have different classes: {theirs[:20]} in it, and {ours[:20]} in "
                    "the explainer's. Fit both to the same labels."
                )
            if is_table(X) and (own := fitted_columns(model)):
                matched(own, list(as_frame(X)))
            with quiet():  # X has been told of
                problem = self._prepared(model, X, class_names=box.names or None, **cut_off)
                return Inspected.of(problem, rows, self._wording, self._settings["max_queries"])
        except InputError as error:
            raise InputError(f"The {role} model cannot be compared. {error}") from error

    def _check_cut_off(self, what: str) -> None:
        from whybox.inspection.inspected import outcome_of

        self._needs_rows(what)
        outcome = outcome_of(self._problem, self._wording)
        if outcome.score == "number" and outcome.threshold is None and outcome.between is None:
            raise InputError(
                f"{what} is about decisions, and the model is a regressor. Say where they part, as "
                "with threshold=100 (is the prediction at least 100?)."
            )


def _most(max_rows: Any) -> int | None:
    return None if max_rows is None else check_count("max_rows", max_rows)


def _classes(model: Any) -> list[Value]:
    """As the model has them, before `class_names`."""
    classes = getattr(model, "classes_", None)
    return [] if classes is None else list(map(plain, classes))
