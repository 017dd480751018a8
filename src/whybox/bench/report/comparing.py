"""The differences between two versions of a table, each read as text."""

import numpy as np
import pandas as pd

RELATIVE, ABSOLUTE = 1e-4, 1e-6
TOLERANCE = f"{ABSOLUTE:g} + {RELATIVE:g} of the published value"


def differences(fresh: pd.DataFrame, published: pd.DataFrame) -> list[str]:
    """One line for each column, row or cell that differs. Timings are ignored."""
    fresh, published = without_timings(fresh), without_timings(published)
    found = _unmatched("column", list(fresh), list(published))
    shared = [column for column in published if column in fresh]
    keys = _keys(fresh[shared], published[shared])
    fresh, published = (table.set_axis(_labels(table, keys)) for table in (fresh, published))
    found += _unmatched("row", list(fresh.index), list(published.index))
    rows = published.index.intersection(fresh.index, sort=False)
    for column in shared:
        new, old = fresh.loc[rows, column], published.loc[rows, column]
        close = np.isclose(_numbers(new), _numbers(old), rtol=RELATIVE, atol=ABSOLUTE)
        found += [
            f"{row}: {column} is {new[row] or 'empty'}; published {old[row] or 'empty'}"
            for row in rows[~close & (new != old).to_numpy()]
        ]
    return found


def without_timings(table: pd.DataFrame) -> pd.DataFrame:
    if "measure" in table:
        table = table[~table["measure"].str.contains("cpu", case=False)]
    return table[[column for column in table if "cpu" not in column.lower()]]


def _numbers(cells: pd.Series) -> np.ndarray:
    return pd.to_numeric(cells, errors="coerce").to_numpy(float)


def _keys(*tables: pd.DataFrame) -> list[str]:
    """As many of the text columns, from the left, as it takes to tell the rows apart."""
    keys = []
    for column, cells in pd.concat(tables).items():
        if np.isnan(_numbers(cells[cells != ""])).any():
            keys.append(str(column))
            if not any(table.duplicated(keys).any() for table in tables):
                break
    return keys


def _labels(table: pd.DataFrame, keys: list[str]) -> pd.Index:
    names = pd.Series([", ".join(filter(None, row)) for row in table[keys].to_numpy()], dtype=str)
    repeats = names.groupby(names).cumcount()
    return pd.Index(
        [f"{n} #{r + 1}".strip() if r or not n else n for n, r in zip(names, repeats, strict=True)]
    )


def _unmatched(what: str, fresh: list[str], published: list[str]) -> list[str]:
    new, old = set(fresh), set(published)
    return [f"{what} {name} is not published" for name in fresh if name not in old] + [
        f"{what} {name} is missing from this run" for name in published if name not in new
    ]
