"""Bins that a rule must leave out: to exclude a counterfactual, or to name a column at all."""

import numpy as np

from whybox.rules.certified.bins import MISSING, WIDTH
from whybox.rules.certified.moves import Landscape, named


def excluding(
    land: Landscape,
    flips: np.ndarray,
    allowed: np.ndarray,
    needed: np.ndarray,
    price: float,
    max_conditions: int,
) -> Landscape:
    """Bar one changed value of each flip, where that costs the rule `allowed` least."""
    permitted = land.permitted.copy()
    for flip in flips:
        taken = needed | named(permitted)
        options = np.flatnonzero((flip != land.own) & (taken | (taken.sum() < max_conditions)))
        if len(options):
            kept = np.array([_short_of(land, j, flip[j]) for j in options])
            mass = land.mass[options] * allowed[options] * permitted[options]
            cost = np.log(mass.sum(axis=1) / (mass * kept).sum(axis=1))
            best = (cost + price * (~taken & allowed.all(axis=1))[options]).argmin()
            permitted[options[best]] &= kept[best]
    return land._replace(permitted=permitted)


def requiring(land: Landscape, needed: np.ndarray) -> Landscape:
    """A needed column gets a condition: one that leaves out its worst end or category at least."""
    permitted = land.permitted.copy()
    for j in np.flatnonzero(needed & permitted.all(axis=1)):
        options = np.flatnonzero(land.mass[j])
        if land.numeric[j]:
            numbers = options[options != MISSING]
            options = np.concatenate([options[options == MISSING], numbers[:1], numbers[-1:]])
        options = options[options != land.own[j]]
        if len(options):
            worst = options[land.weights[j, options].argmin()]
            permitted[j] = _short_of(land, j, worst)
    return land._replace(permitted=permitted)


def _short_of(land: Landscape, j: np.intp, barred: int) -> np.ndarray:
    """The most bins that a condition on column `j` can allow, with the row's and not `barred`."""
    bins, own = np.arange(WIDTH), land.own[j]
    missing = (bins == MISSING) & (own == MISSING)
    if not land.numeric[j] or barred == MISSING:
        return ((bins != barred) & (bins != MISSING)) | missing
    below, above = (bins < barred) & (bins != MISSING), bins > barred
    if own == MISSING:  # either side would do: keep the one that is safer
        lift = land.mass[j] * (land.weights[j] - land.weights[j, barred])
        keep_below = lift @ below > lift @ above
    else:
        keep_below = own < barred
    return (below if keep_below else above) | missing


def as_safe_as_the_row(land: Landscape) -> np.ndarray:
    """In each column that must be named, the bins round the row's that are at least as safe."""
    own, bins = land.own[:, None], np.arange(WIDTH)
    unsafe = (land.weights < np.take_along_axis(land.weights, own, 1)) & (land.mass > 0)
    below = np.where(unsafe & (bins < own), bins, MISSING).max(axis=1, keepdims=True)
    above = np.where(unsafe & (bins > own), bins, WIDTH).min(axis=1, keepdims=True)
    safe = np.where(land.numeric[:, None], (bins > below) & (bins < above), ~unsafe)
    safe[:, MISSING] = land.own == MISSING
    return land.permitted & (safe | ~named(land.permitted)[:, None])
