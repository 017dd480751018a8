"""The slices of config that jobs get."""

import json
from pathlib import Path
from typing import Any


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


def present(config: dict[str, Any], datasets: list[str]) -> list[str]:
    """The datasets that need no download, or have had it."""
    return [name for name in datasets if not is_absent(dataset_entry(config, name))]


def absent(config: dict[str, Any], datasets: list[str]) -> list[str]:
    return [name for name in datasets if is_absent(dataset_entry(config, name))]


def plain_config(value: Any) -> Any:
    """A copy in plain dicts, lists and scalars."""
    return json.loads(json.dumps(value))
