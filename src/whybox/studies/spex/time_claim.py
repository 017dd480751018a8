"""The paper's claim about time, judged by how a fit's CPU time grows with the rows."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from sklearn.datasets import make_blobs

from whybox.seeds import seed_from
from whybox.studies.claims import judge
from whybox.studies.timing import cpu_seconds

_SIZES, _COLUMNS, _CLUSTERS, _DRAWS = (4000, 32_000), 20, 10, 5


def time_claim(fit: Callable[..., Any], seed: int) -> dict[str, Any]:
    """`fit` takes rows, their labels and a number of leaves."""

    def exponent(draw: int) -> float:
        state = seed_from(seed, "time", draw)
        blobs = (make_blobs(n, _COLUMNS, centers=_CLUSTERS, random_state=state) for n in _SIZES)
        small, large = (cpu_seconds(partial(fit, X, y, _CLUSTERS), 3) for X, y in blobs)
        return math.log(large / small, _SIZES[1] / _SIZES[0])

    return judge(
        "spex",
        "paper",
        "SpEx takes O(k d n log n) time",
        f"exponent of SpEx-Clique's CPU time in n, from {_SIZES[0]:,} to {_SIZES[1]:,} rows of "
        "blobs: 1.1 for n log n, and 2 for a quadratic sweep",
        [exponent(draw) for draw in range(_DRAWS)],
        below=1.5,  # about midway, so that a busy machine does not change the verdict
    )
