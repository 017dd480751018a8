"""The LORE paper's claims against LIME and Anchor, and ours for the certified explainer."""

from functools import partial
from typing import Any

import pandas as pd

from whybox.bench.statistics.claims import judge, paired
from whybox.bench.studies.rules.estimates import at_best
from whybox.bench.studies.rules.methods import FROZEN

_ROW = ["dataset", "prediction", "model", "row"]
_COVERAGE_FACTOR = 1.25


def claims(records: pd.DataFrame, lime: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame([*_against_lime(lime), *_against_anchor(records), *_ours(records)])


def _judged(
    source: str, claim: str, measure: str, values: pd.Series, **limits: Any
) -> dict[str, Any]:
    """Each dataset's predicted classes weigh the same."""
    strata = [f"{dataset}/{prediction}" for dataset, prediction, *_ in values.index]
    return judge("rules", source, claim, measure, values, strata=strata, **limits)


def _difference(records: pd.DataFrame, measure: str, first: str, second: str) -> pd.Series:
    differences = paired(records, measure, _ROW, "method", first, second)
    return (
        differences.dropna() if measure == "stability" else differences
    )  # which is only measured on a subset


def _against_lime(lime: pd.DataFrame) -> list[dict[str, Any]]:
    best = at_best(lime, "fidelity")
    usual = best.groupby(["dataset", "model", "method"])["fidelity"].transform("mean")
    best = best.assign(spread=(best["fidelity"] - usual).abs())
    difference = partial(
        paired, best, on=["dataset", "model", "row"], by="method", first="lore", second="lime"
    )
    paper = partial(judge, "rules", "paper")
    return [
        paper(
            "LORE's fidelity is higher than LIME's",
            "fidelity, lore minus lime",
            difference("fidelity"),
            above=0,
        ),
        paper(
            "LORE's fidelity is steadier than LIME's",
            "absolute deviation of fidelity, lore minus lime",
            difference("spread"),
            below=0,
        ),
    ]


def _against_anchor(records: pd.DataFrame) -> list[dict[str, Any]]:
    paper, difference = (
        partial(_judged, "paper"),
        partial(_difference, first="lore", second="anchor"),
    )
    similar = {"above": -0.05, "below": 0.05}
    return [
        paper(
            "LORE's precision is similar to Anchor's, each on its own samples",
            "own precision, lore minus anchor",
            difference(records, "own_precision"),
            **similar,
        ),
        paper(
            "LORE's precision is similar to Anchor's, on common ground",
            "perturbation precision, lore minus anchor",
            difference(records, "perturbation_precision"),
            **similar,
        ),
        paper(
            "LORE covers more than Anchor",
            "held-out coverage, lore minus anchor",
            difference(records, "heldout_coverage"),
            above=0,
        ),
        *(
            paper(
                f"LORE is more stable than Anchor: {dataset}, {model}",
                "Jaccard, lore minus anchor",
                difference(group, "stability"),
                above=0,
            )
            for (dataset, model), group in records.groupby(["dataset", "model"], sort=False)
        ),
    ]


def _ours(records: pd.DataFrame) -> list[dict[str, Any]]:
    ours = partial(_judged, "ours", strict=False)

    def own(part: pd.DataFrame, measure: str, method: str = "certified") -> pd.Series:
        return part[part["method"] == method].set_index(_ROW)[measure]

    def achieved(part: pd.DataFrame, measure: str, method: str = "certified") -> pd.Series:
        """A row that the method failed on got no certificate and no counterfactual."""
        return own(part, measure, method).mask(own(part, "failure", method) != "", 0.0)

    def difference(measure: str, other: str) -> pd.Series:
        return _difference(records, measure, "certified", other)

    found = [
        ours(
            "Certificates are true",
            "share of certified rules under their precision on a fresh sample",
            own(records, "false_certificate"),
            binary=True,
            below=0.05,
        ),
        ours(
            "Certified rules are no longer than Anchor's",
            "conditions, certified minus anchor",
            difference("conditions", "anchor"),
            below=0,
        ),
        ours(
            "No more certified rules than Anchor's cover no row",
            "share that cover none, certified minus anchor",
            difference("covers_none", "anchor"),
            below=0,
        ),
        ours(
            "Certified rules are stable", "Jaccard", own(records, "stability").dropna(), above=0.85
        ),
        *(
            _judged(
                "ours",
                f"Certified rules are more stable than those of {other}",
                f"Jaccard, certified minus {other}",
                difference("stability", other),
                above=0,
            )
            for other in ("anchor", "lore")
        ),
        ours(
            "Every counterfactual flips the model",
            "share that flip",
            own(records, "cf_confirmed"),
            above=1,
        ),
        ours(
            "No counterfactual changes a frozen column",
            "share that do",
            own(records, "cf_violations", FROZEN),
            below=0,
        ),
        ours(
            "Nearly every row gets a counterfactual",
            "share of rows",
            achieved(records, "cf_found"),
            binary=True,
            above=0.99,
        ),
        ours(
            "Most rows get one with the immutable columns frozen",
            "share of rows",
            achieved(records, "cf_found", FROZEN),
            binary=True,
            above=0.95,
        ),
        ours(
            "Counterfactuals are as near as LORE's that flip",
            "distance, certified minus lore",
            difference("cf_distance", "lore"),
            below=0,
        ),
        ours(
            "Counterfactuals change at most two features",
            "features changed",
            own(records, "cf_changes"),
            below=2,
        ),
    ]
    for (dataset, prediction), part in records.groupby(["dataset", "prediction"]):
        where = f"{dataset}, {prediction}"
        margin = own(part, "heldout_coverage") - _COVERAGE_FACTOR * own(
            part, "heldout_coverage", "anchor"
        )
        precision = own(part, "heldout_precision")
        found += [
            ours(
                f"Rows are certified: {where}",
                "share of rows",
                achieved(part, "certified"),
                binary=True,
                above=0.95,
            ),
            ours(
                f"Certified rules hold on real rows: {where}",
                "held-out precision",
                precision,
                # Narrow rules are all right or all wrong, and a bootstrap of ones has no width.
                binary=precision.dropna().isin([0, 1]).all(),
                above=0.93,
            ),
            ours(
                f"Certified rules cover more than Anchor's: {where}",
                f"held-out coverage, certified minus {_COVERAGE_FACTOR} times anchor",
                margin,
                above=0,
            ),
        ]
    return found
