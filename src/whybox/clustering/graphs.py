"""The graphs that SpEx cuts: nearest neighbors, or the user's own."""

from typing import Any

import numpy as np
from scipy import sparse

from whybox.errors import InputError


def neighbor_graph(points: np.ndarray, n_neighbors: int) -> sparse.csr_array:
    """Weight 2 between mutual neighbors and 1 between one-way ones, by exact Euclidean search."""
    from sklearn.neighbors import kneighbors_graph

    if len(points) == 1:
        return sparse.csr_array((1, 1))
    one_way = sparse.csr_array(kneighbors_graph(points, min(n_neighbors, len(points) - 1)))
    return one_way + one_way.T


def checked_graph(graph: Any, n_rows: int) -> sparse.csr_array:
    """A user's weights as a symmetric graph: a directed W becomes W + W.T."""
    if graph.shape != (n_rows, n_rows):
        raise InputError(
            f"graph must have a row and a column for each of the {n_rows:,} rows of X; "
            f"got shape {graph.shape}."
        )
    if graph.dtype.kind not in "biuf":
        raise InputError(f"The weights in graph must be real numbers; got {graph.dtype}.")
    weights = sparse.csr_array(graph, dtype=float)
    lightest, heaviest = weights.data.min(initial=0), weights.data.max(initial=0)
    if not (lightest >= 0 and np.isfinite(heaviest)):
        raise InputError("The weights in graph must be finite and not negative.")
    if heaviest == 0:
        raise InputError("graph has no edges, so no cut is better than another.")
    # A product with a random vector tells a symmetric matrix without the memory of a transpose.
    probe = np.random.default_rng(0).uniform(1, 2, n_rows)
    symmetric = np.allclose(weights @ probe, weights.T @ probe, rtol=1e-13, atol=0)
    return weights if symmetric else weights + weights.T
