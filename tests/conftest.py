import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

for library in ("OMP", "OPENBLAS", "MKL"):
    os.environ.setdefault(f"{library}_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    max_examples=30,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference_data():
    """The folder of data that may not be committed, where a checkout has it beside it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def german():
    from whybox.data.bundled import load_dataset

    return load_dataset("german")


@pytest.fixture(scope="session")
def loans():
    rng = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "age": rng.integers(18, 70, 2000),
            "income": rng.uniform(0, 3000, 2000).round(2),
            "job": rng.choice(["clerk", "nurse", "pilot", "none"], 2000),
            "grade": rng.choice(["low", "mid", "high"], 2000),
            "owner": rng.random(2000) < 0.5,
        }
    )


@pytest.fixture(scope="session")
def lender():
    """Grants exactly to those over 25 with an income over 900 and a job."""

    def decide(X):
        return np.where(
            (X["age"] > 25) & (X["income"] > 900) & (X["job"] != "none"), "grant", "deny"
        )

    return decide


@pytest.fixture
def applicant():
    return {"age": 40, "income": 700.0, "job": "clerk", "grade": "mid", "owner": True}
