"""The result of an audit, its tables and its JSON (docs/formats.md)."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import pandas as pd

from whybox.auditing import words
from whybox.auditing.common_reasons import CommonReason
from whybox.auditing.direct import ChangedBy
from whybox.auditing.error_rates import ERROR_MEASURES
from whybox.auditing.estimates import Measured, Measurement
from whybox.auditing.grouping import Combination
from whybox.auditing.proxies import Proxy
from whybox.core.stored import Stored
from whybox.data.frames import Value
from whybox.display.sections import sections_fragment, sections_page, sections_text
from whybox.models.outcome import Outcome

MEASURES = ("rate", "ratio", "changed", "gained", "lost", "way_out", "cost", "changes")

Kind = Literal["rate", "true_positive_rate", "false_positive_rate", "direct", "proxy"]
# The other two error rates are 1 less these, so they differ when these do.
_TESTED_RATIOS: dict[Kind, str] = {
    "rate": "ratio",
    "true_positive_rate": "true_positive_ratio",
    "false_positive_rate": "false_positive_ratio",
}


@dataclass(frozen=True)
class GroupReport:
    """One group's measurements. One that is undefined is None, as are all of a small group's."""

    group: Value | Combination
    rows: int
    too_small: bool
    explained: int  # the unfavourable decisions behind `reasons`, `way_out`, `cost` and `changes`
    rate: Measured | None  # of favourable decisions
    ratio: Measured | None  # to the best group's rate
    changed: Measured | None  # the share whose decision differs in some other group
    gained: Measured | None  # the part of that in which it becomes favourable
    lost: Measured | None
    way_out: Measured | None
    cost: Measured | None  # the mean, among those who have a way out
    changes: Measured | None
    reasons: tuple[CommonReason, ...]
    proxies: tuple[Proxy, ...]
    impossible: int = 0  # of the explained rows, those that are proved to have no way out
    changed_by: tuple[ChangedBy, ...] = ()  # where the groups combine columns
    positives: int | None = None  # rows whose true outcome is the favourable one
    negatives: int | None = None  # rows with any other that is known
    true_positive_rate: Measured | None = None
    true_positive_ratio: Measured | None = None  # each ratio is to the highest of its rate
    false_negative_rate: Measured | None = None
    false_negative_ratio: Measured | None = None
    false_positive_rate: Measured | None = None
    false_positive_ratio: Measured | None = None
    true_negative_rate: Measured | None = None
    true_negative_ratio: Measured | None = None


class Finding(NamedTuple):
    kind: Kind
    group: Value | Combination
    column: Any  # that of the groups, or the one of them that changes decisions, or the proxy
    estimate: Measurement  # the ratio, the share changed, or the proxy's effect


@dataclass(frozen=True)
class Audit(Stored):
    """How a model treats each group. It holds measurements, and no legal conclusion."""

    FORMAT = "whybox.audit"
    VERSION = 2  # from 2, reasons come from attributions, and a group may be a combination

    column: Value | Combination
    favourable: Value
    groups: tuple[GroupReport, ...]
    model_gets_column: bool
    min_rows: int
    notes: tuple[str, ...]
    outcome: Outcome = field(repr=False)
    has_outcomes: bool = False
    weighted: bool = False
    reasons_from: Literal["attributions", "rules"] = "attributions"

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        older = {"reasons_from": "rules"} if stored["version"] == 1 else {}
        return super()._from_fields(stored | older)

    @property
    def findings(self) -> list[Finding]:
        """The differences that chance does not explain.

        Where groups are treated alike, there is one in at most 5% of audits.
        """
        found = []
        for g in self.groups:
            ratios = [
                Finding(kind, g.group, self.column, ratio)
                for kind, name in _TESTED_RATIOS.items()
                if (ratio := getattr(g, name))
            ]
            found += [finding for finding in ratios if finding.estimate.high < 1]
            if g.changed and g.changed.value:
                causes = [(c.column, c.share) for c in g.changed_by if c.share.value]
                found += [
                    Finding("direct", g.group, *cause)
                    for cause in causes or [(self.column, g.changed)]
                ]
            found += [Finding("proxy", g.group, p.column, p.effect) for p in g.proxies]
        return found

    def to_frame(self) -> pd.DataFrame:
        """One line a group. Each measure has `_low` and `_high` beside it."""
        records = [
            {"rows": g.rows, "too_small": g.too_small}
            | _measures(g, MEASURES)
            | {
                "explained": g.explained,
                "impossible": g.impossible,
                "reasons": ", ".join(str(reason.column) for reason in g.reasons),
                "proxies": ", ".join(str(proxy.column) for proxy in g.proxies),
            }
            | (_error_measures(g) if self.has_outcomes else {})
            for g in self.groups
        ]
        labels = [g.group for g in self.groups]
        if isinstance(self.column, tuple):
            return pd.DataFrame(records, pd.MultiIndex.from_tuples(labels, names=self.column))
        return pd.DataFrame(records, pd.Index(labels, name=self.column))

    def findings_frame(self) -> pd.DataFrame:
        """One line a finding."""
        lines = [(f.kind, f.group, f.column, *f.estimate) for f in self.findings]
        return pd.DataFrame(lines, columns=["kind", "group", "column", *_spread("estimate", None)])

    def reasons_frame(self) -> pd.DataFrame:
        """One line for each common reason of each group."""
        lines = [
            (g.group, r.column, str(r.example), *r.share) for g in self.groups for r in g.reasons
        ]
        return pd.DataFrame(lines, columns=["group", "column", "example", *_spread("share", None)])

    def proxies_frame(self) -> pd.DataFrame:
        """One line for each proxy of each group."""
        lines = [
            (g.group, p.column, p.separation, *p.effect) for g in self.groups for p in g.proxies
        ]
        names = ["group", "column", "separation", *_spread("effect", None)]
        return pd.DataFrame(lines, columns=names)

    def to_html(self) -> str:
        """A page that needs no other file."""
        return sections_page(words.sections(self), "How the model treats each group")

    def __str__(self) -> str:
        return sections_text(words.sections(self))

    def _repr_html_(self) -> str:
        return sections_fragment(words.sections(self))


def _measures(report: GroupReport, names: tuple[str, ...]) -> dict[str, float]:
    return {k: v for name in names for k, v in _spread(name, getattr(report, name)).items()}


def _error_measures(report: GroupReport) -> dict[str, Any]:
    counts = [np.nan] * 2 if report.too_small else [report.positives, report.negatives]
    return {"positives": counts[0], "negatives": counts[1], **_measures(report, ERROR_MEASURES)}


def _spread(name: str, estimate: Measurement | None) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [np.nan] * 3, strict=True))
