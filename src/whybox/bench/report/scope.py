"""Which rows of two runs can be compared."""

from typing import Any

import pandas as pd


class Scope:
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
