"""Several methods against one another (Demšar 2006; Benavoli, Corani and Mangili 2016)."""

import math
from collections.abc import Container, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
import scipy  # which loads `stats` on first use

from whybox.bench.baselines import shown
from whybox.bench.statistics.claims import values_of
from whybox.bench.statistics.intervals import FEWEST_DATASETS, design_of
from whybox.core.errors import require
from whybox.display.numbers import number, with_interval

_MOST_PERMUTED = 13  # as in scipy.stats.wilcoxon
_ALL_ROWS = "all rows"
ROW = ["dataset", "split", "prediction", "model", "row"]
READING = (
    f"With {FEWEST_DATASETS} datasets or more, those are the units, and the test Wilcoxon's. With "
    "fewer, a result is about those datasets alone, and the test is a t test over splits or rows. "
    "Methods that never differ have no test. The CSV has every pair of methods."
)


def common_grounds(records: pd.DataFrame) -> dict[str, pd.DataFrame]:
    """For each set of rows that some method ran on, every method's records that has all of it.

    The largest comes first. Each is named by the methods that ran on no other rows.
    """
    cases = records.groupby(ROW, sort=False).ngroup()
    ran = {m: frozenset(own) for m, own in cases.groupby(records["method"], sort=False)}
    grounds = {}
    for rows in sorted(dict.fromkeys(ran.values()), key=len, reverse=True):
        only = ", ".join(str(method) for method, own in ran.items() if own == rows)
        name = _ALL_ROWS if len(rows) == cases.nunique() else f"the rows of {only}"
        methods = [method for method, own in ran.items() if own >= rows]
        grounds[name] = records[cases.isin(rows) & records["method"].isin(methods)]
    return grounds


def of_subsets(means: dict[str, pd.DataFrame]) -> list[pd.DataFrame]:
    """For a CSV: the means on each ground but all rows, with its name as their dataset."""
    return [own.assign(dataset=name) for name, own in means.items() if name != _ALL_ROWS]


def shared_rows(records: pd.DataFrame) -> pd.DataFrame:
    """The records of the rows that every method ran on."""
    methods = records.groupby(ROW)["method"].transform("nunique")
    return records[methods == records["method"].nunique()]


def paired_differences(
    records: pd.DataFrame, measures: Sequence[str], unbounded: Container[str]
) -> pd.DataFrame:
    """For each measure and pair of methods, on the rows where both have a value.

    Over enough datasets those are the units, and the test is Wilcoxon's. Over fewer, the result
    is about those datasets alone, and the test is the interval's own t test. `p_holm` is corrected
    for the pairs of its measure.
    """
    design, rows = design_of(records, by_class=True), []
    general = design.unit == "datasets"
    for measure in measures:
        values = {m: values_of(records, measure, ROW, method=m) for m in records["method"].unique()}
        pairs = []
        for first, second in combinations([m for m in values if values[m].notna().any()], 2):
            apart = (
                (values[first] - values[second]).round(12).dropna().rename("value").reset_index()
            )
            found = design.estimate(apart, "value", None if measure in unbounded else (-1, 1))
            p = _signed_rank_p(_dataset_means(apart, "value")) if general else found.p
            pairs.append(
                {"measure": measure, "method": first, "other": second, "difference": found.mean}
                | {"low": found.low, "high": found.high, "n": found.n, "unit": design.unit, "p": p}
            )
        rows += _corrected(pairs)
    columns = "measure method other difference low high n unit p p_holm"
    return pd.DataFrame(rows, columns=columns.split())


def scores_by_dataset(records: pd.DataFrame, measure: str) -> pd.DataFrame:
    """A column a method, and a row for each dataset on which all of them have a score."""
    defined = records.dropna(subset=measure).groupby("method", sort=False)
    return pd.DataFrame({method: _dataset_means(own, measure) for method, own in defined}).dropna()


def friedman_p(scores: pd.DataFrame) -> float:
    """That the methods' ranks are alike. It needs three methods, and scores that differ."""
    if scores.shape[1] < 3 or len(scores) < 2 or (scores.nunique(axis=1) == 1).all():
        return math.nan
    return float(scipy.stats.friedmanchisquare(*scores.to_numpy().T).pvalue)


def pairwise_p(scores: pd.DataFrame) -> pd.DataFrame:
    """Wilcoxon's, with Holm's correction, as a square. It is 1 where Friedman's test fails."""
    square = pd.DataFrame(1.0, scores.columns, scores.columns)
    if not friedman_p(scores) >= 0.05:
        pairs = [
            {"pair": (a, b), "p": _signed_rank_p(scores[a] - scores[b])}
            for a, b in combinations(scores.columns, 2)
        ]
        for found in _corrected(pairs):
            a, b = found["pair"]
            square.loc[a, b] = square.loc[b, a] = found["p_holm"]
    return square.fillna(1.0)


def _dataset_means(records: pd.DataFrame, measure: str) -> pd.Series:
    by_class = records.groupby(["dataset", "prediction"])[measure].mean()
    return by_class.groupby("dataset").mean()


def _signed_rank_p(differences: pd.Series) -> float:
    """Where `wilcoxon` would try every change of signs, it is quicker to rank only once."""
    differences = differences.round(12)
    apart = differences[differences != 0].to_numpy()
    if len(apart) < 2 or len(differences) > _MOST_PERMUTED:
        return float(scipy.stats.wilcoxon(differences).pvalue) if len(apart) else math.nan
    ranks = scipy.stats.rankdata(abs(apart)) * np.sign(apart)
    return float(scipy.stats.permutation_test([ranks], np.sum, permutation_type="samples").pvalue)


def _corrected(pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """Pairs that never differ have no test, and count towards no correction."""
    tested = pd.Series([pair["p"] for pair in pairs], dtype=float).dropna()
    if len(tested):
        holm = require("statsmodels.stats.multitest", "benchmark").multipletests
        tested[:] = holm(tested, method="holm")[1]
    return [pair | {"p_holm": tested.get(k, math.nan)} for k, pair in enumerate(pairs)]


def p_text(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def difference_view(differences: pd.DataFrame, headings: dict[str, str]) -> pd.DataFrame:
    """The pairs with the first method, which the others are usually held against."""
    first = differences[differences["method"].isin(differences["method"][:1])]
    return pd.DataFrame(
        {
            "measure": headings[row.measure],
            "methods": f"{shown(row.method)} less {shown(row.other)}",
            "difference": with_interval(row.difference, row.low, row.high),
            "rows": row.n,
            "units": row.unit,
            "p": p_text(row.p_holm),
        }
        for row in first.itertuples()
    )
