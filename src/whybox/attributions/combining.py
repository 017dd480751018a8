"""From the members' attributions to a `Consensus`, with the notes that a reader needs."""

from collections.abc import Hashable, Mapping, Sequence
from functools import partial

import numpy as np
import pandas as pd
from scipy.stats import rankdata

from whybox.attributions.functions import FUNCTIONS, Attributions, Faithfulness, member_weights
from whybox.attributions.local import local_shares
from whybox.attributions.ranks import rank_intervals
from whybox.attributions.result import Consensus
from whybox.attributions.vectors import leveled, profile
from whybox.core.seeds import generator_from

_SILENCED = 0.01  # a mean confidence factor below this leaves the local explainers no say


def combine(
    method: str,
    attributions: Attributions,
    confidence: np.ndarray,
    faithfulness: Faithfulness,
    *,
    signed: bool,
    names: Sequence[Hashable],
    all_names: Sequence[Hashable],
    skipped: Mapping[str, str],
    notes: Sequence[str],
    seed: int,
    predictions: pd.Series,
) -> Consensus:
    """The attributions are for `names`. The rest of `all_names` score 0, and share last place.

    `predictions` has the class of each explained row, or None, under the row's label.
    """
    function = partial(FUNCTIONS[method], signed=True) if signed else FUNCTIONS[method]
    panel = (attributions, confidence, faithfulness)
    weights = member_weights(method, *panel)
    low, high = rank_intervals(function, *panel, weights, generator_from(seed, "ranks"))
    index, everything = (pd.Index(list(n), tupleize_cols=False) for n in (names, all_names))
    scores = pd.Series(function(*panel), index, name="score").reindex(everything, fill_value=0.0)
    ranks = pd.DataFrame({"low": low, "high": high}, index).reindex(everything)
    ranks.insert(0, "rank", rankdata(-leveled(scores.to_numpy()), "min"))
    ranks["low"] = ranks["low"].fillna(ranks["rank"])
    ranks["high"] = ranks["high"].where(scores > 0, len(scores))
    shares = pd.DataFrame({name: profile(a) for name, a in attributions.items()}, index)
    local = local_shares(function, attributions, faithfulness)
    predictions = predictions.iloc[:0] if local is None else predictions
    return Consensus(
        f"{method} (signed)" if signed else method,
        scores,
        ranks.astype(int),
        pd.Series(weights, list(attributions), name="weight"),
        pd.Series(faithfulness, name="faithfulness", dtype=float),
        shares.reindex(everything, fill_value=0.0),
        dict(skipped),
        len(confidence),
        (*notes, *_cautions(method, scores, *panel)),
        pd.DataFrame(local, predictions.index, index, dtype=float),
        predictions,
    )


def missing_note(name: str, missing: int, values: np.ndarray) -> str:
    return f"{name} left {missing:,} of its {values.size:,} values missing; they count as 0."


def _cautions(
    method: str,
    scores: pd.Series,
    attributions: Attributions,
    confidence: np.ndarray,
    faithfulness: Faithfulness,
) -> list[str]:
    notes = [
        f"{name} gave every column the same magnitude, so it ranks nothing."
        for name, values in attributions.items()
        if len(scores) > 1 and not np.ptp(np.abs(values), axis=-1).any()
    ]
    has_local = any(values.ndim == 2 for values in attributions.values())
    if method == "wisca" and has_local and confidence.mean() < _SILENCED:
        notes.append(
            "The confidence factor is near 0 on every row, which silences the local explainers. "
            'For a numeric target, confidence="rescaled" takes the error in deviations of y.'
        )
    if len(scores) > 1 and scores.nunique() == 1:
        notes.append("Every column has the same score: no column stands out.")
    elif len(scores) > 1 and method == "faithful" and max(faithfulness.values()) <= 0:
        notes.append("No explainer ranks the columns better than chance, so all weigh the same.")
    return notes
