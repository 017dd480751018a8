"""Check a run's config before any job starts, and cut it into the slices that jobs get."""

import json
from pathlib import Path
from typing import Any

from whybox.bench.plugins import plugin_file


def dataset_entry(config: dict[str, Any], name: str) -> dict[str, Any]:
    """A catalogue entry with its name. A downloaded file's path is under `data_dir`."""
    entry = {"name": name, **config["datasets"][name]}
    if "url" in entry:
        entry["path"] = str(Path(config["data_dir"]) / entry["path"])
    return plain_config(entry)


def model_entry(config: dict[str, Any], name: str) -> dict[str, Any]:
    return plain_config({"name": name, **config["models"][name]})


def is_absent(entry: dict[str, Any]) -> bool:
    """Whether the dataset is one to download, and has not been."""
    return "url" in entry and not Path(entry["path"]).is_file()


def input_files(*entries: dict[str, Any] | str) -> list[str]:
    """The user's files behind config entries or plugin addresses: an edit to one reruns the job."""
    paths = [
        plugin_file(entry)
        if isinstance(entry, str)
        else entry.get("path") or plugin_file(entry.get("estimator", ""))
        for entry in entries
    ]
    return [path for path in paths if path]


def plain_config(value: Any) -> Any:
    """Snakemake tracks only plain dicts, lists and scalars in params."""
    return json.loads(json.dumps(value))
