"""What `whybox explain` found, as text, JSON, tables and a page."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.cli import output
from whybox.cli.loading import Setting
from whybox.cli.rows import Chosen
from whybox.cli.terminal import text_width, with_bold_headings
from whybox.counterfactuals.recourse import Recourse
from whybox.counterfactuals.text import recourse_text
from whybox.data.conditions import name_text, value_text
from whybox.data.frames import plain
from whybox.display.phrases import WIDTH
from whybox.rules.text import explanation_text
from whybox.search.batch import Batch, Failure

_INTERRUPTED = 130  # a shell's status for Ctrl-C


@dataclass(frozen=True)
class Answer:
    """`results` and `errors` go by row number."""

    setting: Setting
    chosen: Chosen
    results: dict[int, Any] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)

    @property
    def is_cut_short(self) -> bool:
        return len(self.results) + len(self.errors) < len(self.chosen.numbers)

    @property
    def status(self) -> int:
        return _INTERRUPTED if self.is_cut_short else 0

    def summary(self) -> str:
        count = f"Explained {len(self.results):,} of {len(self.chosen.numbers):,} rows."
        return f"{self.setting.introduction()}\n{count}"

    def to_text(self) -> str:
        width = text_width(WIDTH)
        parts = [
            with_bold_headings(f"{heading}\n{'=' * min(len(heading), width)}\n")
            + with_bold_headings(
                recourse_text(e, width) if isinstance(e, Recourse) else explanation_text(e, width)
            )
            for heading, e in self._by_heading().items()
        ]
        return "\n\n".join([self.setting.introduction(), *parts])

    def to_json(self, one: bool) -> dict[str, Any] | list[Any]:
        stored = [
            {**e.to_dict(), "row_number": row, "model": self.setting.facts}
            | ({} if self.chosen.id_column is None else {"id": self.chosen.id_of(row)})
            for row, e in self.results.items()
        ]
        return stored[0] if one and stored else stored

    def write(
        self, rows: Path | None, changes: Path | None, page: Path | None, notices: list[str]
    ) -> None:
        if not self.results:  # an earlier run's files are worth more than empty ones
            return
        if rows:
            output.write(rows, self._csv(self._batch().to_frame()))
        if changes:
            output.write(changes, self._csv(self._batch().counterfactuals_frame()))
        if page:
            output.write(page, self._page(notices))

    def _batch(self) -> Batch[Any]:
        rows = [row for row in self.chosen.numbers if row in self.results or row in self.errors]
        failures = [Failure(i, r, self.errors[r]) for i, r in enumerate(rows) if r in self.errors]
        return Batch(map(self.results.get, rows), pd.Index(rows), failures)

    def _csv(self, table: pd.DataFrame) -> str:
        table.insert(0, "row_number", table.index)
        if self.chosen.id_column is not None:
            ids = pd.Series(list(map(self.chosen.id_of, table.index)), dtype=object).to_numpy()
            table.insert(0, self.chosen.id_column, ids, allow_duplicates=True)
        return output.csv_text(table)

    def _page(self, notices: list[str]) -> str:
        from whybox.rules.html import explanation_page

        setting = self.setting
        title = f"Why the model decides as it does: {self.chosen.table.name}"
        skipped = [f"{self.chosen.name_of(row)} is skipped. {e}" for row, e in self.errors.items()]
        told = [*notices, *skipped]
        return explanation_page(self._by_heading(), setting.X, title, setting.summary, told)

    def _by_heading(self) -> dict[str, Any]:
        y, case = self.setting.y, self.setting.case
        if self.chosen.table is not self.setting.table:
            y = case = None
        trained_on = set() if case is None else set(case.y_train.index)
        headed = {}
        for row, e in self.results.items():
            facts, name = [], self.chosen.name_of(row)
            if y is not None:
                facts.append(f"recorded {name_text(y.name)}: {value_text(plain(y.get(row)))}")
            if case is not None:
                facts.append("used in training" if row in trained_on else "not used in training")
            headed[f"{name} ({'; '.join(facts)})" if facts else name] = e
        return headed
