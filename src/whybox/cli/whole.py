"""The commands that describe a whole model: `rulebook`, `audit` and `consensus`."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import whybox
from whybox.auditing.words import sections as audit_sections
from whybox.cli import output
from whybox.cli.flags import ChangeFlags, DecisionFlags
from whybox.cli.loading import Setting
from whybox.cli.request import arguments
from whybox.cli.terminal import progress, text_width, with_bold_headings
from whybox.data.reading.grid import tidy_name
from whybox.display.phrases import WIDTH
from whybox.display.sections import Section, sections_page, sections_text
from whybox.rules.rulebook.words import sections as rulebook_sections


class Report(NamedTuple):
    setting: Setting
    title: str
    sections: list[Section]
    stored: dict[str, Any]
    table: pd.DataFrame

    def deliver(
        self, as_json: bool, page: Path | None, csv: Path | None, notices: list[str]
    ) -> None:
        setting, stored = self.setting, {**self.stored, "model": self.setting.facts}
        title = f"{self.title}: {setting.table.name}"
        told = output.impersonal(notices, [*setting.table.frame, *setting.X])
        files = {
            page: lambda: sections_page(self.sections, title, setting.summary, told),
            csv: lambda: output.csv_text(self.table),
        }
        output.deliver(files, lambda _: stored if as_json else self._text())

    def _text(self) -> str:
        body = with_bold_headings(sections_text(self.sections, text_width(WIDTH)))
        return f"{self.setting.introduction()}\n\n{body}"


def rulebook(setting: Setting, asked: DecisionFlags, max_rules: int, max_conditions: int) -> Report:
    options = arguments(asked, setting)
    options["max_conditions"] = max_conditions
    with progress("Searching for rules"):
        book = whybox.Rulebook(setting.model, max_rules, **options).fit(setting.X)
    sections = rulebook_sections(book._fitted)
    return Report(setting, "What the model does", sections, book.to_dict(), book.to_frame())


def audit(
    setting: Setting,
    asked: ChangeFlags,
    name: str,
    favourable: str,
    min_rows: int,
    explained: int,
    jobs: int,
) -> Report:
    frame, options = setting.table.frame, arguments(asked, setting, favourable)
    options |= {"min_rows": min_rows, "n_explained": explained, "n_jobs": jobs}
    name = next((own for own in setting.X if tidy_name(own) == name), name)
    groups = frame[name] if name in frame.columns and name not in setting.X.columns else name
    with progress("Auditing"):
        result = whybox.audit(setting.model, setting.X, groups, options.pop("target"), **options)
    table = result.to_frame().reset_index(allow_duplicates=True)
    title = "How the model treats each group"
    return Report(setting, title, audit_sections(result), result.to_dict(), table)


def consensus(setting: Setting, method: str, as_json: bool) -> str | dict[str, Any]:
    """A model trained here is judged on its held-out rows, and a saved one on all."""
    X, y = setting.X, None if setting.y is None else setting.y.reindex(setting.X.index)
    if setting.case:
        X, y = setting.case.X_test, setting.case.y_test
    with progress("Running the explainers") as advance:
        result = whybox.consensus(
            setting.model,
            X,
            y,
            method,
            task=setting.task,
            categorical=setting.categorical,
            random_state=setting.seed,
            progress=advance,
        )
    if as_json:
        return {**result.to_dict(), "model": setting.facts}
    return f"{setting.introduction()}\n\n{result}"
