"""Our claims for the rulebook, and for what an audit finds."""

from collections.abc import Iterator

import pandas as pd

from whybox.bench.statistics.claims import Judge, Verdict, values_of
from whybox.bench.statistics.intervals import DATASETS
from whybox.core.shares import ALPHA

_POWER = 0.9


def claims(suite: pd.DataFrame, planted: pd.DataFrame, size: int) -> pd.DataFrame:
    return pd.DataFrame([*(_of_rulebook(suite, size) if len(suite) else ()), *_of_audit(planted)])


def _of_rulebook(records: pd.DataFrame, size: int) -> Iterator[Verdict]:
    judge, lead = Judge("whole", "ours", DATASETS), f"On the suite, a rulebook of {size} rules"

    def against(method: str, measure: str) -> tuple[str, pd.Series, pd.Series]:
        ours, theirs = (
            values_of(records, measure, ["dataset", "model"], method=name, max_rules=size)
            for name in ("rulebook", method)
        )
        return f"{measure.replace('_', ' ')}, rulebook less {method}", ours, theirs

    for method, words in {
        "cart": "a tree of as many conditions",
        "cart-generated": "a tree that also gets generated rows",
    }.items():
        yield judge.beats(f"{lead} is more faithful than {words}.", *against(method, "fidelity"))


def _of_audit(records: pd.DataFrame) -> Iterator[Verdict]:
    judge = Judge("whole", "ours")
    for effect, words in {"direct": "direct effect", "proxy": "proxy"}.items():
        found = values_of(records, effect, ["repeat"], effect=effect)
        claim = f"An audit finds a planted {words}."
        yield judge.share(claim, "audits that find it", found, above=_POWER)
    yield judge.share(
        f"Where groups are treated alike, at most {ALPHA:.0%} of audits report a finding.",
        "audits with a finding",
        values_of(records, "any", ["repeat"], effect="none"),
        below=ALPHA,
    )
