"""Find a rule for one row and certify it. docs/certified.md describes the steps."""

from typing import NamedTuple

import numpy as np

from whybox.data.boxes import Box
from whybox.rules.certified.bins import Cuts
from whybox.rules.certified.certificate import ATTEMPTS, Trial, lower_bound
from whybox.rules.certified.draft import Draft
from whybox.search.instance import Instance
from whybox.search.lockstep import Search
from whybox.search.reference import Labelled

_BLENDS = 500  # rows between the instance and a draft's sample
# The first draft picks the columns, so its noise decides how alike rules are across seeds.
_FIRST_ROWS = 6000  # a small reference is made up to this many with more blends
LABELLED_CELLS = 2_000_000  # bounds those rows, and the labelled reference, in wide data
_EXPLORED = 700  # rows in and round a draft
_ROUNDS = 3  # of loosening or of zooming, between two attempts
_LEAST_LIMIT = 0.008  # the surrogate is smooth, and expects this much even of an exact rule
_CAUTION = 0.9  # each failed attempt lowers the aim by this
_FAR_UNDER, _FAR_OVER = 0.3, 3  # times the aim: errors that show the surrogate to be wrong


class Verdict(NamedTuple):
    box: Box
    precision: float
    lower: float


class RuleSearch:
    def __init__(
        self,
        instance: Instance,
        real: Labelled,
        cuts: dict[int, Cuts],
        precision: float,
        max_conditions: int,
        budget: int,
    ) -> None:
        self._instance, self._precision, self._budget = instance, precision, budget
        self._draft = Draft(instance, real, cuts, 1 - precision, max_conditions)
        self._trial = Trial.plan(precision, budget // 2)
        self._limit = max(self._trial.aim, _LEAST_LIMIT)
        self._rng = instance.generator("explore")
        lacking = min(_FIRST_ROWS, LABELLED_CELLS // len(instance.row)) - len(real.rows)
        first = max(_BLENDS, lacking)
        scale = min(1, budget / 2 / (first + 2 * _EXPLORED))
        self._first, self._blends, self._explored = (
            int(scale * n) for n in (first, _BLENDS, _EXPLORED)
        )

    def run(self) -> Search[Verdict]:
        """The first rule whose bound reaches the precision, or else the one with the highest."""
        draft, trial, fresh = self._draft, self._trial, self._instance.generator("certify")
        yield from self._blend(self._first)
        draft.revise(self._limit)
        draft.hold_to_columns()
        for _ in range(2):
            yield from self._explore()
        draft.hold_to_columns()

        verdicts, may_loosen = [], True
        for attempt in range(ATTEMPTS):
            # The rule is fixed before its sample is drawn. The first third may end the attempt,
            # as a failure; only the whole sample can pass it.
            box, sample, glimpse = draft.box, self._perturbed(trial.size, fresh), trial.size // 3
            errors = yield from self._errors(sample[:glimpse])
            error = errors / glimpse
            if may_loosen and attempt < 3 and box and error < _FAR_UNDER * trial.aim:
                may_loosen = False
                yield from self._loosen()
                if draft.box != box:
                    continue
            last = attempt == ATTEMPTS - 1 or not self._affords(0)
            if last or error <= 1.25 * (trial.most_errors + 1) / trial.size:
                errors += yield from self._errors(sample[glimpse:])
                error = errors / trial.size
                verdicts.append(
                    Verdict(box, 1 - error, float(lower_bound(trial.size - errors, trial.size)))
                )
                if verdicts[-1].lower >= self._precision or last or not self._affords(0):
                    break
            aim = trial.aim * _CAUTION ** (attempt + 1)
            if error < _FAR_OVER * trial.aim and attempt < 2:
                draft.narrow(error, aim)
            else:
                yield from self._zoom(error, aim)
        return max(verdicts, key=lambda verdict: verdict.lower)

    def _loosen(self) -> Search[None]:
        """Far rows have made the surrogate too fearful, as interactions do. Ask round the rule."""
        for _ in range(_ROUNDS):
            if self._affords(self._explored):
                before = self._draft.box
                self._draft.forget_far_rows()
                yield from self._explore()
                if self._draft.box == before:
                    return

    def _zoom(self, error: float, aim: float) -> Search[None]:
        """A row in a pocket of its class goes against the trend. Ask between it and the rule."""
        for _ in range(_ROUNDS):
            if self._affords(2 * self._blends):
                self._draft.zoom()
                yield from self._blend(self._blends)
                self._draft.narrow(error, max(aim, error / 4))
                error = (
                    yield from self._errors(self._perturbed(self._blends, self._rng))
                ) / self._blends
                if error <= self._trial.aim:
                    return

    def _explore(self) -> Search[None]:
        skip = 1 / (len(self._draft.box) + 1)
        yield from self._draft.learn(self._perturbed(self._explored, self._rng, skip))
        self._draft.revise(self._limit)

    def _blend(self, count: int) -> Search[None]:
        """Learn from rows under the rule, each with a random share of the instance's own values."""
        rows, instance = self._perturbed(count, self._rng), self._instance
        kept = (
            self._rng.random(rows.shape) < self._rng.random((count, 1))
        ) & instance.schema.usable
        yield from self._draft.learn(np.where(kept, instance.row, rows))

    def _perturbed(self, count: int, rng: np.random.Generator, skip: float = 0.0) -> np.ndarray:
        return self._instance.reference.perturb(
            self._draft.box, self._instance.row, count, rng, skip
        )

    def _errors(self, rows: np.ndarray) -> Search[int]:
        return int((~(yield from self._draft.learn(rows))).sum())

    def _affords(self, rows: int) -> bool:
        """Whether a whole attempt would still fit in the budget after these rows."""
        return self._instance.queries + rows + self._trial.size <= self._budget
