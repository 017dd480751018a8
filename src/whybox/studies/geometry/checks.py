"""Our claims for the geometric procedures, and their speed. The paper itself makes no claim."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from whybox.geometry.boundary import decision_boundary
from whybox.geometry.tracing import trace
from whybox.seeds import generator_from
from whybox.studies.claims import judge
from whybox.studies.geometry import ellipse
from whybox.studies.timing import allocated_megabytes, cpu_seconds, speed_record


def geometry_claims(sample_size: int, seed: int) -> pd.DataFrame:
    _, placement = ellipse.interpreted(sample_size, seed)
    fresh = ellipse.draw_points(sample_size, seed, "fresh")
    inside = ellipse.model(fresh) == "inside"
    agrees = (placement.covers(fresh) == inside) & (placement.plane is not None)
    claims = [
        judge(
            "geometry",
            "ours",
            f"After the mapping, one linear inequality agrees with the model {side} the ellipse",
            f"share of fresh points {side} it that the inequality places there",
            agrees[members],
            binary=True,
            above=0.99,
            strict=False,
        )
        for side, members in (("inside", inside), ("outside", ~inside))
    ]
    claims.append(
        judge(
            "geometry",
            "ours",
            "A linear model's trace matches its closed form",
            "a row's largest error in a bound, as a share of the feature's range",
            _closed_form_errors(seed),
            below=1e-3,
        )
    )
    return pd.DataFrame(claims)


def geometry_speed(boundary_points: int, seed: int) -> pd.DataFrame:
    X, _, model = _linear_case(100, seed)
    batches: list[int] = []

    def counted(rows: np.ndarray) -> np.ndarray:
        batches.append(len(rows))
        return model(rows)

    seconds = cpu_seconds(lambda: trace(counted, X, X[0]))
    detail = f"{sum(batches):,} rows in {seconds:.2f} s"
    calls = speed_record("Model calls of a trace", "100 features", len(batches), detail, at_most=30)

    X, _, model = _linear_case(3, seed)
    decision_boundary(model, X, size=100)  # imports are not the boundary's memory
    draw = partial(decision_boundary, model, X, size=boundary_points)
    seconds, peak = cpu_seconds(draw), allocated_megabytes(draw)  # apart: tracing slows the work
    memory = speed_record(
        "Memory of a decision boundary, MB",
        f"{boundary_points:,} points, 3 features",
        peak,
        f"{seconds:.1f} s; one byte a pair would take {boundary_points**2 / 2**20:,.0f} MB",
        at_most=100,
    )
    return pd.DataFrame([calls, memory])


def _linear_case(
    features: int, seed: int
) -> tuple[np.ndarray, np.ndarray, Callable[[np.ndarray], np.ndarray]]:
    rng = generator_from(seed, "linear", features)
    scales = 10.0 ** rng.uniform(-2, 3, features)
    slopes = rng.standard_normal(features) / scales
    return rng.standard_normal((1000, features)) * scales, slopes, lambda rows: rows @ slopes > 0


def _closed_form_errors(seed: int) -> list[float]:
    """Both answers are cut to the data's range, which is as far as a trace looks."""
    X, slopes, model = _linear_case(10, seed)
    lowest, highest = X.min(axis=0), X.max(axis=0)
    errors = []
    for row in X[:30]:
        crossing = row - row @ slopes / slopes
        exact = [
            np.where(crossing < row, crossing, -np.inf),
            np.where(crossing > row, crossing, np.inf),
        ]
        found = {i.feature: (i.low, i.high) for i in trace(model, X, row, size=100).intervals}
        bounds = np.array([found[f"x{j}"] for j in range(len(row))]).T
        gaps = np.clip(bounds, lowest, highest) - np.clip(exact, lowest, highest)
        errors.append(float((np.abs(gaps) / (highest - lowest)).max()))
    return errors
