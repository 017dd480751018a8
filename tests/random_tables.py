"""Random tables of every column type that users bring, with a model that checks what it is sent."""

import numpy as np
import pandas as pd
from hypothesis import strategies as st

ROWS = 120


def with_missing(values, rng, missing_value=np.nan):
    return pd.Series(values).where(rng.random(len(values)) > 0.15, missing_value)


COLUMNS = {
    "float": lambda rng: pd.Series(rng.normal(size=ROWS)),
    "float32": lambda rng: pd.Series(rng.normal(size=ROWS).round(1), dtype="float32"),
    "tiny": lambda rng: pd.Series(rng.normal(size=ROWS) * 1e-9),
    "skewed": lambda rng: pd.Series(np.exp(rng.normal(5, 5, ROWS))),
    "int": lambda rng: pd.Series(rng.integers(-50, 50, ROWS)),
    "uint8": lambda rng: pd.Series(rng.integers(0, 256, ROWS), dtype="uint8"),
    "mostly zero": lambda rng: pd.Series((np.arange(ROWS) < 3) * 1000),
    "constant": lambda rng: pd.Series([7.5] * ROWS),
    "all missing values": lambda rng: pd.Series([np.nan] * ROWS),
    "float missing values": lambda rng: with_missing(rng.normal(size=ROWS), rng),
    "Int64 missing values": lambda rng: with_missing(rng.integers(0, 9, ROWS), rng).astype("Int64"),
    "bool": lambda rng: pd.Series(rng.random(ROWS) < 0.5),
    "boolean missing values": lambda rng: with_missing(rng.random(ROWS) < 0.5, rng).astype(
        "boolean"
    ),
    "text": lambda rng: pd.Series(rng.choice(["None", "a, b", '"q"', "é<b>"], ROWS)),
    "one word": lambda rng: pd.Series(["same"] * ROWS),
    "object missing values": lambda rng: pd.Series(
        rng.choice(["u", "v", None], ROWS), dtype=object
    ),
    "category": lambda rng: pd.Series(pd.Categorical(rng.choice([3, 1, 2], ROWS), [3, 1, 2, 9])),
    "binned": lambda rng: pd.Series(pd.cut(rng.random(ROWS), 3)),
}


class ScoreModel:
    """Labels by a sum over columns. It refuses other names or dtypes, new NaN and new ranges."""

    def __init__(self, X, labels, rng):
        self.X, self.labels = X.copy(), np.array(labels)
        self.effects = {name: rng.normal(size=8) for name in X}
        self.cuts = np.quantile(self.score(X), np.arange(1, len(labels)) / len(labels)) + 1e-6

    def score(self, rows):
        total = np.zeros(len(rows))
        for name, effect in self.effects.items():
            known, missing = self.X[name].dropna(), rows[name].isna().to_numpy()
            assert not missing.any() or len(known) < len(self.X), f"a missing value in {name}"
            if known.dtype.kind in "fiu" and len(known):
                values = rows[name].to_numpy(float, na_value=np.nan)
                assert not ((values < known.min()) | (values > known.max())).any(), name
                levels = np.searchsorted(known.astype(float).quantile([0.3, 0.7]), values)
            else:
                levels = pd.Index(known.unique()).get_indexer(rows[name])
                assert ((levels >= 0) | missing).all(), f"a new category in {name}"
            total += effect[np.where(missing, 7, levels)]
        return total

    def predict(self, rows):
        assert list(rows.columns) == list(self.X.columns)
        assert list(rows.dtypes) == list(self.X.dtypes)
        return self.labels[np.searchsorted(self.cuts, self.score(rows))]


@st.composite
def tables(draw):
    """(model, X)"""
    kinds = draw(st.lists(st.sampled_from(list(COLUMNS)), min_size=1, max_size=5, unique=True))
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    X = pd.DataFrame({f"{kind} <= {j}": COLUMNS[kind](rng) for j, kind in enumerate(kinds)})
    labels = draw(st.sampled_from([[0, 1], [False, True], ["no", "yes", "maybe"], [1.0, 2.0]]))
    return ScoreModel(X, labels, rng), X
