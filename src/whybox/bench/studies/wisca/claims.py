"""The WISCA paper's claims and ours, each judged on the stored records."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from whybox.attributions.functions import BASELINES
from whybox.bench.statistics.claims import judge
from whybox.bench.studies.wisca import names
from whybox.bench.studies.wisca.names import AS_IS, HARD, PAPER_STYLE

Verdicts = Iterator[dict[str, Any]]
_SIGNED = [f"{name} (signed)" for name in BASELINES]
_COLUMNS = ["group", "task", *names.CASE, "kind", "method", "variant", "hit_rate", "precision_at_k"]


class _Results:
    """One measure of every method, on some of the cases."""

    def __init__(self, records: pd.DataFrame, measure: str = "hit_rate", **where: str) -> None:
        for column, value in where.items():
            records = records[records[column] == value]
        self.records, self.measure = records.set_index(names.CASE), measure
        self.explainers = list(records.loc[records["kind"] == names.EXPLAINER, "method"].unique())

    def __call__(self, method: str, variant: str = AS_IS) -> pd.Series:
        own = (self.records["method"] == method) & (self.records["variant"] == variant)
        return self.records.loc[own, self.measure].astype(float)

    def lead(self, values: pd.Series, rivals: list[str]) -> tuple[str, pd.Series]:
        """The rival that `values` lead by least, and that lead on each case that both ran on."""
        leads = {rival: values - self(rival) for rival in rivals}
        means = {rival: lead.mean() for rival, lead in leads.items() if lead.notna().any()}
        rival = min(means, key=means.__getitem__, default="none")
        return rival, leads.get(rival, values * np.nan)


def _judge(
    source: str, claim: str, measure: str, values: pd.Series, **limits: Any
) -> dict[str, Any]:
    datasets = values.index.get_level_values("dataset")
    return judge("wisca", source, claim, measure, values, strata=datasets, **limits)


_paper, _ours = partial(_judge, "paper"), partial(_judge, "ours")


def wisca_claims(
    measures: pd.DataFrame, scores: pd.DataFrame, findings: dict[str, str]
) -> pd.DataFrame:
    measures = measures.reindex(columns=_COLUMNS)
    scores = scores.reindex(columns=[*names.CASE, "method", "feature", "score"])
    verdicts = _on_synthetic_data(measures), _on_real_data(scores, findings), _of_faithful(measures)
    return pd.DataFrame([verdict for part in verdicts for verdict in part])


def _on_synthetic_data(measures: pd.DataFrame) -> Verdicts:
    for group in (PAPER_STYLE, HARD):
        hits = _Results(measures, group=group)
        for baselines, how in ((_SIGNED, "as the authors run them"), (BASELINES, "on magnitudes")):
            rival, lead = hits.lead(hits("wisca"), list(baselines))
            yield _paper(
                f"WISCA beats every baseline {how}, on the {group} sets",
                f"hit rate, less that of the best: {rival}",
                lead,
                above=0,
            )
        rival, lead = hits.lead(hits("wisca"), hits.explainers)
        yield _paper(
            f"WISCA tracks the best single explainer, on the {group} sets",
            f"hit rate, less that of the best: {rival}",
            lead,
            above=-0.01,
        )
        yield _paper(
            f"WISCA matches or beats the linear model, on the {group} sets",
            "hit rate, less that of the linear coefficients",
            hits("wisca") - hits(names.LINEAR),
            above=-0.01,
        )
    found = _Results(measures, "precision_at_k", group=PAPER_STYLE, task="regression")
    yield _paper(
        "In regression, WISCA finds every expected feature for every model",
        "precision at k, on the paper-style sets",
        found("wisca"),
        above=1,
        strict=False,
    )
    rival, _ = found.lead(found("wisca"), _SIGNED)
    yield _paper(
        "In regression, no baseline finds them all",
        f"precision at k of the best, {rival}, on the paper-style sets",
        found(rival),
        below=1,
    )
    hits = _Results(measures, group=PAPER_STYLE, task="classification")
    voting, wisca = hits("voting (signed)"), hits("wisca")
    yield _paper(
        "In classification, voting is close to WISCA",
        "hit rate of voting (signed), less WISCA's, on the paper-style sets",
        voting - wisca,
        above=-0.05,
        below=0.05,
    )
    yield _paper(
        "In classification, voting varies more than WISCA",
        "distance of a hit rate from its mean: voting (signed), less WISCA",
        (voting - voting.mean()).abs() - (wisca - wisca.mean()).abs(),
        above=0,
    )
    hits = _Results(measures, group=PAPER_STYLE)
    for mean in ("geometric", "harmonic"):
        measure, own = (
            f"hit rate of {mean} (signed) on the paper-style sets",
            hits(f"{mean} (signed)"),
        )
        yield _paper(f"The {mean} mean fails outright", measure, own, below=0.5)
        yield _paper(
            f"The {mean} mean falls short of WISCA",
            f"{measure}, less WISCA's",
            own - hits("wisca"),
            below=0,
        )


def _on_real_data(scores: pd.DataFrame, findings: dict[str, str]) -> Verdicts:
    for dataset, feature in findings.items():
        own = scores[(scores["dataset"] == dataset) & (scores["method"] == "wisca")]
        own = own.set_index(names.CASE)
        first = own["score"].groupby(names.CASE).rank(method="max", ascending=False) == 1
        yield _paper(
            f"On {dataset}, WISCA ranks {feature} first",
            "share of models and seeds where it does",
            first[own["feature"] == feature].astype(float),
            binary=True,
            above=0.5,
        )


def _of_faithful(measures: pd.DataFrame) -> Verdicts:
    hard, easy = (_Results(measures, group=group) for group in (HARD, PAPER_STYLE))
    for rival in ("wisca", "wisca (signed)"):
        yield _ours(
            f"On the hard sets, faithful beats {rival} by .03",
            f"hit rate, less that of {rival}",
            hard("faithful") - hard(rival),
            above=0.03,
            strict=False,
        )
    rival, lead = hard.lead(hard("faithful"), hard.explainers)
    yield _ours(
        "On the hard sets, faithful is within .01 of the best single explainer",
        f"hit rate, less that of the best: {rival}",
        lead,
        above=-0.01,
        strict=False,
    )
    for variant in (names.RANDOM_GLOBAL, names.RANDOM_LOCAL):
        yield _ours(
            f"faithful loses at most .01 when a {variant} explainer joins the panel",
            "change in hit rate on the hard sets",
            hard("faithful", variant) - hard("faithful"),
            above=-0.01,
            strict=False,
        )
    yield _ours(
        "On the paper-style sets, faithful is no worse than WISCA",
        "hit rate, less that of wisca",
        easy("faithful") - easy("wisca"),
        above=0,
        strict=False,
    )
    for variant in (names.NO_SHAP, names.SHAP_SCRAMBLED):
        others = [name for name in hard.explainers if name != names.SHAP]
        rival, lead = hard.lead(hard("faithful", variant), others)
        yield _ours(
            f"With {variant}, faithful stays within .02 of the best remaining explainer",
            f"hit rate on the hard sets, less that of the best: {rival}",
            lead,
            above=-0.02,
            strict=False,
        )
