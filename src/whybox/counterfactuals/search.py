"""Find the counterfactuals of one row. docs/counterfactuals.md describes the steps."""

import numpy as np

from whybox.counterfactuals.budget import BudgetedOracle, OutOfQueries
from whybox.counterfactuals.constraints import Constraints
from whybox.counterfactuals.effort import Effort
from whybox.counterfactuals.flips import FlipSearch, Real
from whybox.counterfactuals.goals import Goal
from whybox.counterfactuals.options import Options, single_changes
from whybox.counterfactuals.polish import (
    drawn_near,
    pruned,
    with_short_number,
    without_idle_changes,
)
from whybox.counterfactuals.ranges import with_exact_rule, with_rule
from whybox.counterfactuals.result import Counterfactual
from whybox.counterfactuals.robust import RobustSearch
from whybox.data.frames import Value
from whybox.search.instance import Instance
from whybox.search.lockstep import Search, together
from whybox.search.nearness import differs

_MOST_SHARED = 2 / 3  # of an alternative's columns, with a counterfactual before it


class CounterfactualSearch:
    """`goal` is the first of `goals` that some change meets, once `run` is over."""

    def __init__(
        self,
        instance: Instance,
        real: Real,
        constraints: Constraints,
        goals: list[Goal],
        target: Value,
        count: int,
        budget: int,
    ) -> None:
        self._instance, self._constraints = instance, constraints
        self._row, self._goals, self._count = instance.row, goals, count
        self._oracle = BudgetedOracle(instance, constraints, target, budget)
        self._effort = Effort(instance, constraints, by_range=goals[0].is_flip)
        self._flipping = FlipSearch(instance, real, constraints, self._oracle, self._effort)
        self.options, self.goal = self._options(may_go_missing=False), goals[0]
        self.cut_short = False  # whether the budget ended before a flip was shown to be minimal

    def run(self) -> Search[list[Counterfactual]]:
        met = yield from self._climbed()
        if not len(met):
            yield from self._gather()
            for self.goal in self._goals:  # noqa: B020
                if len(met := (yield from self._meeting())):
                    break
        spare = 2 if self.goal.is_flip else 0
        rows = self._effort.best(met, self._count + spare)
        with self._oracle.spending(1 if self.goal.is_flip else 0.9):
            rows = self._stacked((yield from together(map(self._polished, rows))))
        if not self.goal.is_flip:
            rows = yield from self._needed(rows)
        return (yield from together(map(self._with_rule, (yield from self._different(rows)))))

    def _options(self, may_go_missing: bool) -> Options:
        most, by_range = min(4000, self._oracle.left // 4), self._goals[0].is_flip
        return single_changes(self._instance, self._constraints, most, may_go_missing, by_range)

    def _robust_search(self) -> RobustSearch:
        return RobustSearch(self._instance, self._oracle, self._effort, self.goal, self._count)

    def _climbed(self) -> Search[np.ndarray]:
        """Rows that meet the first goal, where there is a score to follow."""
        search = self._robust_search()
        if self._instance.outcome.score and len(self.options.column) and not self.goal.is_flip:
            with self._oracle.spending(0.5):
                yield from search.climb(self.options)
            if not len(search.met):
                with self._oracle.spending(0.2):
                    yield from self._flipping.keep(self._effort.best(search.hopeful, 10))
        return search.met

    def _gather(self) -> Search[None]:
        if len(self.options.column):
            yield from self._flipping.gather(self.options, self._count)
        # Making a value missing is no advice, so it is tried only when nothing else flips.
        if not len(self._flipping.flips) and any(c.has_missing for c in self._instance.schema):
            self.options = self._options(may_go_missing=True)
            if len(self.options.column):
                yield from self._flipping.gather(self.options, self._count)

    def _meeting(self) -> Search[np.ndarray]:
        """Rows that meet the goal, among the flips and what can be made of them."""
        if self.goal.is_flip or not len(self._flipping.flips):
            return self._flipping.flips
        search = self._robust_search()
        with self._oracle.spending(0.4):
            yield from search.reinforce(self._flipping.flips, self.options, rounds=3)
        return search.met

    def _polished(self, row: np.ndarray) -> Search[np.ndarray | None]:
        """A bare flip that is not known to be minimal is dropped."""
        schema, tools = self._instance.schema, (self._oracle, self._effort, self.goal)
        kept = None if self.goal.is_flip else row
        try:
            row = kept = yield from pruned(row, self._row, *tools)
            for j in np.flatnonzero(
                schema.numeric & (np.abs(row - self._effort.home) > 0)
            ).tolist():
                row = yield from drawn_near(
                    row, j, schema[j], self._row[j], self._constraints, *tools
                )
                row = yield from with_short_number(
                    row, j, schema[j], self._row[j], self._constraints, self._oracle, self.goal
                )
                kept = kept if self.goal.is_flip else row
            return (yield from pruned(row, self._row, *tools))  # so that it is minimal as it stands
        except OutOfQueries:
            self.cut_short = True
            return kept

    def _needed(self, rows: np.ndarray) -> Search[np.ndarray]:
        """The rows without their idle changes. `goal` falls to the best that some then meet."""

        def lean(row: np.ndarray) -> Search[np.ndarray | None]:
            scored = self._instance.outcome.score is not None
            try:
                return (yield from without_idle_changes(row, self._row, self._oracle, scored))
            except OutOfQueries:
                self.cut_short = True
                return None

        leaner = self._stacked((yield from together(map(lean, rows))))
        met = np.array([not differs(rows, row).any(axis=1).all() for row in leaner], bool)
        if met.all():  # none had an idle change
            return leaner
        for self.goal in self._goals[self._goals.index(self.goal) :]:  # noqa: B020
            with self._oracle.spending(1):
                met[~met] = yield from self._oracle.meets(leaner[~met], self.goal)
            if met.any():
                return leaner[met]
        return leaner

    def _stacked(self, rows: list[np.ndarray | None]) -> np.ndarray:
        return np.array([row for row in rows if row is not None]).reshape(-1, len(self._row))

    def _different(self, rows: np.ndarray) -> Search[np.ndarray]:
        """The best, and the other ways out that ask for no more changes than it, or for two.

        A row is the same way out as an earlier one if they share most columns, or if its changes
        in those columns flip by themselves.
        """
        rows = self._effort.best(rows, len(rows))
        changed, chosen = self._effort.changed(rows), list(range(len(rows)))[:1]
        for at, size in list(enumerate(changed.sum(axis=1)))[1:]:
            shared = changed[chosen] & changed[at]
            if size > max(2, changed[0].sum()) or shared.sum(axis=1).max() > _MOST_SHARED * size:
                continue
            cores = np.where(shared[shared.any(axis=1)], rows[at], self._row)
            with self._oracle.spending(1):
                if not (yield from self._oracle.flips(cores)).any():
                    chosen.append(at)
        return rows[chosen[: self._count]]

    def _with_rule(self, row: np.ndarray) -> Search[Counterfactual]:
        try:
            return (yield from with_rule(self._instance, row, self.options, self._oracle))
        except OutOfQueries:
            return (yield from with_exact_rule(self._instance, row))
