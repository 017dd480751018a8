"""One row's whole answer, and its JSON (docs/formats.md)."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self, TypeVar

import pandas as pd

from whybox.attributions.result import Attribution, Reason
from whybox.core.declared import Pairs, from_data, to_data
from whybox.core.errors import InputError
from whybox.core.stored import Stored
from whybox.counterfactuals.recourse import Recourse
from whybox.counterfactuals.result import Counterfactual
from whybox.data.frames import Value
from whybox.data.rule import Rule
from whybox.display.described import Described
from whybox.display.description import Section
from whybox.display.html import as_page
from whybox.display.text import as_text
from whybox.explainer import words
from whybox.explainer.letter import letter_of
from whybox.rules.explanation import Explanation

if TYPE_CHECKING:
    from matplotlib.figure import Figure

PARTS = ("reasons", "counterfactuals", "rule")
Part = TypeVar("Part", bound=Any)


@dataclass(frozen=True)
class Audience:
    """What an answer's sentences and its letter need of the settings."""

    favourable: Value = None
    labels: Pairs[str] = field(default_factory=dict)
    advised: bool = False  # the user has said what may change, so a letter may give a change
    # For each quantity, how far from the usual value a letter starts to call it high or low.
    notable: Pairs[float] = field(default_factory=dict)


@dataclass(frozen=True, repr=False)
class Answer(Stored, Described):
    """The model's decision on one row: why, what would change it, and when it holds.

    A part that was not asked for is empty, `None` or false.

    Attributes:
        parts: Those that were asked for, of `"reasons"`, `"counterfactuals"` and `"rule"`.
        attribution: The `Attribution` behind the reasons, with its scale, base and errors.
    """

    FORMAT = "whybox.answer"

    parts: tuple[str, ...]
    attribution: Attribution | None
    _found: Explanation | Recourse  # the decision, with the counterfactuals and rule if any
    _audience: Audience

    @property
    def prediction(self) -> Value:
        """The decision."""
        return self._found.prediction

    @property
    def score(self) -> float | None:
        """The probability or number behind the decision, or `None` for a model with labels only."""
        return self._found.score

    @property
    def reasons(self) -> tuple[Reason, ...]:
        """What counted toward the decision, strongest first."""
        return self.attribution.reasons if self.attribution else ()

    @property
    def contributions(self) -> pd.Series:
        """A Series by column or group. A positive one pushed toward the row's decision."""
        a = self.attribution
        return a.contributions if a else pd.Series(dtype=float, name="contribution")

    @property
    def counterfactuals(self) -> tuple[Counterfactual, ...]:
        """Each change that gives another decision, with the least effort first."""
        return self._found.counterfactuals

    @property
    def optimal(self) -> bool:
        """Whether the first counterfactual is proved to take the least effort."""
        return self._found.optimal

    @property
    def impossible(self) -> bool:
        """Whether it is proved that the limits allow no counterfactual."""
        return self._found.impossible

    @property
    def explanation(self) -> Explanation | None:
        """The `Explanation` behind the rule, with its precisions and coverage."""
        return self._found if isinstance(self._found, Explanation) else None

    @property
    def rule(self) -> Rule | None:
        """The `Rule` under which the model is expected to decide the same."""
        return self.explanation.rule if self.explanation else None

    @property
    def certified(self) -> bool:
        """Whether the rule was shown to reach the precision that was asked for."""
        return bool(self.explanation and self.explanation.certified)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        """What you must know before you use the answer, such as that a main reason is protected."""
        a = self.attribution
        of_reasons = (*words.protected_notes(a), *a.notes) if a else ()
        return tuple(dict.fromkeys((*of_reasons, *self._found.notes)))

    @property
    def row(self) -> pd.DataFrame:
        """The explained row, as a one-row DataFrame."""
        return self._found.row

    def letter(self, template: Any = None) -> str:
        """Write to the person whom the row is about.

        The letter has the decision, and at most four reasons unless the decision is `favourable`.
        It gives one change, if `changeable` or `immutable` has said what a person can change.

        Args:
            template: A Jinja template, as text, a `Path` or a `jinja2.Template`. It gets
                `decision`, `favoured`, `adverse`, `reasons`, `usual`, `changes`, `follows` and
                `new_decision`.

        Returns:
            Plain text.
        """
        return letter_of(self, self._with_reasons("A letter"), template)

    def details(self) -> str:
        """Give the statistics as text: every contribution, and how sure each other part is."""
        return as_text(words.details(self))

    def plot(self, most: int | None = None) -> "Figure":
        """Draw the contributions as a waterfall, with the cut-off between the decisions.

        Args:
            most: The number of bars, of which the last then joins the smallest contributions. By
                default each has its own, up to 40.

        Returns:
            A matplotlib figure.
        """
        return self._with_reasons("A waterfall").plot(most)

    def to_html(self, X: Any = None) -> str:
        """Make a page that needs no other file.

        Args:
            X: The reference data. With it, each condition and change is drawn against its column.

        Returns:
            The page's HTML.
        """
        return as_page(self._sections(X), "Why the model decided so")

    def __repr__(self) -> str:
        return f"Answer(prediction={self.prediction!r}, score={self.score!r}, parts={self.parts!r})"

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))

    def _sections(self, X: Any = None) -> list[Section]:
        return words.sections(self, X)

    def _with_reasons(self, what: str) -> Attribution:
        if self.attribution is None:
            raise InputError(f'{what} needs the reasons. Add "reasons" to parts.')
        return self.attribution

    def _record(self) -> dict[str, Any]:
        """`reason_1` is a signed reason here, so the rule's are called its conditions."""
        if (a := self.attribution) and self.parts == ("reasons",):
            return a._record() | {"notes": " ".join(self.notes)}
        found = self._found._record()
        if "counterfactuals" not in self.parts:
            for key in self._found._summary_record():
                del found[key]
        record = a._record() if a else {}
        shares = {k: record.pop(k) for k in list(record) if k.startswith("contribution_")}
        record |= {k.replace("reason", "condition"): v for k, v in found.items()}
        queries = self._found.queries + (a.queries if a else 0)
        del record["queries"], record["notes"]  # which come last
        return record | {"queries": queries, "notes": " ".join(self.notes)} | shares

    def _counterfactual_records(self) -> list[dict[str, Any]]:
        return self._found._counterfactual_records()

    def _fields(self) -> dict[str, Any]:
        stored = {
            "conditions" if k == "reasons" else k: v for k, v in self._found._fields().items()
        }
        return stored | {
            "parts": list(self.parts),
            "reasons": [to_data(reason) for reason in self.reasons],
            "attribution": _briefly(self.attribution) if self.attribution else None,
            "audience": to_data(self._audience),
        }

    def _as_explanation(self) -> dict[str, Any]:
        """For the command line, whose JSON opens as an `Explanation` too."""
        return self.to_dict() | (self.explanation.to_dict() if self.explanation else {})

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Rebuild an answer from plain data.

        Args:
            stored: What `to_dict` or `whybox explain --json` gave.
        """
        if isinstance(stored, dict) and "parts" in stored:
            kind = stored.get("format"), stored.get("version")
            if kind == (Explanation.FORMAT, Explanation.VERSION):
                stored = stored | {"format": cls.FORMAT, "version": 1, "reasons": []}
        return super().from_dict(stored)

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        parts, audience = tuple(stored["parts"]), from_data(stored["audience"], Audience)
        if not parts or parts != tuple(part for part in PARTS if part in parts):
            raise ValueError(f"its parts are {parts!r:.60}")
        found: Explanation | Recourse
        if "rule" in parts:
            found = Explanation._from_fields(stored | {"reasons": stored["conditions"]})
        else:
            found = Recourse._from_fields(stored)
        a = Attribution.from_dict(stored["attribution"]) if "reasons" in parts else None
        if a and (a.prediction, a.values) != (found.prediction, found.values):
            raise ValueError("its reasons are about another row or decision")
        ways = tuple(_labelled(c, audience.labels) for c in found.counterfactuals)
        found = _labelled(replace(found, counterfactuals=ways), audience.labels)
        return cls(parts, a and _labelled(a, audience.labels), found, audience)


def _briefly(a: Attribution) -> dict[str, Any]:
    """A player that is one plain column lists none, so no idle column is named as a `feature`."""
    stored = a.to_dict()
    for player in stored["players"]:
        if player["columns"] == [{"feature": player["name"]}]:
            del player["columns"]
    return stored


def _labelled(part: Part, labels: dict[Hashable, str]) -> Part:
    return replace(part, layout=replace(part.layout, called=labels))
