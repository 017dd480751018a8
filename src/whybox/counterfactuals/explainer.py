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

    For a tree ensemble or a linear model, the first is proved to take the least effort, or it is
    proved that there is none. Any other model is searched by asking it.

    Args:
        model: Anything with `.predict`, or a function from rows to labels.
        X: The reference data, as raw columns. Changed values stay within what it holds.
        n_counterfactuals: The most to return. Each is a different way out.
        target: The decision to reach. By default it is any other, or the band of `between`.
        margin: `"auto"` seeks round changes that survive retraining, and 0 the nearest ones.
            Another number is how far past the boundary the score must be.
        immutable: Columns that may not change.
        increase_only: Columns that may only rise.
        decrease_only: Columns that may only fall.
        ordered: `{column: categories from low to high}`, for one-way categorical columns.
        ranges: `{column: (low, high)}`, with `None` for no limit, or `{column: categories}`. A
            changed value must lie in it.
        within: `{column: 10}` or `{column: "20%"}`: how far a number may move from the row's own.
        linked: `{column: {follower: rate}}`. The follower moves by `rate` for each 1 that the
            column does, at no effort, and never by itself.
        plausible: Whether changes keep the relations that `X` keeps, and go to values that
            similar rows have. If no such change works, another is given with a note.
        steps: `{column: step}`. The column changes by whole steps from the row's own value.
        costs: `{column: weight}`, where 1 is usual. It multiplies that column's effort.
        feasible: A function from a DataFrame of changed rows to whether each is possible.
        max_changes: The most columns that a counterfactual may change.
        one_hot: `{name: its dummy columns}`. Each group counts as one column of that name. By
            default they are detected, and `{}` keeps all columns apart.
        derived: `{column: function of a DataFrame}`. The column is computed anew for each row
            that the model gets.
        threshold: The decision is whether the probability of `positive`, or a regressor's
            prediction, is at least this.
        positive: The class whose probability is the score.
        tolerance: For a regressor, the decision is to stay within this of the row's prediction.
        between: For a regressor, the decision is whether the prediction is below, in or above
            this `(low, high)`.
        max_queries: The most rows that the model is asked about for one row. Beside these, it
            gets the row itself, and rows of `X` once for all rows.
        categorical: Numeric columns that hold category codes.
        random_state: The seed. With the row's values, it decides every draw.
        n_jobs: The processes that share the rows of `explain_many`, as in joblib.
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
