"""How a partition is scored, the same way for every method."""

from typing import Any

import numpy as np
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from whybox.bench.studies.spex.references import Clustering

_WITH_CENTERS = ("k-means", "k-medians")


def scores(clusters: np.ndarray, classes: np.ndarray, reference: Clustering) -> dict[str, Any]:
    return {
        "ari": adjusted_rand_score(classes, clusters),
        "ami": adjusted_mutual_info_score(classes, clusters),
        **agreement(clusters, reference),
        "price": price(clusters, reference) if reference.name in _WITH_CENTERS else np.nan,
    }


def agreement(
    clusters: np.ndarray, reference: Clustering, rows: np.ndarray | slice = slice(None)
) -> dict[str, Any]:
    """REF, or the reason that there is none. `clusters` are those of the `rows`."""
    if reference.arbitrary:
        return {"ref": np.nan, "undefined": "the graph has more pieces than there are clusters"}
    return {"ref": adjusted_rand_score(reference.labels[rows], clusters)}


def price(leaves: np.ndarray, reference: Clustering) -> float:
    """The cost of the leaves, each at its cheapest center, over that of the reference's clusters.

    It is undefined if the reference costs nothing.
    """
    tree, own = (
        _totals(clusters, reference.costs).min(axis=1).sum()
        for clusters in (leaves, reference.labels)
    )
    return tree / own if own > 0 else np.nan


def merged(leaves: np.ndarray, reference: Clustering) -> np.ndarray:
    """Each leaf as a reference cluster: its cheapest center if there are any, or its majority."""
    if reference.name in _WITH_CENTERS:
        return _totals(leaves, reference.costs).argmin(axis=1)[leaves]
    votes = reference.labels[:, None] == np.unique(reference.labels)
    return _totals(leaves, votes).argmax(axis=1)[leaves]


def _totals(clusters: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(clusters, column) for column in values.T])
