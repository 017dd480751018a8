"""Find a rule for one row and certify it. docs/certified.md describes the steps."""

from typing import NamedTuple

import numpy as np

from whybox.rules.certify.additive import refit
from whybox.rules.certify.bins import WIDTH, Bins, Cuts
from whybox.rules.certify.certificate import ATTEMPTS, Trial, lower_bound
from whybox.rules.certify.moves import Landscape
from whybox.rules.certify.widest import Widest
from whybox.rules.lockstep import Search
from whybox.rules.neighborhoods import Labelled
from whybox.rules.reference import Box
from whybox.rules.subject import Subject

_BLENDS = 600  # rows between the subject and the reference, which start the search
_EXPLORATIONS = (800, 800)  # rows round each draft
_BASE_ROWS = 800
_REAL_ROWS_FITTED = 3000
_COLUMNS_SEARCHED = 32
_FADING = 0.4  # a row's importance, for each further condition that it violates


class Verdict(NamedTuple):
    box: Box
    precision: float
    lower: float


def certify_rule(
    subject: Subject,
    real: Labelled,
    cuts: dict[int, Cuts],
    precision: float,
    max_conditions: int,
    budget: int,
) -> Search[Verdict]:
    """The first rule whose bound reaches `precision`, or the one with the highest bound."""
    drafts = _Drafts(subject, real, cuts, 1 - precision, max_conditions)
    reference, row = subject.reference, subject.row
    rng, fresh = subject.generator("explore"), subject.generator("certify")
    scale = min(1, budget / 2 / (_BLENDS + sum(_EXPLORATIONS)))
    trial = Trial.plan(precision, budget // 2 if scale < 1 else budget // 3)
    limit = trial.aim

    blends = reference.perturb({}, row, int(scale * _BLENDS), rng)
    kept = (rng.random(blends.shape) < rng.random((len(blends), 1))) & subject.schema.usable
    yield from drafts.learn(np.where(kept, row, blends))
    for size in _EXPLORATIONS:
        box = drafts.revise(limit, thorough=False)
        yield from drafts.learn(
            reference.perturb(box, row, int(scale * size), rng, skip=1 / (len(box) + 1))
        )
    box = drafts.revise(limit, thorough=True)

    tried: list[Verdict] = []
    for attempt in range(ATTEMPTS):
        if subject.queries + trial.size > budget:
            break
        # The rule is fixed from here on. Its first third may end the attempt, but never passes it.
        sample = reference.perturb(box, row, trial.size, fresh)
        glimpse, expected = max(1, trial.size // 3), drafts.expected_error
        agrees = yield from drafts.learn(sample[:glimpse])
        errors = glimpse - agrees.sum()
        hopeless = errors > 1.25 * (trial.most_errors + 1) / 3
        timid = attempt == 0 and bool(box) and errors < 0.5 * expected * glimpse
        if not (hopeless or timid) or attempt == ATTEMPTS - 1:
            agrees = np.append(agrees, (yield from drafts.learn(sample[glimpse:])))
            tried.append(Verdict(box, agrees.mean(), float(lower_bound(agrees.sum(), len(agrees)))))
            if tried[-1].lower >= precision:
                break
        else:
            tried.append(Verdict(box, agrees.mean(), 0.0))
        observed = (len(agrees) - agrees.sum() + 1) / len(agrees)
        limit = min(
            2 * limit if timid else 0.9 * limit,
            0.5,
            max(expected, limit / 2) * (trial.aim / observed) ** 0.7,
        )
        box = drafts.revise(limit, thorough=timid or attempt >= 2)
    return max(tried, key=lambda verdict: verdict.lower)


class _Drafts:
    """The labelled rows so far, the stand-in fitted to them, and the rule that it suggests."""

    def __init__(
        self,
        subject: Subject,
        real: Labelled,
        cuts: dict[int, Cuts],
        real_limit: float,
        max_conditions: int,
    ) -> None:
        self._subject, self._real_limit, self._max_conditions = subject, real_limit, max_conditions
        self._bins = Bins(subject.reference, cuts, subject.row)
        self._real = self._bins.of(real.rows)
        self._real_fails = (real.classes != subject.own_class).astype(np.uint8)
        self._seen = self._real[:, :_REAL_ROWS_FITTED]
        self._agrees = self._real_fails[:_REAL_ROWS_FITTED] == 0
        # A small reference is repeated, since each copy is redrawn differently.
        copies = np.arange(max(_BASE_ROWS // len(real.rows), 1) * min(len(real.rows), _BASE_ROWS))
        self._base = self._real[:, copies % len(real.rows)]
        evenly = np.broadcast_to((copies * 256 // len(copies)).astype(np.uint8), self._base.shape)
        self._luck = subject.generator("luck").permuted(evenly, axis=1)
        self._weights = np.zeros(self._bins.mass.shape)
        self._allowed = np.ones(self._bins.mass.shape, dtype=bool)
        self._drafted = False
        self.expected_error = 1.0

    def learn(self, rows: np.ndarray) -> Search[np.ndarray]:
        """Ask the model, and keep the answers. Returns where it gave the subject's class."""
        agrees = (yield from self._subject.classify(rows)) == self._subject.own_class
        self._seen = np.hstack([self._seen, self._bins.of(rows)])
        self._agrees = np.append(self._agrees, agrees)
        return agrees

    def revise(self, limit: float, thorough: bool) -> Box:
        violations = np.zeros(len(self._agrees))
        for j in self._used():
            violations += ~self._allowed[j][self._seen[j]]
        near = np.flatnonzero(violations <= 3)
        seen, agrees = self._seen.take(near, axis=1), self._agrees[near].astype(float)
        importance = _FADING ** np.maximum(violations[near] - 1, 0)
        columns = self._promising(seen, agrees, importance)
        numeric, weights = self._subject.schema.numeric[columns], self._weights[columns]
        refit(weights, seen[columns], agrees, importance, numeric, 10)
        self._weights[columns] = weights

        bins = self._bins
        land = Landscape(
            weights, bins.mass[columns], bins.own[columns], numeric,
            self._base[columns], self._luck[columns], self._real[columns], self._real_fails,
        )  # fmt: skip
        start = self._allowed[columns] if self._drafted else None
        best = Widest(land, limit, self._real_limit, self._max_conditions).search(start, thorough)
        self._allowed[columns], self._drafted, self.expected_error = (
            best.allowed,
            True,
            best.moves.error[0],
        )
        return {j: bins.condition(j, self._allowed[j]) for j in self._used()}

    def _used(self) -> list[int]:
        """The rule's columns, the one that matters most first."""
        mass = self._bins.mass
        used = np.flatnonzero((~self._allowed & (mass > 0)).any(axis=1))
        weighted, allowed = (self._weights * mass)[used], self._allowed[used]
        lift = (weighted * allowed).sum(axis=1) / (mass[used] * allowed).sum(axis=1) - weighted.sum(
            axis=1
        )
        return used[np.argsort(-lift, kind="stable")].tolist()

    def _promising(
        self, seen: np.ndarray, agrees: np.ndarray, importance: np.ndarray
    ) -> np.ndarray:
        """In wide data, the columns that best part agreement from disagreement."""
        usable = np.flatnonzero(self._subject.schema.usable)
        wanted = min(max(_COLUMNS_SEARCHED, self._max_conditions + 8), 250)
        if len(usable) <= wanted:
            return usable
        surprise = importance * (agrees - np.average(agrees, weights=importance))
        sums = np.array([np.bincount(seen[j], surprise, WIDTH) for j in usable])
        by_threshold = np.abs(sums.cumsum(axis=1)).max(axis=1)
        strength = np.where(
            self._subject.schema.numeric[usable], by_threshold, np.abs(sums).max(axis=1)
        )
        strength[np.isin(usable, self._used())] = np.inf
        return np.sort(usable[np.argsort(-strength, kind="stable")[:wanted]])
