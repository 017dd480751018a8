"""The paper's claims and ours, judged on untuned references. A dataset is one observation."""

from typing import Any

import pandas as pd

from whybox.bench.statistics.claims import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    UNINFORMATIVE,
    Judge,
    Verdict,
    values_of,
)
from whybox.bench.statistics.intervals import DATASETS
from whybox.bench.studies.spex.layout import SIZES, untuned_means

_ROUNDING = 1e-9  # two methods with one partition tie, whatever the last bits of their scores
_WORST_FIRST = [FAILS, INCONCLUSIVE, UNINFORMATIVE, HOLDS]
_INDEX = (-1, 1)  # what an adjusted index can be
_paper, _ours = Judge("spex", "paper", DATASETS), Judge("spex", "ours", DATASETS)


def spex_claims(records: pd.DataFrame, growth: pd.DataFrame) -> pd.DataFrame:
    quality, price, leaves = (
        untuned_means(records, experiment) for experiment in ("quality", "price", "leaves")
    )
    spectral, kmeans, kernel = (
        quality[quality["reference"] == name] for name in ("spectral", "k-means", "kernel k-means")
    )
    price = price[price["reference"] == "k-means"]
    carts = ["cart", "cart-weighted"]
    claims = [
        _leads(
            "With a spectral reference, SpEx-Clique has the best REF of the main tables' methods",
            *(spectral, "ref", "spex-clique", ["spex-knn", "cart"]),
        ),
        _leads(
            "With a spectral reference, SpEx-Clique also has a better REF than weighted CART",
            *(spectral, "ref", "spex-clique", ["cart-weighted"]),
        ),
        _leads(
            "With a k-means reference, EMN has the best REF",
            *(kmeans, "ref", "emn", ["spex-clique", *carts]),
        ),
        _leads(
            "With a k-means reference, EMN has the lowest price",
            *(price, "price", "emn", ["spex-clique", *carts]),
        ),
        _paper.share(
            "With a kernel k-means reference, Kernel IMM is often best",
            "share of datasets where no method of the paper has a higher REF",
            _is_best(kernel, "kernel-imm", ["spex-clique", *carts]),
            above=0.5,
        ),
        _leads("At 2k leaves, ExKMC leads in ARI", leaves, "ari", "exkmc", ["spex-clique", "cart"]),
        _leads(
            "At 2k leaves, SpEx-Clique leads in AMI",
            leaves,
            "ami",
            "spex-clique",
            ["exkmc", "cart"],
        ),
        Judge("spex", "paper").mean(
            "SpEx takes O(k d n log n) time",
            f"exponent of SpEx-Clique's CPU time in n, from {SIZES[0]:,} to {SIZES[1]:,} rows of "
            "blobs: 1.1 for n log n, and 2 for a quadratic sweep",
            growth["cpu_exponent"],
            below=1.5,  # about midway, so that a busy machine does not change the verdict
            bounds=None,
        ),
    ]
    # Where no lead shows, these tell a small difference from too little evidence.
    level = [
        _level("With a spectral reference", spectral, "ref", "cart-weighted"),
        _level("With a k-means reference", kmeans, "ref", "emn"),
        _level("At 2k leaves", leaves, "ari", "exkmc"),
        _level("At 2k leaves", leaves, "ami", "exkmc"),
    ]
    return pd.DataFrame([*claims, *level])


def _level(setting: str, means: pd.DataFrame, measure: str, rival: str) -> Verdict:
    return _ours.same(
        f"{setting}, spex-clique and {rival} are within .02 in {measure.upper()}",
        f"{measure.upper()} of spex-clique minus {rival}",
        values_of(means, measure, ["dataset"], method="spex-clique"),
        values_of(means, measure, ["dataset"], method=rival),
        margin=0.02,
    )


def _leads(
    claim: str, means: pd.DataFrame, measure: str, method: str, rivals: list[str]
) -> dict[str, Any]:
    """A method leads only if it beats every rival, so the row is that of its hardest one."""
    lower_wins = measure == "price"
    name = measure if lower_wins else measure.upper()
    rows = [
        _paper.beats(
            claim,
            f"{name} of {method} minus {rival}"
            + f" (the hardest of {', '.join(rivals)})" * (len(rivals) > 1),
            values_of(means, measure, ["dataset"], method=method),
            values_of(means, measure, ["dataset"], method=rival),
            lower_wins=lower_wins,
            bounds=None if lower_wins else _INDEX,
        )
        for rival in rivals
    ]
    sign = -1 if lower_wins else 1
    return min(rows, key=lambda row: (_WORST_FIRST.index(row["verdict"]), sign * row["estimate"]))


def _is_best(means: pd.DataFrame, method: str, rivals: list[str]) -> pd.Series:
    leads = [_differences(means, "ref", ["dataset"], method, rival) for rival in rivals]
    least = pd.concat(leads, axis=1).min(axis=1)
    return (least >= 0).astype(float).where(least.notna())


def _differences(
    rows: pd.DataFrame, measure: str, on: list[str], first: str, second: str
) -> pd.Series:
    ours, theirs = (values_of(rows, measure, on, method=method) for method in (first, second))
    differences = ours - theirs
    return differences.mask(differences.abs() < _ROUNDING, 0.0)
