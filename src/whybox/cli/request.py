"""The flags of a command as arguments of an explainer."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from whybox.cli.flags import split
from whybox.cli.loading import Setting
from whybox.core.errors import InputError, check_choice, notify, unknown
from whybox.data.frames import Value, plain
from whybox.data.schema import Schema
from whybox.data.set_aside import reason_to_set_aside
from whybox.models.black_box import BlackBox
from whybox.models.outcome import outcome_for

_SAMPLE = 5000  # rows whose labels tell the classes of a model that lists none


_SHARED = ("threshold", "positive", "tolerance", "one_hot")
_FOR_RULES = ("precision", "max_conditions")


@dataclass(frozen=True)
class Request:
    """Each field is named after its flag, and is None where the flag is not given."""

    method: str = "certified"
    threshold: float | None = None
    positive: str | None = None
    tolerance: float | None = None
    one_hot: list[str] | None = None
    precision: float | None = None
    max_conditions: int | None = None
    max_queries: int | None = None
    counterfactuals: int | None = None
    to: str | None = None
    margin: str | None = None
    immutable: list[str] | None = None
    increase_only: list[str] | None = None
    decrease_only: list[str] | None = None
    ordered: list[str] | None = None
    range: list[str] | None = None
    step: list[str] | None = None
    cost: list[str] | None = None
    max_changes: int | None = None

    def __post_init__(self) -> None:
        check_choice("method", self.method, ["certified", "counterfactuals", "lore"])
        for name in [f.name for f in fields(self)[1:] if getattr(self, f.name) not in (None, [])]:
            flag = name.replace("_", "-")
            if self.method == "lore" and name not in _SHARED:
                raise InputError(
                    f"LORE takes no --{flag}. It is for --method certified, the default."
                )
            if self.method == "counterfactuals" and name in _FOR_RULES:
                raise InputError(f"--method counterfactuals finds no rule, so takes no --{flag}.")

    @property
    def needs_classes(self) -> bool:
        return self.threshold is None and self.tolerance is None

    def check_page(self, path: Path | None) -> None:
        if path and self.method == "counterfactuals":
            raise InputError("The page of --html shows rules. Leave out --method counterfactuals.")

    def arguments(self, setting: Setting, changes: bool = True) -> dict[str, Any]:
        """For the explainer, whose own defaults stand for the flags not given.

        Without `changes`, only those that say what the decision and the columns are.
        """
        listed = _listed_classes(setting) if self.positive else []
        decision: dict[str, Any] = {
            "threshold": self.threshold,
            "positive": self.positive and _match(self.positive, listed or [self.positive], "class"),
            "tolerance": self.tolerance,
        }
        groups = None if not self.one_hot else dict(map(_group, filter(None, self.one_hot)))
        given = {**decision, "one_hot": groups}
        if changes and self.method != "lore":
            given |= self._constraints(setting) | {
                "precision": self.precision,
                "max_conditions": self.max_conditions,
                "max_queries": self.max_queries,
                "n_counterfactuals": self.counterfactuals,
                "max_changes": self.max_changes,
                "margin": None
                if self.margin in (None, "auto")
                else _number(self.margin, "--margin"),
                "target": self.to and _match(self.to, _decisions(setting, decision), "class"),
            }
        return {name: value for name, value in given.items() if value is not None}

    def _constraints(self, setting: Setting) -> dict[str, Any]:
        X = setting.X
        ordered = dict(_assignment(flag, "--ordered", X) for flag in self.ordered or ())
        ranges = dict(_assignment(flag, "--range", X) for flag in self.range or ())
        columns: dict[str, Any] = {
            "immutable": split(self.immutable, X.columns),
            "increase_only": split(self.increase_only, X.columns),
            "decrease_only": split(self.decrease_only, X.columns),
            "ordered": {name: _categories(X.get(name), text) for name, text in ordered.items()},
            "ranges": {name: _limits(setting, name, text) for name, text in ranges.items()},
        }
        if setting.table.bundled and not self.immutable:
            free = set(X.columns).difference(*columns.values())
            if frozen := [name for name in setting.table.bundled.immutable if name in free]:
                columns["immutable"] = frozen
                notify(
                    f"Counterfactuals leave {', '.join(frozen)} alone; --immutable '' frees them."
                )
        for name, flags in (("step", self.step), ("cost", self.cost)):
            assigned = dict(_assignment(flag, f"--{name}", X) for flag in flags or ())
            columns[f"{name}s"] = {key: _number(assigned[key], f"--{name}") for key in assigned}
        return columns


def _group(flag: str) -> tuple[str, list[str]]:
    name, equals, members = flag.partition("=")
    if not equals:
        raise InputError(f"--one-hot takes a name, then =, then its columns; got {flag!r}.")
    return name.strip(), split([members])


def _number(text: Any, flag: str) -> float:
    try:
        return float(text)
    except ValueError:
        raise InputError(f"{flag} takes a number; got {text!r}.") from None


def _assignment(flag: str, name: str, X: pd.DataFrame) -> tuple[str, str]:
    """Split COLUMN=TEXT, where either side may hold an equals sign of its own."""
    if "=" not in flag:
        raise InputError(f"{name} takes a column, then =, then its values; got {flag!r}.")
    named = [column for column in X.columns if flag.startswith(f"{column}=")]
    column = max(named, key=len, default=flag.partition("=")[0].strip())
    # A name that X lacks may be a group of dummies. If it is not, the explainer says so.
    return column, flag[flag.index("=", len(column)) + 1 :]


def _limits(setting: Setting, name: str, text: str) -> Any:
    column = setting.X.get(name)
    if column is not None and ".." in text and reason_to_set_aside(column.dropna()) == "dates":
        return tuple(end.strip() or None for end in text.split(".."))
    if column is None or column.dtype.kind not in "iuf" or name in setting.categorical:
        return _categories(column, text)
    try:
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
        if all(end is None or math.isfinite(end) for end in (low, high)):
            return low, high
    except ValueError:
        pass
    raise InputError(f"The range of {name!r} must be LOW..HIGH, LOW.. or ..HIGH; got {text!r}.")


def _categories(column: pd.Series | None, text: str) -> list[Value]:
    if column is None:
        return list(split([text]))
    known = [plain(value) for value in column.dropna().unique()]
    items = split([text], set(map(str, known)))
    return [_match(item, known, f"value of {column.name!r}:") for item in items]


def _listed_classes(setting: Setting) -> list[Value]:
    model = _black_box(setting)[0].model
    return [plain(label) for label in getattr(model, "classes_", ())]


def _decisions(setting: Setting, decision: dict[str, Any]) -> list[Value]:
    black_box, codes = _black_box(setting)
    known = outcome_for(black_box, **decision).labels or _listed_classes(setting)
    return [plain(label) for label in known or pd.unique(black_box.classify(codes))]


def _black_box(setting: Setting) -> tuple[BlackBox, np.ndarray]:
    """With a sample of the rows. It is for the explainer to say what is set aside."""
    rows = setting.X.iloc[:: math.ceil(len(setting.X) / _SAMPLE)]
    schema = Schema.infer(rows, setting.categorical, quiet=True)
    return BlackBox(setting.model, schema), schema.encode(rows)


def _match(text: str, known: list[Value], what: str) -> Value:
    """The value that typed text stands for: 1 may be "1", 1 or 1.0, and true may be True."""
    for spell in (str, lambda value: str(value).strip().removesuffix(".0").lower()):
        matches = [value for value in known if spell(value) == spell(text)]
        if len(matches) == 1:
            return matches[0]
    raise unknown(what, text, known)
