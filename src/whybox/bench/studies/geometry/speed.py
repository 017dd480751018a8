"""The cost of a trace and of a decision boundary."""

from functools import partial

import numpy as np
import pandas as pd

from whybox.bench.studies.geometry.closed_forms import linear_case
from whybox.bench.timing import allocated_megabytes, cpu_seconds, speed_record
from whybox.geometry.boundary import decision_boundary
from whybox.geometry.tracing import trace


def geometry_speed(boundary_points: int, seed: int) -> pd.DataFrame:
    X, _, model = linear_case(100, seed)
    batches: list[int] = []

    def counted(rows: np.ndarray) -> np.ndarray:
        batches.append(len(rows))
        return model(rows)

    seconds = cpu_seconds(lambda: trace(counted, X, X[0]))
    detail = f"{sum(batches):,} rows in {seconds:.2f} s"
    calls = speed_record("Model calls of a trace", "100 features", len(batches), detail, at_most=30)

    X, _, model = linear_case(3, seed)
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
