"""The flags of `whybox explain` as arguments of an explainer."""

import math
from dataclasses import dataclass, fields
from typing import Any

import pandas as pd

from whybox.cli.flags import split
from whybox.cli.loading import Setting
from whybox.core.errors import InputError, check_choice, notify, unknown
from whybox.data.frames import Value, plain
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox

_SAMPLE = 5000  # rows whose labels tell the classes of a model that lists none


@dataclass(frozen=True)
class Request:
    """Each field is named after its flag, and is None where the flag is not given."""

    method: str
    precision: float | None
    max_conditions: int | None
    max_queries: int | None
    counterfactuals: int | None
    to: str | None
    immutable: list[str] | None
    increase_only: list[str] | None
    decrease_only: list[str] | None
    ordered: list[str] | None
    range: list[str] | None
    max_changes: int | None

    def __post_init__(self) -> None:
        check_choice("method", self.method, ["certified", "lore"])
        given = [f.name for f in fields(self)[1:] if getattr(self, f.name) not in (None, [])]
        if self.method == "lore" and given:
            flag = given[0].replace("_", "-")
            raise InputError(f"LORE takes no --{flag}. It is for --method certified, the default.")

    def arguments(self, setting: Setting) -> dict[str, Any]:
        """For `RuleExplainer`, whose own defaults stand for the flags not given."""
        X = setting.X
        ordered = dict(_assignment(flag, "--ordered", X) for flag in self.ordered or ())
        ranges = dict(_assignment(flag, "--range", X) for flag in self.range or ())
        columns: dict[str, Any] = {
            "immutable": split(self.immutable, X.columns),
            "increase_only": split(self.increase_only, X.columns),
            "decrease_only": split(self.decrease_only, X.columns),
            "ordered": {name: _categories(X[name], text) for name, text in ordered.items()},
            "ranges": {name: _limits(setting, name, text) for name, text in ranges.items()},
        }
        if setting.table.bundled and not self.immutable:
            free = set(X.columns).difference(*columns.values())
            if frozen := [name for name in setting.table.bundled.immutable if name in free]:
                columns["immutable"] = frozen
                notify(
                    f"Counterfactuals leave {', '.join(frozen)} alone; --immutable '' frees them."
                )
        numbers = {
            "precision": self.precision,
            "max_conditions": self.max_conditions,
            "max_queries": self.max_queries,
            "n_counterfactuals": self.counterfactuals,
            "max_changes": self.max_changes,
            "target": None if self.to is None else _match(self.to, _classes(setting), "class"),
        }
        return columns | {name: value for name, value in numbers.items() if value is not None}


def _assignment(flag: str, name: str, X: pd.DataFrame) -> tuple[str, str]:
    """Split COLUMN=TEXT, where either side may hold an equals sign of its own."""
    if "=" not in flag:
        raise InputError(f"{name} takes a column, then =, then its values; got {flag!r}.")
    named = [column for column in X.columns if flag.startswith(f"{column}=")]
    column = max(named, key=len, default=flag.partition("=")[0].strip())
    check_choice(f"column in {name}:", column, X.columns)
    return column, flag[flag.index("=", len(column)) + 1 :]


def _limits(setting: Setting, name: str, text: str) -> Any:
    column = setting.X[name]
    if column.dtype.kind not in "iuf" or name in setting.categorical:
        return _categories(column, text)
    try:
        low, high = (float(end) if end.strip() else None for end in text.split(".."))
        if all(end is None or math.isfinite(end) for end in (low, high)):
            return low, high
    except ValueError:
        pass
    raise InputError(f"The range of {name!r} must be LOW..HIGH, LOW.. or ..HIGH; got {text!r}.")


def _categories(column: pd.Series, text: str) -> list[Value]:
    known = [plain(value) for value in column.dropna().unique()]
    items = split([text], set(map(str, known)))
    return [_match(item, known, f"value of {column.name!r}:") for item in items]


def _classes(setting: Setting) -> list[Value]:
    classes = getattr(setting.model, "classes_", None)
    if classes is None:
        rows = setting.X.iloc[:: math.ceil(len(setting.X) / _SAMPLE)]
        schema = Schema.infer(rows, setting.categorical)
        box = BlackBox(setting.model, schema)
        classes = getattr(box.model, "classes_", pd.unique(box.classify(schema.encode(rows))))
    return [plain(label) for label in classes]


def _match(text: str, known: list[Value], what: str) -> Value:
    """The value that typed text stands for: 1 may be "1", 1 or 1.0, and true may be True."""
    for spell in (str, lambda value: str(value).strip().removesuffix(".0").lower()):
        matches = [value for value in known if spell(value) == spell(text)]
        if len(matches) == 1:
            return matches[0]
    raise unknown(what, text, known)
