"""How much a change asks of a person, and which changes are different ways out."""

import numpy as np

from whybox.counterfactuals.constraints import Constraints
from whybox.search.instance import Instance
from whybox.search.nearness import differs

_PER_CHANGE_BY_RANGE, _PER_CHANGE_BY_DEVIATION = 0.5, 1.0


class Effort:
    """For each changed column: its step, plus a fixed amount, times the user's cost for it.

    A step is 1 for a category. Filling a missing number is 1 plus the way from the median.
    """

    def __init__(self, instance: Instance, constraints: Constraints, by_range: bool) -> None:
        schema, self._row = instance.schema, instance.row
        self._costs, self._max_changes = constraints.costs, constraints.max_changes
        self._numeric, self._scales = schema.numeric, schema.spans
        self._per_change = _PER_CHANGE_BY_RANGE if by_range else _PER_CHANGE_BY_DEVIATION
        if not by_range:
            deviations = instance.reference.deviations
            self._scales = np.where(deviations > 0, deviations, schema.spans)
        self._to_fill = np.isnan(self._row) & schema.numeric
        self.home = self._row.copy()  # where each number would best stay
        for j in np.flatnonzero(self._to_fill).tolist():
            self.home[j] = instance.reference.median(j)

    def changed(self, rows: np.ndarray) -> np.ndarray:
        return differs(rows, self._row)

    def steps(self, rows: np.ndarray) -> np.ndarray:
        scaled = np.abs(rows - self.home) / self._scales + self._to_fill
        return np.where(self._numeric & ~np.isnan(scaled), scaled, self.changed(rows))

    def __call__(self, rows: np.ndarray) -> np.ndarray:
        by_column = (self.steps(rows) + self._per_change * self.changed(rows)) * self._costs
        # Efforts often tie, and a matrix product's last bit depends on the processor and the batch.
        return by_column.sum(axis=-1)

    def best(self, rows: np.ndarray, count: int, capped: bool = True) -> np.ndarray:
        """The cheapest row for each set of changed columns that holds no other such set."""
        changed, efforts = self.changed(rows), self(rows)
        sizes = changed.sum(axis=1)
        waiting = np.lexsort((efforts, sizes))
        if capped:
            waiting = waiting[sizes[waiting] <= self._max_changes]
        chosen: list[int] = []
        while len(waiting) and len(chosen) < 4 * count:
            chosen.append(waiting[0])
            waiting = waiting[~changed[np.ix_(waiting, changed[waiting[0]])].all(axis=1)]
        return rows[chosen][np.argsort(efforts[chosen], kind="stable")[:count]]

    def promising(self, rows: np.ndarray, known: np.ndarray, count: int) -> np.ndarray:
        """Positions of the rows that could join the `count` best of those known, cheapest first."""
        changed, efforts = self.changed(rows), self(rows)
        sizes = changed.sum(axis=1)
        keep = (sizes > 0) & (sizes <= self._max_changes)
        if len(known):
            best = self.best(known, count)
            theirs, limits = self.changed(best), self(best)
            for columns, limit in zip(theirs, limits, strict=True):
                keep &= (efforts < limit) | ~changed[:, columns].all(axis=1)
            keep &= (efforts < limits[0]) | (sizes <= max(2, theirs[0].sum()))
            if len(best) == count:
                keep &= efforts < limits[-1]
        return np.flatnonzero(keep)[np.argsort(efforts[keep], kind="stable")]
