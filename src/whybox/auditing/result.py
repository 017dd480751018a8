"""The result of an audit, its tables and its JSON (docs/formats.md)."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd

from whybox.auditing import words
from whybox.auditing.estimates import Measured, Measurement
from whybox.auditing.proxies import Proxy
from whybox.auditing.refused import CommonReason
from whybox.core.stored import Stored
from whybox.data.frames import Value
from whybox.display.sections import sections_fragment, sections_page, sections_text
from whybox.models.outcome import Outcome

MEASURES = ("rate", "ratio", "changed", "gained", "lost", "way_out", "cost", "changes")


@dataclass(frozen=True)
class GroupReport:
    """One group's measurements. One that is undefined is None, as are all of a small group's."""

    group: Value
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


class Finding(NamedTuple):
    kind: Literal["rate", "direct", "proxy"]
    group: Value
    column: Any
    estimate: Measurement  # the ratio, the share changed, or the proxy's effect


@dataclass(frozen=True)
class Audit(Stored):
    """How a model treats each group. It holds measurements, and no legal conclusion."""

    FORMAT = "whybox.audit"

    column: Hashable
    favourable: Value
    groups: tuple[GroupReport, ...]
    model_gets_column: bool
    min_rows: int
    notes: tuple[str, ...]
    outcome: Outcome = field(repr=False)

    @property
    def findings(self) -> list[Finding]:
        """The differences that chance does not explain.

        Where groups are treated alike, there is one in at most 5% of audits.
        """
        found = []
        for g in self.groups:
            if g.ratio and g.ratio.high < 1:
                found.append(Finding("rate", g.group, self.column, g.ratio))
            if g.changed and g.changed.value:
                found.append(Finding("direct", g.group, self.column, g.changed))
            found += [Finding("proxy", g.group, p.column, p.effect) for p in g.proxies]
        return found

    def to_frame(self) -> pd.DataFrame:
        """One line a group. Each measure has `_low` and `_high` beside it."""
        records = [
            {"rows": g.rows, "too_small": g.too_small}
            | {k: v for name in MEASURES for k, v in _spread(name, getattr(g, name)).items()}
            | {
                "explained": g.explained,
                "reasons": ", ".join(str(reason.column) for reason in g.reasons),
                "proxies": ", ".join(str(proxy.column) for proxy in g.proxies),
            }
            for g in self.groups
        ]
        return pd.DataFrame(records, pd.Index([g.group for g in self.groups], name=self.column))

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


def _spread(name: str, estimate: Measurement | None) -> dict[str, float]:
    return dict(zip((name, f"{name}_low", f"{name}_high"), estimate or [np.nan] * 3, strict=True))
