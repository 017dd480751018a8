"""Compare a run's tables with the published ones."""

import io
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.bench.console import tell
from whybox.bench.report import drift, rebuilding
from whybox.bench.report.comparing import TOLERANCE, differences
from whybox.bench.report.provenance import read_run
from whybox.bench.report.publishing import without_local_paths
from whybox.bench.report.scope import Scope
from whybox.core.errors import InputError

_SHOWN_A_TABLE = 10


def verify(run: Path, contents: list[dict[str, Any]], published: str, data_dir: str) -> None:
    folder, scrub = Path(published), cache(partial(without_local_paths, data_dir=data_dir))
    if not (folder / run.name).is_file():
        raise InputError(f"There are no published results in {folder} to compare with.")
    scope = Scope(read_run(run), read_run(folder / run.name))
    records = _Records(run.parent, folder, scope, scrub)
    found, compared, left_out = {"data": scope.changed_data}, 0, {}
    tables = {item["name"]: item for item in contents if item["kind"] == "tables"}
    for name in sorted(tables, key="claims".__eq__):  # which depend on what drifted in the others
        paths = [side / "tables" / f"{name}.csv" for side in (run.parent, folder)]
        if not paths[1].is_file():
            found[name] = ["the table is not published"]
            continue
        fresh, old = (_parsed(scrub(path.read_text(encoding="utf-8")), path) for path in paths)
        kept = scope.comparable(old, tables[name]["study"])
        found[name] = differences(scope.comparable(fresh, tables[name]["study"]), kept)
        if found[name]:
            found[name] = records.unexplained(tables[name], fresh, old, found[name])
        compared, left_out[name] = compared + len(kept), len(old) - len(kept)

    others = sorted({path.stem for path in folder.glob("tables/*.csv")} - set(tables))
    partly = [f"{name} ({count} rows)" for name, count in left_out.items() if count]
    for note in [*scope.notes(), *records.notes]:
        tell(note)
    if others or partly:
        tell(f"Not compared: {', '.join([*others, *partly])}.")
    if count := sum(map(len, found.values())):
        raise InputError(_listing(found, f"Differences from {folder} beyond {TOLERANCE}: {count}."))
    if not compared:
        raise InputError(f"This run has no rows that can be compared with {folder}.")
    verdict = f"Verified: {compared:,} rows of {len(tables)} tables match within {TOLERANCE}"
    if records.drifted:
        verdict += (
            ", except where this processor trained another MLP. The means under it are within "
            f"{drift.ERRORS} standard errors in: {', '.join(records.drifted)}"
        )
    tell(verdict + ".")


class _Records:
    """The two runs' records, which tell whether a table differs only through its MLPs."""

    def __init__(self, ours: Path, theirs: Path, scope: Scope, scrub: Callable[[str], str]) -> None:
        self.ours, self.theirs, self.scope, self.scrub = ours, theirs, scope, scrub
        models = scope.ours["config"].get("models", {})
        self.mlps = [name for name, entry in models.items() if entry.get("kind") == "mlp"]
        self.drifted: dict[str, str] = {}  # the study of each table
        self.notes: list[str] = []

    def unexplained(
        self, item: dict[str, Any], fresh: pd.DataFrame, old: pd.DataFrame, found: list[str]
    ) -> list[str]:
        """Nothing, or what is wrong beyond drift and then all that was `found`."""
        name, recipe = item["name"], item.get("recipe")
        if not (recipe and (self.theirs / rebuilding.RECIPES).is_file()):
            return found
        published = rebuilding.published_recipes(self.theirs).get(name)
        if not published or published["inputs"].keys() != recipe["inputs"].keys():
            return found
        ours = {
            argument: rebuilding.scrubbed_records(self.ours, paths, self.scrub)
            for argument, paths in recipe["inputs"].items()
        }
        theirs = rebuilding.published_records(self.theirs, published)
        pairs = [[self._shared(side[argument]) for side in (ours, theirs)] for argument in ours]
        if name == "claims" and self.drifted:
            faults = self._claims(*(self.scope.comparable(side, "summary") for side in pairs[0]))
        elif any(drift.moved(a, b, self.mlps) for a, b in pairs):
            faults = [fault for a, b in pairs for fault in drift.beyond_drift(a, b, self.mlps)]
            self.drifted[name] = item["study"]
        else:
            return found
        # Records can answer only for tables that today's code makes from them.
        for table, inputs, how, whose in (
            (fresh, ours, recipe, "this run's"),
            (old, theirs, published, "the published"),
        ):
            made = _parsed(self.scrub(rebuilding.table_from(how, inputs).to_csv()), name)
            faults += [f"from {whose} records, {line}" for line in differences(made, table)]
        return faults and [*faults, *found]

    def _claims(self, fresh: pd.DataFrame, old: pd.DataFrame) -> list[str]:
        both = fresh.merge(old, on=["study", "source", "claim"], suffixes=("", "_was"))
        self.notes += [
            f"Another verdict: {row.claim}: {row.verdict} here; published {row.verdict_was}."
            for row in both[both["verdict"] != both["verdict_was"]].itertuples()
        ]
        return drift.claims_beyond_drift(fresh, old, set(self.drifted.values()))

    def _shared(self, records: pd.DataFrame) -> pd.DataFrame:
        if "dataset" not in records:
            return records
        return records[~records["dataset"].isin(self.scope.one_sided)]


def _parsed(text: str, path: Path | str) -> pd.DataFrame:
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
