"""Find minimal counterfactuals for one row. docs/certified.md describes the steps."""

import numpy as np

from whybox.counterfactuals.constraints import Constraints
from whybox.counterfactuals.options import Options, single_changes, tidy, varied
from whybox.counterfactuals.ranges import with_exact_rule, with_rule
from whybox.counterfactuals.result import Counterfactual
from whybox.data.frames import Value
from whybox.search.instance import Instance
from whybox.search.lockstep import Search, together
from whybox.search.nearness import differs, nearest, steps
from whybox.search.reference import Labelled

_BATCH = 200  # combinations of changes tried in a round
_ROUNDS = 4
_ROUNDS_WITHOUT_A_FLIP = 12
_DONORS = 2000
_CHANGE_COST = 0.5  # what one more changed column adds to a candidate's distance


class _OutOfQueries(Exception):
    pass


class CounterfactualSearch:
    """A row "flips" if the model gives it `target`, or any other class when that is None."""

    def __init__(
        self,
        instance: Instance,
        real: Labelled,
        constraints: Constraints,
        target: Value,
        count: int,
        budget: int,
    ) -> None:
        self._instance, self._real, self._constraints = instance, real, constraints
        self._target, self._count, self._left = target, count, budget
        self._row, self._schema = instance.row, instance.schema
        self._rng = instance.generator("counterfactuals")
        self._flips = np.empty((0, len(self._row)))
        self.options = Options(np.empty(0, np.intp), np.empty(0))
        self.cut_short = False  # whether the budget ended before a flip was shown to be minimal

    def run(self) -> Search[list[Counterfactual]]:
        # Making a value missing is no advice, so it is tried only when nothing else flips.
        for may_go_missing in [False, True][
            : 1 + any(column.has_missing for column in self._schema)
        ]:
            self.options = single_changes(
                self._instance, self._constraints, min(4000, self._left // 4), may_go_missing
            )
            if len(self.options.column):
                yield from self._gather(reserve=self._left // 3)
            if len(self._flips):
                break
        polished = yield from together(map(self._polish, self._best(self._count + 2)))
        self._flips = np.array([row for row in polished if row is not None]).reshape(
            -1, len(self._row)
        )
        found = yield from together(map(self._with_rule, self._diverse()))
        return found

    def _gather(self, reserve: int) -> Search[None]:
        """Try every single change, then combinations of the changes that flips have in common."""
        column, value = self.options
        singles = np.tile(self._row, (len(column), 1))
        singles[np.arange(len(column)), column] = value
        try:
            yield from self._keep_flips(singles)
            if len(self._best(self._count)) >= self._count or self._constraints.max_changes == 1:
                return
            yield from self._keep_flips(self._donors(_BATCH // 4))
            rounds = 0
            for _ in range(_ROUNDS_WITHOUT_A_FLIP):
                if self._left - _BATCH < reserve or rounds == _ROUNDS:
                    return
                yield from self._keep_flips(self._combinations())
                best = self._best(self._count, capped=False)
                pruned = yield from together(self._prune(row) for row in best)
                self._flips = np.vstack([self._flips, *pruned])
                rounds += bool(len(self._best(1)))
                if (
                    len(best) == self._count
                    and differs(best, self._row).sum(axis=1).max() <= 2
                    and rounds > 1
                ):
                    return
        except _OutOfQueries:
            return

    def _donors(self, count: int) -> np.ndarray:
        """The nearest real rows that flip, with what may not change put back."""
        rows = self._real.rows[np.flatnonzero(self._wanted(self._real.classes))[:_DONORS]]
        for j, column in enumerate(self._schema):
            rows[~self._constraints.permits(j, column, self._row[j], rows[:, j]), j] = self._row[j]
        return rows[nearest(self._steps(rows).sum(axis=1), count)] if len(rows) else rows

    def _combinations(self) -> np.ndarray:
        column, value = self.options
        appeal = 1 / np.bincount(column)[column]  # each column alike, at first
        largest = min(self._constraints.max_changes, 2 * len(self._row))
        if len(self._flips):
            flips = self._flips[np.argsort(self._cost(self._flips), kind="stable")[:40]]
            sizes = differs(flips, self._row).sum(axis=1)
            # A number that helped is likely to help more when pushed further.
            moved, offered = flips[:, column] - self._row[column], value - self._row[column]
            further = (
                self._schema.numeric[column]
                & (np.sign(moved) * np.sign(offered) > 0)
                & (np.abs(offered) >= np.abs(moved))
            )
            push = np.abs(offered) / self._schema.spans[column] + 0.05
            alike = (flips[:, column] == value) + np.where(further, push, 0)
            votes = (1 / sizes**2) @ (
                alike / np.maximum(alike.sum(axis=1, keepdims=True) / sizes[:, None], 1e-9)
            )
            appeal = 0.35 * appeal / appeal.sum() + 0.65 * votes / max(votes.sum(), 1e-9)
            largest = min(largest, max(2, sizes.min()))
        counts = np.rint(
            np.geomspace(max(2, largest // 2) if len(self._flips) else 2, max(2, largest), _BATCH)
        )
        owner = np.repeat(np.arange(_BATCH), counts.astype(np.intp))
        picks = self._rng.choice(len(column), len(owner), p=appeal / appeal.sum())
        rows = np.tile(self._row, (_BATCH, 1))
        rows[owner, column[picks]] = value[picks]
        return rows

    def _polish(self, row: np.ndarray) -> Search[np.ndarray | None]:
        minimal = None
        try:
            row = minimal = yield from self._prune(row)
            for j in np.flatnonzero(self._schema.numeric & (np.abs(row - self._row) > 0)).tolist():
                row = yield from self._draw_near(row, j)
            return (yield from self._prune(row))  # last, so that the result is minimal as it stands
        except _OutOfQueries:
            self.cut_short = True
            return minimal

    def _prune(self, row: np.ndarray) -> Search[np.ndarray]:
        """Undo changes until undoing any one more loses the flip."""
        while len(changed := np.flatnonzero(differs(row, self._row))) > 1:
            changed = changed[np.argsort(-self._steps(row)[changed], kind="stable")]
            spare = changed[
                (
                    yield from self._flip(
                        self._undone(row, changed, np.eye(len(changed), dtype=bool))
                    )
                )
            ]
            if not len(spare):
                break
            ladder = self._undone(row, spare, np.tri(len(spare), dtype=bool))
            row = ladder[np.flatnonzero((yield from self._flip(ladder)))[-1]]
        return row

    def _undone(self, row: np.ndarray, columns: np.ndarray, which: np.ndarray) -> np.ndarray:
        rows = np.tile(row, (len(which), 1))
        rows[:, columns] = np.where(which, self._row[columns], row[columns])
        return rows

    def _draw_near(self, row: np.ndarray, j: int) -> Search[np.ndarray]:
        """Move one number as near its own value as still flips, to about 1/500 of the change."""
        column, own = self._schema[j], self._row[j]
        short = start = float(np.clip(own, *self._constraints.reach(j, column, own)))
        for _ in range(3):
            values = tidy(
                column, short + (row[j] - short) * np.arange(8) / 8, abs(row[j] - short) / 8
            )
            values = self._constraints.on_steps(j, column, own, values)
            values = values[
                self._constraints.permits(j, column, own, values)
                & (abs(values - start) < abs(row[j] - start))
            ]
            rows = varied(row, j, values)
            first = np.append((yield from self._flip(rows)), True).argmax()
            row = rows[first] if first < len(rows) else row
            short = values[first - 1] if first else short
        return row

    def _with_rule(self, row: np.ndarray) -> Search[Counterfactual]:
        try:
            return (yield from with_rule(self._instance, row, self.options, self._classify))
        except _OutOfQueries:
            return (yield from with_exact_rule(self._instance, row))

    def _best(self, count: int, capped: bool = True) -> np.ndarray:
        """The cheapest flip for each set of changed columns that holds no other such set."""
        changed = differs(self._flips, self._row)
        sizes = changed.sum(axis=1)
        waiting = np.lexsort((self._cost(self._flips), sizes))
        if capped:
            waiting = waiting[sizes[waiting] <= self._constraints.max_changes]
        chosen: list[int] = []
        while len(waiting) and len(chosen) < 4 * count:
            chosen.append(waiting[0])
            waiting = waiting[~changed[np.ix_(waiting, changed[waiting[0]])].all(axis=1)]
        rows = self._flips[chosen]
        return rows[np.argsort(self._cost(rows), kind="stable")[:count]]

    def _diverse(self) -> np.ndarray:
        """The best, and the alternatives that ask for no more changes than it, or for two."""
        rows = self._best(self._count)
        sizes = differs(rows, self._row).sum(axis=1)
        return rows[sizes <= max(2, *sizes[:1])] if len(rows) else rows

    def _cost(self, rows: np.ndarray) -> np.ndarray:
        effort = self._steps(rows) + _CHANGE_COST * differs(rows, self._row)
        return effort @ self._constraints.costs

    def _steps(self, rows: np.ndarray) -> np.ndarray:
        return steps(rows, self._row, self._schema)

    def _keep_flips(self, rows: np.ndarray) -> Search[None]:
        self._flips = np.vstack([self._flips, rows[(yield from self._flip(rows))]])

    def _flip(self, rows: np.ndarray) -> Search[np.ndarray]:
        possible = self._constraints.possible(rows, self._instance.view)
        return possible & self._wanted((yield from self._classify(rows)))

    def _wanted(self, classes: np.ndarray) -> np.ndarray:
        if self._target is None:
            return classes != self._instance.own_class
        return np.array([label == self._target for label in self._instance.labels])[classes]

    def _classify(self, rows: np.ndarray) -> Search[np.ndarray]:
        if len(rows) > self._left:
            raise _OutOfQueries
        self._left -= len(rows)
        return (yield from self._instance.classify(rows))
