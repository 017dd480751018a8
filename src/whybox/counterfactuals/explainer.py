"""Counterfactuals without a rule."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal

import pandas as pd

from whybox.core.errors import check_count
from whybox.counterfactuals.constraints import Names
from whybox.counterfactuals.finder import Finder
from whybox.counterfactuals.recourse import Recourse
from whybox.search.caveats import far_values
from whybox.search.explainer import RowExplainer
from whybox.search.instance import Instance
from whybox.search.lockstep import Search


class CounterfactualExplainer(RowExplainer[Recourse]):
    """Find changes to a row that give it another decision, and that a person could make.

    Args:
        model: anything with `.predict`, or a function from rows to labels.
        X: the reference data, as raw columns. Changed values stay within what it holds.
        n_counterfactuals: the most to return. Each is a different way out.
        target: the label to reach. By default, any other.
        margin: "auto" seeks changes that survive retraining and small misses, and 0 the nearest
            ones. Another number is how far past the boundary the score must be.
        immutable, increase_only, decrease_only: columns that may not change, or only one way.
        ordered: `{column: categories from low to high}`, for one-way categorical columns.
        ranges: `{column: (low, high) or a list of categories}` that a changed value must be in.
        within: `{column: 10 or "20%"}`, how far a number may move from the row's own value.
        steps: `{column: step}`. The column changes by whole steps.
        costs: `{column: weight}`, where 1 is usual. Cheap changes are preferred.
        feasible: a function from a DataFrame of changed rows to whether each is possible.
        max_changes: the most columns that a counterfactual may change.
        one_hot: `{name: its dummy columns}`. Each group counts as one column of that name. By
            default they are detected, and `{}` keeps all columns apart.
        derived: `{column: function of a DataFrame}`. The column follows from the others.
        threshold, positive: the decision is `positive` when its probability is at least
            `threshold`. For a regressor, it is whether the prediction is at least `threshold`.
        tolerance: for a regressor, the decision is to stay within this of the row's prediction.
        max_queries: the most rows that the model is asked about for one row. Beside these, it
            gets the row itself, and rows of `X` once for all rows.
        categorical: numeric columns that hold category codes.
        n_jobs: the processes that share the rows of `explain_many`, as in joblib.
    """

    def __init__(
        self,
        model: Any,
        X: Any,
        *,
        n_counterfactuals: int = 3,
        target: Any = None,
        margin: float | Literal["auto"] = "auto",
        immutable: Names = None,
        increase_only: Names = None,
        decrease_only: Names = None,
        ordered: Mapping[Hashable, Iterable[Any]] | None = None,
        ranges: Mapping[Hashable, Any] | None = None,
        within: Mapping[Hashable, float | str] | None = None,
        linked: Mapping[Hashable, Mapping[Hashable, float]] | None = None,
        plausible: bool = True,
        steps: Mapping[Hashable, float] | None = None,
        costs: Mapping[Hashable, float] | None = None,
        feasible: Callable[[pd.DataFrame], Any] | None = None,
        max_changes: int | None = None,
        one_hot: Mapping[str, Iterable[Hashable]] | None = None,
        derived: Mapping[Hashable, Callable[[pd.DataFrame], Any]] | None = None,
        threshold: float | None = None,
        positive: Any = None,
        tolerance: float | None = None,
        between: tuple[float, float] | None = None,
        max_queries: int = 10_000,
        categorical: Names = None,
        random_state: Any = 0,
        n_jobs: int | None = None,
    ) -> None:
        self._max_queries = check_count("max_queries", max_queries, least=50)
        super().__init__(
            model, X, categorical, random_state, one_hot=one_hot, derived=derived,
            threshold=threshold, positive=positive, tolerance=tolerance, between=between,
            n_jobs=n_jobs,
        )  # fmt: skip
        count = check_count("n_counterfactuals", n_counterfactuals)
        self._finder = Finder(
            self._oracle, count, target, margin, plausible,
            immutable=immutable, increase_only=increase_only, decrease_only=decrease_only,
            ordered=ordered, ranges=ranges, steps=steps, costs=costs, feasible=feasible,
            max_changes=max_changes, within=within, linked=linked,
        )  # fmt: skip

    def _explain(self, instance: Instance) -> Search[Recourse]:
        yield from instance.identify()
        caveats = far_values(instance) + (yield from self._unnamed_causes(instance))
        found = yield from self._finder.find(instance, self._oracle, self._real)
        return Recourse(
            instance.prediction,
            found.counterfactuals,
            instance.values,
            instance.layout,
            score=(yield from instance.score(instance.row, instance.own_class)),
            outcome=instance.outcome,
            queries=instance.queries,
            notes=(*found.notes, *caveats),
            optimal=found.optimal,
            impossible=found.impossible,
        )
