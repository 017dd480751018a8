"""Attributions as arrays: one vector from a global explainer, one a row from a local one."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import rel_entr

from whybox.core.errors import InputError, describe


class AllMissing(InputError):
    """An explainer gave the right shape, but not one value."""


def as_attributions(values: Any, names: Sequence[Hashable], rows: int | None) -> np.ndarray:
    """`values` in the order of `names`, with NaN where missing. Labels are matched by name."""
    if isinstance(values, dict):
        values = pd.Series(values)
    if isinstance(values, pd.Series | pd.DataFrame):
        labels = values.axes[-1]
        if labels.has_duplicates:
            raise InputError(f"it names {labels[labels.duplicated()][0]!r} twice")
        if len(strangers := labels.difference(pd.Index(names), sort=False)):
            raise InputError(f"it names {strangers[0]!r}, which is not one of the columns")
        values = values.T.reindex(names).T.astype(object).fillna(np.nan)
    try:
        array = np.array(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise InputError(f"its values are not numbers ({describe(error)})") from error
    count = len(names)
    local = (len(array) if rows is None and array.ndim else rows, count)
    if array.shape not in ((count,), local) or not array.size:
        got = "None" if values is None else f"shape {array.shape}"
        shapes = f"({count},)" + ("" if rows == 0 else f" or ({rows or 'rows'}, {count})")
        raise InputError(f"it gave {got}; expected one value a column, of shape {shapes}")
    if np.isinf(array).any():
        raise InputError("it gave an infinite value")
    if np.isnan(array).all():
        raise AllMissing("all its values are missing")
    return array


def min_max(values: np.ndarray) -> np.ndarray:
    """Each vector scaled to [0, 1]. A constant one becomes zeros."""
    shifted = values - values.min(axis=-1, keepdims=True)
    span = shifted.max(axis=-1, keepdims=True)
    return shifted / np.where(span > 0, span, 1)


def profile(values: np.ndarray) -> np.ndarray:
    """Each feature's share of the mean magnitude. All zeros stay zeros."""
    magnitudes = np.abs(np.atleast_2d(values))
    if not magnitudes.any():
        return magnitudes[0]
    mean = (magnitudes / magnitudes.max()).mean(axis=0)  # scaled first, so that no sum overflows
    return mean / mean.sum()


def jensen_shannon(a: np.ndarray, b: np.ndarray) -> float:
    """The divergence between two profiles, in bits: 0 if equal, 1 if they share no feature.

    All zeros prefer no feature, and so count as equal shares.
    """
    p, q = (profile(v) if v.any() else np.full(v.shape[-1], 1 / v.shape[-1]) for v in (a, b))
    middle = (p + q) / 2
    return float(np.clip((rel_entr(p, middle) + rel_entr(q, middle)).sum() / np.log(4), 0, 1))
