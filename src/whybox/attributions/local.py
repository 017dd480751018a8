"""The consensus of the local explainers on each explained row."""

from collections.abc import Callable

import numpy as np

from whybox.attributions.functions import Attributions, Faithfulness
from whybox.attributions.vectors import profile


def local_shares(
    function: Callable[..., np.ndarray], attributions: Attributions, faithfulness: Faithfulness
) -> np.ndarray | None:
    """Each row's scores as shares, as if it were the only row. None without a local explainer."""
    local = {name: values for name, values in attributions.items() if values.ndim == 2}
    if not local:
        return None
    rows = len(next(iter(local.values())))
    panels = ({name: values[[i]] for name, values in local.items()} for i in range(rows))
    return np.array([profile(function(panel, np.ones(1), faithfulness)) for panel in panels])
