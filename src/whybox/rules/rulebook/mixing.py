"""New rows like the real ones, for the model to label. A rare class has too few of its own."""

import numpy as np

from whybox.core.compiled import compiled
from whybox.data.schema import Schema

_CANDIDATES = 30  # a row's partner is the nearest of so many
_SPREAD = 0.5  # of the noise on a number, as a share of how far apart the two rows are in it


def mixed_rows(
    schema: Schema, codes: np.ndarray, parents: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Each parent, with half its values from a row nearby, and its numbers moved a little.

    Every value is one that its column holds, since the model may accept no others.
    """
    candidates = rng.integers(len(codes), size=(len(parents), _CANDIDATES))
    partners = _nearest(ranks_of(codes) / len(codes), schema.numeric, parents, candidates)
    own, other = codes[parents], codes[partners]
    rows = np.where((rng.random(own.shape) < 0.5) & schema.usable, other, own)
    for j in np.flatnonzero(schema.numeric & schema.usable):
        moved = np.flatnonzero(np.abs(other[:, j] - own[:, j]) > 0)  # so neither is missing
        noise = (other[moved, j] - own[moved, j]) * rng.normal(0, _SPREAD, len(moved))
        held = np.unique(codes[~np.isnan(codes[:, j]), j])
        rows[moved, j] = held[(held[:-1] / 2 + held[1:] / 2).searchsorted(rows[moved, j] + noise)]
    return rows


def ranks_of(codes: np.ndarray) -> np.ndarray:
    """For each cell, the count of lower ones in its column. Missing values come last."""
    return np.ascontiguousarray(np.transpose([np.sort(c).searchsorted(c) for c in codes.T]))


@compiled
def _nearest(
    ranks: np.ndarray, numeric: np.ndarray, parents: np.ndarray, candidates: np.ndarray
) -> np.ndarray:
    """Of each parent's candidates, the closest that differs from it."""
    partners = parents.copy()
    for i, parent in enumerate(parents):
        least = np.inf
        for candidate in candidates[i]:
            distance = 0.0
            for j in range(len(numeric)):
                apart = abs(ranks[parent, j] - ranks[candidate, j])
                distance += apart if numeric[j] else 0.5 * (apart > 0)
            if 0 < distance < least:
                least, partners[i] = distance, candidate
    return partners
