"""`whybox explain`."""

import os
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import whybox
from whybox.cli.constraints import Request
from whybox.cli.flags import split
from whybox.cli.loading import Setting
from whybox.cli.terminal import progress, text_width, with_bold_headings
from whybox.core.atomic import write_text
from whybox.core.errors import InputError
from whybox.data.conditions import name_text, value_text
from whybox.data.frames import plain
from whybox.display.phrases import WIDTH
from whybox.rules.explanation import Explanation
from whybox.rules.text import explanation_text


def row_numbers(flags: list[str], count: int) -> list[int]:
    rows: list[int] = []
    for item in split(flags) or [""]:
        span = re.fullmatch(r"([0-9]+)(?:-([0-9]+))?", f"0-{count - 1}" if item == "all" else item)
        if not span or int(span[1]) > int(span[2] or span[1]):
            raise InputError(f"--row takes numbers from 0, spans like 10-19, or all; got {item!r}.")
        first, last = int(span[1]), int(span[2] or span[1])
        if last >= count:
            raise InputError(f"There is no row {last}: the data has rows 0 to {count - 1}.")
        rows += range(first, last + 1)
    return list(dict.fromkeys(rows))


def check_page(path: Path | None, inputs: list[str]) -> None:
    """Refuse a place that cannot take the page before the work, not after."""
    if path is None:
        return
    folder = next((parent for parent in path.absolute().parents if parent.exists()), path)
    if path.is_dir() or not folder.is_dir() or not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write the page {path}: give a file in a folder you can write to.")
    if path.exists() and not path.is_file():
        raise InputError(f"Cannot write the page {path}: it is not an ordinary file.")
    if path.resolve() in [Path(name).resolve() for name in inputs]:
        raise InputError(f"--html {path} would overwrite an input.")


@dataclass(frozen=True)
class Answer:
    setting: Setting
    explanations: dict[int, Explanation]

    def to_text(self) -> str:
        width = text_width(WIDTH)
        parts = [
            with_bold_headings(f"{heading}\n{'=' * min(len(heading), width)}\n")
            + with_bold_headings(explanation_text(e, width))
            for heading, e in self._by_heading().items()
        ]
        return "\n\n".join([self.setting.introduction(), *parts])

    def to_json(self, one: bool) -> dict[str, Any] | list[Any]:
        stored = [
            {**e.to_dict(), "row_number": row, "model": self.setting.facts}
            for row, e in self.explanations.items()
        ]
        return stored[0] if one else stored

    def write_page(self, path: Path, notices: list[str]) -> None:
        from whybox.rules.html import explanation_page

        setting = self.setting
        title = f"Why the model decides as it does: {setting.table.name}"
        page = explanation_page(self._by_heading(), setting.X, title, setting.summary, notices)
        write_text(path, page)

    def _by_heading(self) -> dict[str, Explanation]:
        y, case = self.setting.y, self.setting.case
        trained_on = set() if case is None else set(case.y_train.index)
        headed = {}
        for row, e in self.explanations.items():
            facts = []
            if y is not None:
                facts.append(f"recorded {name_text(y.name)}: {value_text(plain(y.get(row)))}")
            if case is not None:
                facts.append("used in training" if row in trained_on else "not used in training")
            headed[f"Row {row} ({'; '.join(facts)})" if facts else f"Row {row}"] = e
        return headed


def explain(setting: Setting, rows: list[int], asked: Request, seed: int) -> Answer:
    shared: dict[str, Any] = {"categorical": setting.categorical, "random_state": seed}
    with progress("Explaining") as advance:
        explainer = (
            whybox.Lore(setting.model, setting.X, **shared)
            if asked.method == "lore"
            else whybox.RuleExplainer(
                setting.model, setting.X, **shared, **asked.arguments(setting)
            )
        )
        explanations = explainer.explain_many(setting.X.iloc[rows], progress=advance)
    return Answer(setting, dict(zip(rows, explanations, strict=True)))
