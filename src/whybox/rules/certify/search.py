"""Find a rule for one row and certify it. docs/certified.md describes the steps."""

from typing import NamedTuple

import numpy as np

from whybox.rules.certify.bins import Cuts
from whybox.rules.certify.certificate import ATTEMPTS, Trial, lower_bound
from whybox.rules.certify.draft import Draft
from whybox.rules.lockstep import Search
from whybox.rules.neighborhoods import Labelled
from whybox.rules.reference import Box
from whybox.rules.subject import Subject

_BLENDS = 500  # rows between the subject and the draft's sample
_EXPLORATIONS = (700, 700)  # rows in and round each early draft
_FIRST_ROWS = 2500  # a small reference is made up to this many with more blends
_ZOOMS = 3
_CAUTION = 0.9  # each failed attempt lowers the aim by this
_FAR_OFF = 3  # times the aim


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
    """The first rule whose bound reaches `precision`, or else the one with the highest bound."""
    draft = Draft(subject, real, cuts, 1 - precision, max_conditions)
    rng, fresh = subject.generator("explore"), subject.generator("certify")
    first = max(_BLENDS, _FIRST_ROWS - len(real.rows))
    scale = min(1, budget / 2 / (first + sum(_EXPLORATIONS)))
    blends, trial = int(scale * _BLENDS), Trial.plan(precision, budget // 2)
    limit = trial.aim

    yield from draft.learn(_blended(subject, {}, int(scale * first), rng))
    draft.revise(limit, thorough=True)
    draft.hold_to_columns()
    for size in _EXPLORATIONS:
        skip = 1 / (len(draft.box) + 1)
        yield from draft.learn(
            subject.reference.perturb(draft.box, subject.row, int(scale * size), rng, skip)
        )
        draft.revise(limit)
    draft.hold_to_columns()

    def error_on(rows: np.ndarray) -> Search[float]:
        return float(1 - (yield from draft.learn(rows)).mean())

    def perturbed(count: int, generator: np.random.Generator) -> np.ndarray:
        return subject.reference.perturb(draft.box, subject.row, count, generator)

    verdicts: list[Verdict] = []
    for attempt in range(ATTEMPTS):
        # The rule is fixed before its sample is drawn. The first third may end the attempt, as
        # a failure; only the whole sample can pass it.
        sample, glimpse = perturbed(trial.size, fresh), trial.size // 3
        error, expected = (yield from error_on(sample[:glimpse])), draft.expected_error
        hopeless = error > 1.25 * (trial.most_errors + 1) / trial.size
        timid = not attempt and bool(draft.box) and error < 0.4 * expected and expected > limit / 2
        last = attempt == ATTEMPTS - 1 or subject.queries + 2 * trial.size > budget
        if last or not (hopeless or timid):
            errors = round(
                error * glimpse + (yield from error_on(sample[glimpse:])) * (trial.size - glimpse)
            )
            error = errors / trial.size
            verdicts.append(
                Verdict(draft.box, 1 - error, float(lower_bound(trial.size - errors, trial.size)))
            )
            if last or verdicts[-1].lower >= precision:
                break
        if timid:
            draft.revise(min(1.5 * limit, 0.5))
            continue
        aim = limit * _CAUTION ** (attempt + 1)
        if error < _FAR_OFF * limit and attempt < 2:
            draft.narrow(error, aim)
            continue
        # A row in a pocket of its class goes against the trend that the stand-in has learnt.
        for _ in range(_ZOOMS):
            if subject.queries + 2 * blends + trial.size > budget:
                break
            draft.zoom()
            yield from draft.learn(_blended(subject, draft.box, blends, rng))
            draft.narrow(error, max(aim, error / 4))
            error = yield from error_on(perturbed(blends, rng))
            if error <= limit:
                break
    return max(verdicts, key=lambda verdict: verdict.lower)


def _blended(subject: Subject, box: Box, count: int, rng: np.random.Generator) -> np.ndarray:
    """Rows under the rule, each with a random share of the subject's own values."""
    rows = subject.reference.perturb(box, subject.row, count, rng)
    kept = (rng.random(rows.shape) < rng.random((count, 1))) & subject.schema.usable
    return np.where(kept, subject.row, rows)
