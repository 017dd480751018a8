"""The LORE paper's claims against LIME and Anchor, and the README's for certified rules."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from whybox.bench.statistics.claims import Judge, Verdict, values_of
from whybox.bench.statistics.comparisons import ROW
from whybox.bench.statistics.intervals import DATASETS, design_of
from whybox.bench.studies.rules.estimates import at_best, counted, matched_coverage
from whybox.bench.studies.rules.measures import REAL_ROWS, TUNED

_paper, _ours = (
    Judge("rules", source, partial(design_of, by_class=True)) for source in ("paper", "ours")
)


def claims(
    records: pd.DataFrame, lime: pd.DataFrame, suite: pd.DataFrame, curves: pd.DataFrame
) -> pd.DataFrame:
    """`curves` has every precision that was asked for."""
    records = counted(records)
    found = [*_against_lime(lime), *_against_anchor(records)]
    if suite.empty:
        found += _of_certified(records, "On the selected datasets")
    else:
        found += _of_certified(counted(suite), "On the suite")
        found += _of_useful_coverage(counted(suite))
        found.append(_of_coverage(curves))
    return pd.DataFrame(found)


def _of(records: pd.DataFrame, measure: str, method: str = "certified") -> pd.Series:
    values = values_of(records, measure, ROW, method=method)
    return values.dropna() if measure == "stability" else values  # only a subset has it


def _against_lime(lime: pd.DataFrame) -> Iterator[Verdict]:
    best, paper = at_best(lime, "fidelity"), Judge("rules", "paper", design_of)
    usual = best.groupby(["dataset", "model", "method"])["fidelity"].transform("mean")
    of = partial(values_of, best.assign(spread=(best["fidelity"] - usual).abs()))
    on = ["dataset", "split", "model", "row"]
    yield paper.beats(
        "LORE's fidelity is higher than LIME's",
        "fidelity, lore minus lime",
        of("fidelity", on, method="lore"),
        of("fidelity", on, method="lime"),
    )
    yield paper.beats(
        "LORE's fidelity is steadier than LIME's",
        "absolute deviation of fidelity, lore minus lime",
        of("spread", on, method="lore"),
        of("spread", on, method="lime"),
        lower_wins=True,
    )


def _against_anchor(records: pd.DataFrame) -> Iterator[Verdict]:
    def both(part: pd.DataFrame, measure: str) -> tuple[pd.Series, pd.Series]:
        return _of(part, measure, "lore"), _of(part, measure, "anchor")

    for kind, where in (("own", "each on its own samples"), ("perturbation", "on a fresh sample")):
        yield _paper.same(
            f"LORE's precision is similar to Anchor's, {where}",
            f"{kind} precision, lore minus anchor",
            *both(records, f"{kind}_precision"),
            margin=0.05,
        )
    yield _paper.beats(
        "LORE covers more than Anchor",
        "held-out coverage, lore minus anchor",
        *both(records, "heldout_coverage"),
    )
    for (dataset, model), part in records.groupby(["dataset", "model"], sort=False):
        claim = f"LORE is more stable than Anchor: {dataset}, {model}"
        yield _paper.beats(claim, "Jaccard, lore minus anchor", *both(part, "stability"))


def _of_certified(records: pd.DataFrame, where: str) -> Iterator[Verdict]:
    of = partial(_of, records)
    yield _ours.share(
        f"{where}, certificates are true",
        "share of certified rules that fall short on fresh samples, in either precision",
        of("false_certificate"),
        below=0.05,
    )
    for peer in (TUNED, "lore", *REAL_ROWS):
        yield _ours.beats(
            f"{where}, certified rules hold more often on changed rows than those of {peer}",
            f"perturbation precision, certified minus {peer}",
            of("perturbation_precision"),
            of("perturbation_precision", peer),
        )


def _of_useful_coverage(suite: pd.DataFrame) -> Iterator[Verdict]:
    of = partial(_of, suite, "useful_coverage")
    for peer in (TUNED, "lore", *REAL_ROWS):
        yield _ours.beats(
            f"On the suite, certified rules have more useful coverage than those of {peer}",
            f"useful coverage, certified minus {peer}",
            of(),
            of(peer),
        )


def _of_coverage(suite: pd.DataFrame) -> Verdict:
    matched = matched_coverage(suite, "certified", TUNED)
    return Judge("rules", "ours", DATASETS).beats(
        "At equal precision, certified rules cover more than tuned Anchor's",
        f"held-out coverage on the suite, certified minus {TUNED}",
        matched["certified"],
        matched[TUNED],
    )
