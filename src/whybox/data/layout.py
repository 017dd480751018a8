"""Column names and dtypes: what a stored row needs to become a frame that the model accepts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whybox.data.frames import Value, plain

_GAPS = {"None": None, "<NA>": pd.NA}


@dataclass(frozen=True, eq=False)
class Layout:
    names: tuple[Any, ...]
    dtypes: tuple[Any, ...]
    gaps: tuple[Any, ...]  # what stands for a missing value in each column

    def frame(self, values: Sequence[Value]) -> pd.DataFrame:
        """The values as a one-row DataFrame."""
        cells = zip(self.names, values, self.dtypes, self.gaps, strict=True)
        return pd.DataFrame({name: _cell(*cell) for name, *cell in cells})

    def to_list(self) -> list[dict[str, Any]]:
        entries = []
        for name, dtype, gap in zip(self.names, self.dtypes, self.gaps, strict=True):
            entries.append({"name": name, "dtype": str(dtype)})
            if gap is None or gap is pd.NA:
                entries[-1]["gap"] = str(gap)
            if isinstance(dtype, pd.CategoricalDtype):
                categories = [plain(category) for category in dtype.categories]
                entries[-1] |= {"categories": categories, "ordered": bool(dtype.ordered)}
        return entries

    @classmethod
    def from_list(cls, entries: list[dict[str, Any]]) -> "Layout":
        dtypes = (
            pd.CategoricalDtype(entry["categories"], entry["ordered"])
            if "categories" in entry
            else pd.api.types.pandas_dtype(entry["dtype"])
            for entry in entries
        )
        gaps = (_GAPS.get(entry.get("gap", ""), np.nan) for entry in entries)
        return cls(tuple(entry["name"] for entry in entries), tuple(dtypes), tuple(gaps))


def _cell(value: Value, dtype: Any, gap: Any) -> pd.Series:
    if isinstance(dtype, pd.CategoricalDtype):
        code = -1 if value is None else [plain(c) for c in dtype.categories].index(value)
        return pd.Series(pd.Categorical.from_codes([code], dtype=dtype))
    return pd.Series([gap if value is None else value], dtype=object).astype(dtype)
