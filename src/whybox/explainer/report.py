"""One page about a whole model, for a reviewer."""

import hashlib
import json
import platform
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from importlib import metadata
from itertools import groupby
from operator import itemgetter
from typing import Any, Self

import numpy as np
import pandas as pd

from whybox.attributions.table import Progress, as_part
from whybox.core.declared import from_data, to_data
from whybox.core.errors import InputError, notify
from whybox.core.stored import Stored
from whybox.data.conditions import printable, value_text
from whybox.data.frames import Value, as_frame
from whybox.data.native import is_table
from whybox.display.described import Described
from whybox.display.description import Aside, Block, Figure, Section, Table
from whybox.display.html import as_page
from whybox.display.numbers import UNDEFINED, percent
from whybox.display.text import as_text
from whybox.inspection import plots, words
from whybox.inspection.audit import words as audit_words
from whybox.inspection.audit.result import Audit
from whybox.inspection.comparison import ModelComparison, check_comparable, comparison_of
from whybox.inspection.inspected import Inspected
from whybox.inspection.outcomes import Outcomes
from whybox.inspection.overview import Overview, overview_of
from whybox.inspection.quality import Quality, quality_of
from whybox.inspection.scored import ByRow
from whybox.inspection.shift import Shift, shift_of
from whybox.models.wrappers import opened
from whybox.rules.rulebook.estimator import Rulebook

MOST_ROWS = 10_000  # that get contributions
_PARTS: dict[str, tuple[str, Any]] = {
    "overview": ("What the model does", Overview),
    "rulebook": ("The model as a list of rules", Rulebook),
    "audit": ("How it treats each group", Audit),
    "shift": ("From the reference to these rows", Shift),
    "comparison": ("Against the previous model", ModelComparison),
}
_SHARES = ("accuracy", "balanced accuracy", "share of the commonest outcome")


@dataclass(frozen=True)
class _Facts:
    about: dict[str, str]
    made_with: dict[str, str]
    quality: Quality | None
    skipped: dict[str, str]


@dataclass(frozen=True, eq=False, repr=False)
class Report(Stored, Described):
    """What a reviewer needs to know of a model. Printed, it gives the findings alone.

    A part that was not asked for, or could not be made, is `None`. Neither its page nor its JSON
    holds a row.

    Attributes:
        overview: The `Overview`. Its contributions are of at most 10,000 rows.
        rulebook: The `Rulebook`.
        audit: The `Audit`.
        shift: The `Shift` from `X` to the rows.
        comparison: The `ModelComparison`, in which this model is the new one.
    """

    FORMAT = "whybox.report"

    _facts: _Facts
    overview: Overview | None = None
    rulebook: Rulebook | None = None
    audit: Audit | None = None
    shift: Shift | None = None
    comparison: ModelComparison | None = None

    @property
    def findings(self) -> list[str]:
        """The sentences with which the page opens."""
        return [sentence for _, sentence in self._findings()]

    @property
    def quality(self) -> pd.Series:
        """The measures of the model against `y`. It is empty without `y`."""
        quality = self._facts.quality
        return pd.Series(quality.measures if quality else {}, dtype=float, name="quality")

    @property
    def skipped(self) -> dict[str, str]:
        """Why each part that could not be made is left out."""
        return dict(self._facts.skipped)

    def to_frame(self) -> pd.DataFrame:
        """Make a table with the `part` and the sentence of each `finding`."""
        return pd.DataFrame(self._findings(), columns=["part", "finding"])

    def to_html(self) -> str:
        """Make the page, which has no script and needs no other file, and return its HTML."""
        return as_page(self._sections(), "Model report")

    def plot(self) -> Any:
        """Draw the overview's importance and beeswarm, as a matplotlib figure."""
        if self.overview is None:
            raise InputError(f"There is nothing to plot. {self.skipped.get('overview', '')}")
        return self.overview.plot()

    def __str__(self) -> str:
        return as_text([Section("Findings", self.findings)])

    def __repr__(self) -> str:
        return "<Report; print it, or write its to_html()>"

    def _findings(self) -> Iterator[tuple[str, str]]:
        said: dict[str, list[str]] = {}
        if quality := self._facts.quality:
            said["quality"] = [_quality_words(quality)]
        if o := self.overview:
            said["overview"] = [words.matters(o), words.strongest_pair(o)]
            said["overview"] += [words.weakest(o)] if o.weak_segments else []
        if book := self.rulebook:
            count = len(book.rules_)
            said["rulebook"] = [
                f"A list of {count} rule{'s' * (count != 1)} and a default gives the model's "
                f"decision on {percent(book.fidelity_)} of held-out rows."
            ]
        if self.audit:
            said["audit"] = list(audit_words.summary(self.audit))
        if self.shift:
            said["shift"] = list(words.shift_findings(self.shift))
        if c := self.comparison:
            said["comparison"] = [
                f"Against the previous model: {words.changes(c)}",
                words.movers(c),
            ]
            said["comparison"] += [words.where_changed(c)] * bool(c.rules) + [
                words.who_was_right(c)
            ]
        for part, why in self._facts.skipped.items():
            said[part] = [f"There is no {part}. {why}"]
        return ((part, sentence) for part, own in said.items() for sentence in own if sentence)

    def _sections(self, X: Any = None) -> list[Section]:
        facts, topics = self._facts, dict[str, str]()
        for part, own in groupby(self._findings(), itemgetter(0)):
            topics[part.capitalize()] = "\n".join(sentence for _, sentence in own)
        opening = [Section("What is described", [_table(facts.about)])]
        opening += [_quality_section(facts.quality)] if facts.quality else []
        chapters = [
            Section("Findings", [_table(topics)]),
            Section("The model and the data", opening),
        ]
        for name, (heading, _) in _PARTS.items():
            if part := getattr(self, name):
                chapters.append(Section(heading, part._sections()))
            elif name in facts.skipped:
                chapters.append(Section(heading, [Section("Not made", [facts.skipped[name]])]))
        made = Section("Versions, settings and checksums", [_table(facts.made_with)])
        return [*chapters, Section("What made this report", [made])]

    def _fields(self) -> dict[str, Any]:
        stored = to_data(self._facts)
        for name in _PARTS:
            if isinstance(part := getattr(self, name), ByRow) and part._index is not None:
                part = part._without_rows()  # one that was read from JSON stays as it came
            stored[name] = part and part.to_dict()
        return stored

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        parts = {
            name: None if stored[name] is None else kind.from_dict(stored[name])
            for name, (_, kind) in _PARTS.items()
        }
        return cls(from_data({k: v for k, v in stored.items() if k not in _PARTS}, _Facts), **parts)


def report_of(
    inspected: Inspected,
    rows: Any,
    outcomes: Outcomes | None,
    toward: Value,
    model: Any,
    settings: dict[str, Any],
    rulebook: Callable[[], Rulebook],
    audit: Callable[[], Audit] | None,
    previous: Callable[[], Inspected] | None,
    progress: Progress,
) -> Report:
    def compared(own: Progress) -> ModelComparison:
        assert previous is not None
        check_comparable(old := previous(), inspected)
        return comparison_of(old, inspected, outcomes, toward, own, MOST_ROWS)

    makers: dict[str, Callable[[Progress], Any]] = {
        "overview": lambda own: overview_of(inspected, outcomes, toward, own, MOST_ROWS)._settled(),
        "rulebook": lambda _: rulebook(),
        "shift": lambda own: shift_of(inspected, toward, own),
    }
    makers |= {"audit": lambda _: audit()} if audit else {}
    makers |= {"comparison": compared} if previous else {}
    parts, skipped = {}, {}
    for k, (name, make) in enumerate(makers.items()):
        try:
            parts[name] = make(as_part(progress, k, len(makers)))
        except InputError as error:
            notify(f"The report has no {name}. {error}")
            skipped[name] = _impersonal(str(error), rows, inspected)
        if progress:
            progress(k + 1, len(makers))
    quality = outcomes and quality_of(inspected, outcomes, toward)
    facts = _Facts(
        _about(inspected, model), _made_with(inspected, model, settings), quality, skipped
    )
    return Report(facts, **parts)


def _impersonal(message: str, rows: Any, inspected: Inspected) -> str:
    """An error may quote a cell, and the page is passed on."""
    frame = as_frame(rows) if is_table(rows) else inspected.frame
    shown = {inspected.schema.names[j] for j in inspected.nameable}
    hidden = {str(v) for name, own in frame.items() if name not in shown for v in own.tolist()}
    hidden |= {str(v) for column in inspected.schema if column.personal for v in column.labels}
    hidden -= set(map(str, inspected.oracle.labels))
    quoted = r"""(?<!\w)(?:'(.*?)'|"(.*?)")|\b\d{4,}\b"""
    return re.sub(
        quoted, lambda m: "(a value)" if (m[1] or m[2] or m[0]) in hidden else m[0], message
    )


def _about(inspected: Inspected, model: Any) -> dict[str, str]:
    schema, oracle, inside = inspected.schema, inspected.oracle, opened(model)
    steps = [
        *inside.steps,
        getattr(inside.estimator, "estimator", None)
        if oracle.black_box.reads_codes
        else inside.estimator,
    ]
    read = "Its trees or weights are read." if oracle.additive else "It is asked, and not read."
    numbers = int((schema.numeric & schema.usable).sum())
    aside = [printable(str(column.name)) for column in schema if column.set_aside]
    gaps = np.isnan(inspected.rows).any(axis=1).mean()
    decisions = ", ".join(map(value_text, oracle.labels[:20])) if inspected.decides else ""
    facts = {
        "Model": f"{', then '.join(type(step).__name__ for step in steps)}. {read}",
        "Decisions": f"{decisions}. {oracle.outcome.meaning()}"
        if decisions
        else "None: it predicts a number.",
        "Reference rows (X)": f"{len(inspected.reference):,}",
        "Rows reported on": f"{len(inspected.rows):,}; {percent(gaps)} have a missing value",
        "Columns": f"{numbers:,} of numbers, and {schema.usable.sum() - numbers:,} of categories",
        "Set aside": ", ".join(aside),
    }
    return {name: text for name, text in facts.items() if text}


def _made_with(inspected: Inspected, model: Any, settings: dict[str, Any]) -> dict[str, str]:
    library = type(opened(model).estimator).__module__.partition(".")[0]
    packages = ["whybox", "numpy", "pandas", "scikit-learn"]
    packages += metadata.packages_distributions().get(library, [])
    versions = [f"{name} {metadata.version(name)}" for name in dict.fromkeys(packages)]
    given = {name: value for name, value in settings.items() if value is not None}
    source, expand = inspected.oracle.space.source, inspected.oracle.space.expand
    answers = inspected.oracle.black_box.itself.says(expand(inspected.reference))
    return {
        "Versions": ", ".join([f"Python {platform.python_version()}", *versions]),
        "Settings": "\n".join(f"{name}: {_setting(value)}" for name, value in given.items()),
        "SHA-256 of X": _checksum(source.decode(expand(inspected.reference))),
        "SHA-256 of the rows": _checksum(source.decode(expand(inspected.rows))),
        "SHA-256 of the model's answers on X": _checksum(pd.DataFrame(answers).round(6)),
    }


def _setting(value: Any) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{_setting(k)}: {_setting(v)}" for k, v in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_setting, value))}]"
    return "a function" if callable(value) else printable(str(value))


def _checksum(frame: pd.DataFrame) -> str:
    hashes = pd.util.hash_pandas_object(frame, index=False).to_numpy("<u8")
    return hashlib.sha256(json.dumps(list(map(str, frame))).encode() + hashes.tobytes()).hexdigest()


def _table(facts: dict[str, str]) -> Table:
    return Table(["", ""], [[name, text] for name, text in facts.items()])


def _measure(name: str, value: float | None) -> str:
    return (
        UNDEFINED if value is None else percent(value) if name in _SHARES else words.amount(value)
    )


def _quality_words(quality: Quality) -> str:
    said = {name: _measure(name, value) for name, value in quality.measures.items()}
    if "accuracy" in said:
        return (
            f"The model is right on {said['accuracy']} of {quality.rows:,} rows; always giving the "
            f"commonest outcome would be right on {said['share of the commonest outcome']}."
        )
    return (
        f"The model's mean absolute error is {said['mean absolute error']} on {quality.rows:,} "
        f"rows, and its R² is {said['R²']}."
    )


def _quality_section(quality: Quality) -> Section:
    rows = [[name[0].upper() + name[1:], _measure(name, v)] for name, v in quality.measures.items()]
    blocks: list[Block] = [
        Table(["Measure", f"On {quality.rows:,} rows"], rows),
        Aside("On rows that the model learnt from, these flatter it."),
    ]
    caption = (
        "Calibration. Each point is a bin of rows with like scores, and its 95% interval. On the "
        "dotted line, the scores mean what they say."
    )
    blocks += [Figure(caption, lambda: plots.calibration(quality))] * bool(quality.calibration)
    return Section("Quality and calibration", blocks)
