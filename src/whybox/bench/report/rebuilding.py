"""The published records, and the tables made again from those alone."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.bench.files import SUFFIXES, tell, write_table
from whybox.bench.plugins import load_plugin
from whybox.bench.records import read_records, with_version
from whybox.core.errors import InputError, check_choice

RECIPES, FORMAT, VERSION = "records/tables.json", "whybox.tables", 1
Functions = dict[str, str]  # the address of each table's function


def packed_records(contents: list[dict[str, Any]], scrub: Callable[[str], str]) -> dict[str, bytes]:
    """One file for each input of a table, and how each table is made from those."""
    files: dict[str, bytes] = {}
    names: dict[tuple[str, ...], str] = {}
    recipes = {}
    for item in contents:
        if "recipe" not in item:
            continue
        inputs = {}
        for argument, paths in item["recipe"]["inputs"].items():
            name = names.setdefault(tuple(paths), f"records/{item['name']}.{argument}.parquet")
            if name not in files:
                files[name] = _packed(scrubbed_records(paths, scrub))
            inputs[argument] = name
        wording = {key: item[key] for key in ("title", "caption")}
        recipes[item["name"]] = item["recipe"] | {"inputs": inputs, "wording": wording}
    listed = {"format": FORMAT, "version": VERSION, "tables": recipes}
    return files | {RECIPES: json.dumps(listed, ensure_ascii=False).encode()}


def _packed(records: pd.DataFrame) -> bytes:
    """In long pages, where rules that nearly repeat take half the room that a dictionary would."""
    numbers = records.select_dtypes("number")
    repeating = [name for name, values in numbers.items() if 3 * values.nunique() < len(values)]
    return with_version(records).to_parquet(
        index=False,
        use_dictionary=repeating,
        compression="brotli",
        compression_level=9,
        data_page_size=2**26,
    )


def scrubbed_records(paths: list[str], scrub: Callable[[str], str]) -> pd.DataFrame:
    records = read_records(paths)
    for column in records.filter(regex="failure$|^undefined$").select_dtypes(exclude="number"):
        records[column] = records[column].map(scrub, na_action="ignore")
    return records


def published_recipes(folder: Path) -> dict[str, dict[str, Any]]:
    listed = json.loads((folder / RECIPES).read_bytes()) if (folder / RECIPES).is_file() else {}
    if (listed.get("format"), listed.get("version")) != (FORMAT, VERSION):
        raise InputError(f"There is no {RECIPES} of version {VERSION} in {folder}.")
    return listed["tables"]


def published_records(folder: Path, recipe: dict[str, Any]) -> dict[str, pd.DataFrame]:
    return {argument: read_records(folder / path) for argument, path in recipe["inputs"].items()}


def rebuild(functions: Functions, published: str, target: str) -> None:
    """It explains no row, and fails if a table differs from the published one."""
    folder, different = Path(published), []
    recipes = published_recipes(folder)
    for name, recipe in recipes.items():
        check_choice("published table", name, functions)
        function = load_plugin(functions[name])
        table = function(**published_records(folder, recipe), **recipe["arguments"])
        files = [Path(target, f"{name}.{suffix}") for suffix in SUFFIXES["tables"]]
        write_table(table, files, **recipe["wording"])
        if files[1].read_bytes() != (folder / "tables" / files[1].name).read_bytes():
            different.append(name)
    if different:
        raise InputError(f"These tables in {target} differ from {folder}: {', '.join(different)}.")
    tell(f"Rebuilt {len(recipes)} tables in {target}, the same as the published ones.")
