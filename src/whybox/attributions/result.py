"""How much each column counted toward one decision."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import zip_longest
from math import fsum, hypot
from typing import TYPE_CHECKING, Any, Literal, Self

import pandas as pd

from whybox.attributions import words
from whybox.attributions.players import Player
from whybox.attributions.queried import LEADING
from whybox.core.declared import from_data, to_data
from whybox.core.stored import Stored
from whybox.counterfactuals.recourse import StoredRow
from whybox.data.frames import Value
from whybox.data.layout import Layout, StoredLayout
from whybox.display.described import Described
from whybox.display.description import Section
from whybox.display.html import as_page
from whybox.models.outcome import Outcome

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BASELINES = ("other", "cutoff", "all")
_TIED = 2.0  # standard errors within which two estimates cannot be told apart


@dataclass(frozen=True)
class Reason:
    """A column or group that counted toward the row's decision.

    Attributes:
        feature: Its name.
        contribution: How much it counted.
        text: A sentence with the row's value and the usual one, or your own wording.
        protected: Whether it is, or holds, one of the `protected` columns.
        rank: Its place, from 1. Estimates within two standard errors of each other share one.
    """

    feature: Hashable
    contribution: float
    text: str
    protected: bool
    rank: int

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True)
class Attribution(Stored, Described):
    """The model's decision on one row, and each column's signed share in it.

    With no row to compare with, there are no contributions; `value`, `base` and `scale` are `None`;
    and `notes` says why.

    Attributes:
        prediction: The decision.
        score: The probability or number behind the decision, or `None` if the model gives labels
            only.
        against: The decisions of the rows that this one is compared with.
        n_reference: How many those rows are.
        baseline: Which of the rows with those decisions they are: `"other"`, `"cutoff"` or `"all"`.
        scale: What is shared out: `"log-odds"`, `"margin"`, `"probability"`, `"prediction"` or
            `"decision"`. It is turned so that it grows toward the row's decision.
        base: The mean of those rows on that scale.
        cutoff: The score on that scale at which the decision changes, or `None` if no one score
            parts the decisions.
        notes: What a reader must know.
        queries: How many rows the model was asked about.
        players: The columns and groups that get a contribution, with the usual values of those
            that counted.
        shares: The numbers of `contributions`, in the order of `players`.
        share_errors: The numbers of `errors`, in the same order.
        outcome: How the decision is made, with the `threshold`, `positive`, `tolerance` and
            `between` that were given.
        values: The row's values, in the order of its columns. `row` has them as a table.
        layout: The names and dtypes of those columns, which is for whybox's own use.
    """

    FORMAT = "whybox.attribution"

    prediction: Value
    values: StoredRow = field(repr=False)
    layout: StoredLayout = field(repr=False, compare=False)
    score: float | None = None
    outcome: Outcome = field(default_factory=Outcome, repr=False)
    against: tuple[Value, ...] = ()
    n_reference: int = 0
    scale: str | None = None
    base: float | None = None
    players: tuple[Player, ...] = field(default=(), repr=False)
    shares: tuple[float, ...] = field(default=(), repr=False)
    share_errors: tuple[float, ...] | None = field(default=None, repr=False)
    queries: int = 0
    notes: tuple[str, ...] = ()
    baseline: Literal["other", "cutoff", "all"] = "other"
    cutoff: float | None = None

    @property
    def contributions(self) -> pd.Series:
        """A Series by column or group. A positive one pushed toward the row's decision."""
        return self._by_player(self.shares, "contribution")

    @property
    def errors(self) -> pd.Series | None:
        """The standard error of each contribution, or None where they are exact."""
        return None if self.share_errors is None else self._by_player(self.share_errors, "error")

    @property
    def exact(self) -> bool:
        """Whether the contributions are exact, and not estimates."""
        return self.share_errors is None

    @property
    def value(self) -> float | None:
        """The row's own score on `scale`: `base` plus the contributions."""
        return None if self.base is None else self.base + fsum(self.shares)

    @cached_property
    def reasons(self) -> tuple[Reason, ...]:
        """What counted toward the decision, strongest first."""
        shares, errors = self.shares, self.share_errors or (0.0,) * len(self.shares)
        order = self._strongest_first()
        ranks = [1] * bool(order)
        for place, k in enumerate(order[1:], 2):
            first = order[ranks[-1] - 1]  # of those that share the last rank
            tied = shares[first] - shares[k] <= _TIED * hypot(errors[first], errors[k])
            ranks.append(ranks[-1] if tied else place)
        return tuple(
            Reason(p.name, shares[k], words.reason_text(self, p), p.protected, rank)
            for k, rank in zip(order, ranks, strict=True)
            for p in [self.players[k]]
        )

    def _strongest_first(self) -> list[int]:
        counted = [k for k, share in enumerate(self.shares) if share > 0]
        return sorted(counted, key=self.shares.__getitem__, reverse=True)

    @property
    def row(self) -> pd.DataFrame:
        """The explained row, as a one-row DataFrame."""
        return self.layout.frame(self.values)

    def plot(self, most: int | None = None) -> "Figure":
        """Draw a waterfall from `base` to `value`, with the `cutoff`.

        Args:
            most: The number of bars, of which the last then joins the smallest contributions. By
                default each has its own, up to 40.

        Returns:
            A matplotlib figure.
        """
        from whybox.attributions.plots import waterfall

        return waterfall(self, most)

    def to_html(self, about: Sequence[str] = (), notices: Sequence[str] = ()) -> str:
        """Make a page that needs no other file.

        Args:
            about: Lines that describe the model and the data.
            notices: Choices that were made along the way.

        Returns:
            The page's HTML.
        """
        return as_page(self._sections(), "Why this decision", about, notices)

    def _sections(self, X: Any = None) -> list[Section]:
        return words.sections(self)

    def own_values(self, player: Player) -> dict[Hashable, Value]:
        """Give the row's value in each column of a player.

        Args:
            player: One of `players`.
        """
        return player.values_in(self._cells)

    @cached_property
    def _cells(self) -> dict[Hashable, Value]:
        return dict(zip(self.layout.names, self.values, strict=True))

    def _by_player(self, numbers: tuple[float, ...], name: str) -> pd.Series:
        names = pd.Index([player.name for player in self.players], tupleize_cols=False)
        return pd.Series(numbers, names, float, name)

    def _fields(self) -> dict[str, Any]:
        """With what follows from the fields, for readers that are not whybox."""
        return to_data(self) | {
            "value": self.value,
            "exact": self.exact,
            "reasons": [to_data(reason) for reason in self.reasons],
            "columns": self.layout.to_list([self.values]),
        }

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        Layout.from_list(stored["columns"]).checked(stored["row"])
        players = [{"columns": [{"feature": p["name"]}]} | p for p in stored.get("players", ())]
        result = from_data(stored | {"layout": stored["columns"], "players": players}, cls)
        for player, *_ in zip(
            result.players, result.shares, result.share_errors or result.shares, strict=True
        ):
            words.reason_text(result, player)  # raises where a player does not fit the row
        if bool(result.players) == (result.base is None or result.scale not in words.SCALES):
            raise ValueError("it must have players, a base and a known scale, or none of them")
        return result

    def _record(self) -> dict[str, Any]:
        record: dict[str, Any] = {"prediction": self.prediction, "score": self.score}
        counted = [self.players[k] for k in self._strongest_first()]
        for place, player in zip_longest(range(1, LEADING + 1), counted[:LEADING]):
            record[f"feature_{place}"] = str(player.name) if player else ""
            record[f"reason_{place}"] = words.reason_text(self, player) if player else ""
        return record | {
            "protected": ", ".join(str(player.name) for player in counted if player.protected),
            "toward": self.prediction if self.players else None,
            "scale": self.scale,
            "base": self.base,
            "value": self.value,
            "exact": self.exact if self.players else None,
            "queries": self.queries,
            "notes": " ".join(self.notes),
            **{f"contribution_{p.name}": s for p, s in zip(self.players, self.shares, strict=True)},
        }

    def _counterfactual_records(self) -> list[dict[str, Any]]:
        return []
