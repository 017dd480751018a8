"""The `spex_partitions` figure."""

from typing import Any

import pandas as pd
from sklearn.datasets import make_moons
from sklearn.preprocessing import scale

from whybox.render.cluster_partitions import partition_panels
from whybox.seeds import seed_from
from whybox.studies.spex.layout import as_records, skipped
from whybox.studies.spex.partitions import drawn_partitions
from whybox.studies.spex.references import spectral
from whybox.studies.spex.sample import Sample

_MOON_ROWS, _MOON_NOISE, _MOON_NEIGHBORS = 500, 0.05, 20


def spex_partitions(
    partitions: pd.DataFrame, records: pd.DataFrame, absent: list[str], seed: int
) -> Any:
    """Two moons, as an illustration, then each of the run's datasets that has two columns."""
    X, classes = make_moons(_MOON_ROWS, noise=_MOON_NOISE, random_state=seed_from(seed, "moons"))
    moons = Sample("two moons", X, scale(X), classes)
    first = drawn_partitions(moons, spectral(moons, _MOON_NEIGHBORS), ["x", "y"], seed)
    drawn, left_out = pd.concat([first, partitions]), skipped(records, absent)
    notes = [f"{name}: {status}." for name, status in left_out.itertuples(index=False)]
    known = {*drawn["dataset"], *left_out["dataset"]}
    if others := [name for name in as_records(records)["dataset"].unique() if name not in known]:
        notes.append(f"Not drawn, as their columns are not two numeric ones: {', '.join(others)}.")
    return partition_panels(drawn, notes)
