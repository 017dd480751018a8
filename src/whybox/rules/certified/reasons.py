"""Rank a rule's conditions by what they add to its row precision."""

import numpy as np

from whybox.rules.certified.certificate import Certificate
from whybox.rules.explanation import Reason
from whybox.search.instance import Instance
from whybox.search.lockstep import Search

_ROWS = 300  # a standard error of .03 at most
_FEWEST_ROWS = 30
_CHALLENGERS = 3
_HEAT = 4  # a challenger must first lead on one in so many of the rows


def rank_reasons(instance: Instance, certificate: Certificate) -> Search[tuple[Reason, ...]]:
    """Greedily, on one sample for all. The next few in the rule's order compete for each place."""
    box, waiting = certificate.box, list(certificate.box)
    trials = sum(min(left, 1 + _CHALLENGERS) for left in range(2, len(box) + 1))
    count = min(_ROWS, instance.queries_left // max(trials, 1))
    rows, reasons = instance.reference.sample(count, instance.generator("reasons")), []
    while len(waiting) > 1:
        j, share = waiting[0], None
        if count >= _FEWEST_ROWS:
            j, share = yield from _strongest(instance, rows, waiting[: 1 + _CHALLENGERS])
        rows[:, j] = instance.row[j]
        waiting.remove(j)
        reasons.append(Reason(box[j], share))
    return (*reasons, *(Reason(box[j], certificate.row_precision.share) for j in waiting))


def _strongest(
    instance: Instance, rows: np.ndarray, columns: list[int]
) -> Search[tuple[int, float]]:
    heat = yield from _shares(instance, rows[: len(rows) // _HEAT], columns)
    finalists = [columns[0], *(j for j, s in zip(columns, heat, strict=True) if s > heat[0])]
    shares = yield from _shares(instance, rows, finalists)
    return finalists[shares.argmax()], float(shares.max())


def _shares(instance: Instance, rows: np.ndarray, columns: list[int]) -> Search[np.ndarray]:
    """The share of the rows that get the instance's class, with each column pinned in turn."""
    pinned = np.tile(rows, (len(columns), 1, 1))
    pinned[np.arange(len(columns)), :, columns] = instance.row[columns, None]
    agrees = yield from instance.agrees(pinned.reshape(-1, rows.shape[1]))
    return agrees.reshape(len(columns), -1).mean(axis=1)
