"""Compare a run's tables with the published ones."""

import io
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.bench.console import tell
from whybox.bench.report.comparing import TOLERANCE, differences
from whybox.bench.report.provenance import read_run
from whybox.bench.report.publishing import without_local_paths
from whybox.core.errors import InputError

_SHOWN_A_TABLE = 10


def verify(run: Path, contents: list[dict[str, Any]], published: str, data_dir: str) -> None:
    folder = Path(published)
    if not (folder / run.name).is_file():
        raise InputError(f"There are no published results in {folder} to compare with.")
    ours, theirs = read_run(run), read_run(folder / run.name)
    scope = _Scope(ours, theirs)
    found, compared, left_out = {"data": scope.changed_data}, 0, {}
    tables = {item["name"]: item["study"] for item in contents if item["kind"] == "tables"}
    for name, study in tables.items():
        path = folder / "tables" / f"{name}.csv"
        if not path.is_file():
            found[name] = ["the table is not published"]
            continue
        fresh, old = (_read(p, data_dir) for p in (run.parent / "tables" / path.name, path))
        kept = scope.comparable(old, study)
        found[name] = differences(scope.comparable(fresh, study), kept)
        compared, left_out[name] = compared + len(kept), len(old) - len(kept)

    others = sorted({path.stem for path in folder.glob("tables/*.csv")} - set(tables))
    partly = [f"{name} ({count} rows)" for name, count in left_out.items() if count]
    for note in scope.notes():
        tell(note)
    if others or partly:
        tell(f"Not compared: {', '.join([*others, *partly])}.")
    if count := sum(map(len, found.values())):
        raise InputError(_listing(found, f"Differences from {folder} beyond {TOLERANCE}: {count}."))
    if not compared:
        raise InputError(f"This run has no rows that can be compared with {folder}.")
    tell(f"Verified: {compared:,} rows of {len(tables)} tables match within {TOLERANCE}.")


class _Scope:
    """What two runs have in common. A dataset that only one had downloaded is outside it."""

    def __init__(self, ours: dict[str, Any], theirs: dict[str, Any]) -> None:
        self.ours, self.theirs = ours, theirs
        self.sums = {
            name: (entry["sha256"], theirs["datasets"][name]["sha256"])
            for name, entry in ours["datasets"].items()
            if name in theirs["datasets"]
        }
        self.one_sided = [name for name, (a, b) in self.sums.items() if bool(a) != bool(b)]
        self.changed_data = [
            f"{name} has SHA-256 {a}; published {b}"
            for name, (a, b) in self.sums.items()
            if a and b and a != b
        ]

    def comparable(self, table: pd.DataFrame, study: str) -> pd.DataFrame:
        """Without rows of other studies, on a one-sided dataset, or that may pool over one."""
        studies = table["study"] if study == "summary" else pd.Series(study, table.index)
        affected = {s for name in self.one_sided for s in self.ours["datasets"][name]["studies"]}
        sound = (set(self.ours["datasets"]) | set(self.theirs["datasets"])) - set(self.one_sided)
        on_sound_data = table["dataset"].isin(sound) if "dataset" in table else False
        selected = studies.isin(self.ours["config"]["studies"])
        return table[selected & (on_sound_data | ~studies.isin(affected))]

    def notes(self) -> list[str]:
        notes = []
        for side, (where, remedy) in enumerate(
            [("here", " Get them with: snakemake download"), ("in the published run", "")]
        ):
            if names := [name for name in self.one_sided if not self.sums[name][side]]:
                notes.append(
                    f"Not downloaded {where}: {', '.join(names)}. Their rows, and rows that pool "
                    f"their studies' datasets, are not compared.{remedy}"
                )
        ours, theirs = self.ours["config"], self.theirs["config"]
        keys = [k for k in ["seed", "methods", *ours["studies"]] if ours[k] != theirs.get(k)]
        if keys:
            notes.append(f"The config differs from the published one in: {', '.join(keys)}.")
        versions = [
            f"{name} {version} (published {self.theirs['versions'][name]})"
            for name, version in self.ours["versions"].items()
            if self.theirs["versions"].get(name, version) != version
        ]
        return notes + ([f"Other versions: {', '.join(versions)}."] if versions else [])


def _read(path: Path, data_dir: str) -> pd.DataFrame:
    text = without_local_paths(path.read_text(encoding="utf-8"), data_dir)
    if not text.strip():
        return pd.DataFrame()
    try:
        return pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    except ValueError as error:
        raise InputError(f"Cannot read {path}: {error}") from error


def _listing(found: dict[str, list[str]], heading: str) -> str:
    """The first few of each table. All of them go to the job's log."""
    lines = [heading]
    for name, items in found.items():
        print("".join(f"{name}: {item}\n" for item in items), end="")
        lines += [f"  {name}: {item}" for item in items[:_SHOWN_A_TABLE]]
        if len(items) > _SHOWN_A_TABLE:
            lines.append(f"  {name}: and {len(items) - _SHOWN_A_TABLE} more, in the log")
    return "\n".join(lines)
