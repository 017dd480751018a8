"""The model that speed is measured on: a Pipeline as a user would build it."""

from typing import Any

import numpy as np
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from whybox.bench.models.case import Case, split_rows
from whybox.data.catalogue import load_entry


def stock_case(entry: dict[str, Any], seed: int) -> Case:
    """A stock Pipeline: dense one-hot encoding, which is its fastest, and a 100-tree forest."""
    data = load_entry(entry, seed)
    train, test = split_rows(data, seed)
    # Columns go by position, since lore-sa passes arrays.
    categorical = np.flatnonzero(data.X.dtypes == "category")
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    encoder = make_column_transformer((one_hot, categorical), remainder="passthrough")
    model = make_pipeline(encoder, RandomForestClassifier(random_state=seed))
    return Case(
        data, train, test, "stock forest", model.fit(data.X.iloc[train], data.y.iloc[train])
    )
