"""The paper's third and fourth examples: an elliptic boundary, which a mapping makes a plane."""

import numpy as np
import pandas as pd

from whybox.core.seeds import generator_from
from whybox.geometry.interpreting import interpretation
from whybox.geometry.placement import Placement

CENTER, WIDTH, HEIGHT = 1.0, 2.0, 1.0  # the center is on x2 = 0
ROW = {"x1": 1.8, "x2": 0.4}


def model(X: pd.DataFrame) -> np.ndarray:
    inside = ((X["x1"] - CENTER) / WIDTH) ** 2 + (X["x2"] / HEIGHT) ** 2 <= 1
    return np.where(inside, "inside", "outside")


def mapping(X: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"x1²": X["x1"] ** 2, "x1": X["x1"], "x2²": X["x2"] ** 2})


def draw_points(size: int, seed: int, purpose: str = "data") -> pd.DataFrame:
    rng = generator_from(seed, "ellipse", purpose)
    reach = 1.5 * np.array([WIDTH, HEIGHT])
    return pd.DataFrame(
        rng.uniform(-reach, reach, (size, 2)) + np.array([CENTER, 0]), columns=list(ROW)
    )


def interpreted(sample_size: int, seed: int) -> tuple[pd.DataFrame, Placement]:
    X = draw_points(1000, seed)
    return X, interpretation(model, X, ROW, mapping, size=sample_size, random_state=seed)
