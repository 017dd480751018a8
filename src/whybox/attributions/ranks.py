"""Each feature's rank, with a bootstrap interval."""

from collections.abc import Callable

import numpy as np
from scipy.stats import rankdata

from whybox.attributions.functions import Attributions, Faithfulness
from whybox.attributions.vectors import leveled

_RESAMPLES = 200


def rank_intervals(
    combine: Callable[..., np.ndarray],
    attributions: Attributions,
    confidence: np.ndarray,
    faithfulness: Faithfulness,
    weights: np.ndarray,
    rng: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """The best and worst rank of a 95% interval. Tied features span all the places they share.

    Both the explained rows and the members are resampled. Members with under half an equal
    share stay as they are: drawing only those would hand the say to the ones that lost it.
    """
    names = np.array(list(attributions), dtype=object)
    has_say = weights >= 0.5 / len(weights)
    scores = [combine(attributions, confidence, faithfulness)]
    for _ in range(_RESAMPLES):
        rows = rng.integers(max(1, len(confidence)), size=len(confidence))
        drawn = [*rng.choice(names[has_say], has_say.sum()), *names[~has_say]]
        arrays = (attributions[name] for name in drawn)
        scores.append(
            combine(
                {str(k): a if a.ndim == 1 else a[rows] for k, a in enumerate(arrays)},
                confidence[rows],
                {str(k): faithfulness[name] for k, name in enumerate(drawn) if faithfulness},
            )
        )
    best, worst = (
        rankdata(-leveled(np.array(scores)), method, axis=1) for method in ("min", "max")
    )
    low = np.quantile(best[1:], 0.025, axis=0, method="lower")
    high = np.quantile(worst[1:], 0.975, axis=0, method="higher")
    return np.minimum(low, best[0]).astype(int), np.maximum(high, worst[0]).astype(int)
