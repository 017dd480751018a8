"""The `spex_scores` figure."""

from typing import Any

import pandas as pd

from whybox.render.cluster_scores import score_bars
from whybox.studies.spex.layout import skipped, untuned_means


def spex_scores(records: pd.DataFrame, absent: list[str]) -> Any:
    left_out = skipped(records, absent).itertuples(index=False)
    notes = [f"{name}: {status}." for name, status in left_out]
    return score_bars(untuned_means(records, "quality"), notes)
