"""`whybox rulebook` and `whybox audit`."""

from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

import whybox
from whybox.auditing.words import sections as audit_sections
from whybox.cli import output
from whybox.cli.loading import Setting
from whybox.cli.request import Request
from whybox.cli.terminal import progress, reporting, show, text_width, with_bold_headings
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
        """The answer is shown even if a file cannot be written."""
        setting = self.setting
        try:
            with reporting():
                if page:
                    title = f"{self.title}: {setting.table.name}"
                    output.write(
                        page, sections_page(self.sections, title, setting.summary, notices)
                    )
                if csv:
                    output.write(csv, output.csv_text(self.table))
        finally:
            show({**self.stored, "model": setting.facts} if as_json else self._text())

    def _text(self) -> str:
        body = with_bold_headings(sections_text(self.sections, text_width(WIDTH)))
        return f"{self.setting.introduction()}\n\n{body}"


def rulebook(
    setting: Setting, asked: Request, max_rules: int, max_conditions: int, seed: int
) -> Report:
    with progress("Searching for rules"):
        book = whybox.Rulebook(
            setting.model, max_rules, max_conditions=max_conditions, random_state=seed,
            categorical=setting.categorical, **asked.arguments(setting, changes=False),
        ).fit(setting.X)  # fmt: skip
    sections = rulebook_sections(book._fitted)
    return Report(setting, "What the model does", sections, book.to_dict(), book.to_frame())


def audit(
    setting: Setting, asked: Request, name: str, min_rows: int, explained: int, seed: int, jobs: int
) -> Report:
    frame, arguments = setting.table.frame, asked.arguments(setting)
    groups = frame[name] if name in frame.columns and name not in setting.X.columns else name
    with progress("Auditing"):
        result = whybox.audit(
            setting.model, setting.X, groups, arguments.pop("target"), min_rows=min_rows,
            n_explained=explained, categorical=setting.categorical, random_state=seed, n_jobs=jobs,
            **arguments,
        )  # fmt: skip
    table = result.to_frame().reset_index(allow_duplicates=True)
    title = "How the model treats each group"
    return Report(setting, title, audit_sections(result), result.to_dict(), table)
