"""The suite's test rows, parted between the explainers and their judge."""

import numpy as np


def halves(test: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The panel's positions, then the judge's. `test` comes shuffled."""
    return test[: len(test) // 2], test[len(test) // 2 :]
