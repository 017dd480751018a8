"""The LORE paper's claims against LIME and Anchor, and ours for the certified explainer."""

from collections.abc import Iterator
from functools import partial

import pandas as pd

from whybox.bench.statistics.claims import Judge, Verdict, values_of
from whybox.bench.statistics.comparisons import ROW
from whybox.bench.statistics.intervals import DATASETS, design_of
from whybox.bench.studies.rules.estimates import at_best, counted, matched_coverage
from whybox.bench.studies.rules.measures import FROZEN, REAL_ROWS, TUNED

_paper, _ours = (
    Judge("rules", source, partial(design_of, by_class=True)) for source in ("paper", "ours")
)


def claims(
    records: pd.DataFrame, lime: pd.DataFrame, suite: pd.DataFrame, curves: pd.DataFrame
) -> pd.DataFrame:
    """`curves` has every precision that was asked for."""
    records = counted(records)
    found = [*_against_lime(lime), *_against_anchor(records)]
    found += _of_certified(records, "On the selected datasets")
    found += _of_frozen_columns(records)
    if len(suite):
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
    yield _ours.share(f"{where}, rows are certified", "share of rows", of("certified"), above=0.97)
    yield _ours.share(
        f"{where}, certificates are true",
        "share of certified rules that fall short on fresh samples, in either precision",
        of("false_certificate"),
        below=0.05,
    )
    yield _ours.mean(
        f"{where}, certified rules hold on real rows",
        "held-out precision",
        of("heldout_precision"),
        above=0.93,
    )
    yield _ours.mean(f"{where}, certified rules are stable", "Jaccard", of("stability"), above=0.85)
    for other in ("anchor", "lore"):
        yield _ours.beats(
            f"{where}, certified rules are more stable than those of {other}",
            f"Jaccard, certified minus {other}",
            of("stability"),
            of("stability", other),
        )
    yield _ours.at_least_as_good(
        f"{where}, certified rules are no longer than tuned Anchor's",
        f"conditions, certified minus {TUNED}",
        of("conditions"),
        of("conditions", TUNED),
        lower_wins=True,
        bounds=None,
    )
    yield _ours.at_least_as_good(
        f"{where}, no more certified rules than tuned Anchor's cover no row",
        f"share that cover none, certified minus {TUNED}",
        of("covers_none"),
        of("covers_none", TUNED),
        lower_wins=True,
    )
    yield _ours.share(
        f"{where}, nearly every row gets a counterfactual",
        "share of rows",
        of("cf_found"),
        above=0.99,
    )
    for claim, passes in {
        "every counterfactual flips the model": of("cf_confirmed").dropna() == 1,
        "no counterfactual meets its own rule": of("cf_meets_rule").dropna() == 0,
        "counterfactuals change at most two features": of("cf_changes").dropna() <= 2,
    }.items():
        yield _ours.every(f"{where}, {claim}", "share of rows where that is so", passes)


def _of_frozen_columns(records: pd.DataFrame) -> Iterator[Verdict]:
    yield _ours.every(
        "No counterfactual changes a frozen column",
        "share of rows where none does",
        _of(records, "cf_violations", FROZEN).dropna() == 0,
    )
    claim = "Most rows get a counterfactual with the immutable columns frozen"
    yield _ours.share(claim, "share of rows", _of(records, "cf_found", FROZEN), above=0.95)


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
