"""Counterfactual attributions: which features have to change for the outcome to change."""

import numpy as np

from whybox.attributions.subject import NotApplicable, Subject

_PER_ROW = 16
_TRIED = 4 * _PER_ROW
_PASSES = 2


def counterfactual_shares(subject: Subject) -> np.ndarray:
    """The share of each row's counterfactuals that change each column; NaN where it has none."""
    found, owner = find_counterfactuals(subject)
    if not len(found):
        raise NotApplicable("no reference row has another outcome")
    changed = _differs(found, subject.rows[owner])[:, subject.columns]
    shares = np.full((len(subject.rows), len(subject.columns)), np.nan)
    for i in np.unique(owner):
        shares[i] = changed[owner == i].mean(axis=0)
    return shares


def find_counterfactuals(subject: Subject) -> tuple[np.ndarray, np.ndarray]:
    """Counterfactuals, and the row that each is for.

    Each starts from a different reference row of another outcome, which makes them diverse.
    Its changes are then undone in random order, as long as the outcome stays changed.
    """
    found, owner, orders = _starting_points(subject)
    rows, each = subject.rows[owner], np.arange(len(owner))
    for columns in np.tile(orders.T, (_PASSES, 1)):
        tried = each[_differs(found[each, columns], rows[each, columns])]
        if len(tried):
            undone = found[tried]
            undone[np.arange(len(tried)), columns[tried]] = rows[tried, columns[tried]]
            still = _moved(subject, subject.outputs(undone), subject.row_outputs[owner[tried]])
            found[tried[still]] = undone[still]
    return found, owner


def _starting_points(subject: Subject) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    outputs, starts, orders = subject.outputs(subject.reference), [], []
    for row, output in zip(subject.rows, subject.row_outputs, strict=True):
        rng = subject.generator("counterfactuals", row.tolist())
        donors = rng.permutation(np.flatnonzero(_moved(subject, outputs, output[None])))[:_TRIED]
        copies = np.tile(row, (len(donors), 1))
        copies[:, subject.columns] = subject.reference[np.ix_(donors, subject.columns)]
        if len(copies) and len(subject.columns) < len(row):  # the other columns stay the row's
            copies = copies[_moved(subject, subject.outputs(copies), output[None])]
        starts.append(copies[:_PER_ROW])
        orders.append(rng.permuted(np.tile(subject.columns, (len(starts[-1]), 1)), axis=1))
    owner = np.repeat(np.arange(len(starts)), [len(start) for start in starts])
    return np.vstack(starts), owner, np.vstack(orders)


def _moved(subject: Subject, after: np.ndarray, before: np.ndarray) -> np.ndarray:
    """Another class, or a value that is half a deviation of y away."""
    if subject.outputs.classes is not None:
        return after.argmax(axis=1) != before.argmax(axis=1)
    return np.abs(after - before)[:, 0] > subject.truth.std() / 2


def _differs(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return (a != b) & ~(np.isnan(a) & np.isnan(b))
