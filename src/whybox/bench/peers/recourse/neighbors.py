"""The nearest real row, and NICE (Brughmans, Leyman and Martens 2023), which starts from it."""

from typing import Any

import numpy as np

from whybox.bench.peers.recourse.base import Peer, target_score
from whybox.models.black_box import BlackBox
from whybox.search.nearness import differs, steps

_FIRST_BLOCK = 16


class NearestRow(Peer):
    """The nearest training rows that get the target, with what may not change put back."""

    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        donors = self._real[self._eligible(target)]
        donors = np.where(self._constraints.broken(black_box.schema, row, donors), row, donors)
        order = np.argsort(steps(donors, row, black_box.schema).sum(axis=1), kind="stable")
        found: dict[bytes, np.ndarray] = {}
        start, size = 0, _FIRST_BLOCK
        while start < len(order) and len(found) < count:  # putting back may have lost the target
            block = donors[order[start : start + size]]
            found |= {donor.tobytes(): donor for donor in block[black_box.predict(block) == target]}
            start, size = start + size, 4 * size
        return np.array(list(found.values())[:count]).reshape(-1, len(row))

    def _eligible(self, target: Any) -> np.ndarray:
        return self._predicted == target


class Nice(NearestRow):
    """With the sparsity reward. The paper gives one counterfactual; each further donor adds one."""

    def _search(self, black_box: BlackBox, row: np.ndarray, target: Any, count: int) -> np.ndarray:
        donors = super()._search(black_box, row, target, count)
        copies = (_copied(black_box, row, donor, target) for donor in donors)
        return np.array(list({c.tobytes(): c for c in copies}.values())).reshape(-1, len(row))

    def _eligible(self, target: Any) -> np.ndarray:
        return super()._eligible(target) & (self._truth == target)


def _copied(black_box: BlackBox, row: np.ndarray, donor: np.ndarray, target: Any) -> np.ndarray:
    """Copy the value that raises the score most, until the decision changes.

    Ties go to the longest step, so that a model with no score gets there in few.
    """
    while len(left := np.flatnonzero(differs(donor, row))):
        left = left[np.argsort(-steps(donor, row, black_box.schema)[left], kind="stable")]
        tries = np.tile(row, (len(left), 1))
        tries[np.arange(len(left)), left] = donor[left]
        row = tries[target_score(black_box, tries, target).argmax()]
        if black_box.predict(row[None])[0] == target:
            break
    return row
