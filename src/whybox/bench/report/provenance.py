"""`run.json`: the config, package versions and data checksums behind a run."""

import hashlib
import json
import platform
from importlib import metadata
from pathlib import Path
from typing import Any

from whybox.core.errors import InputError

FORMAT, VERSION = "whybox.run", 1
_PACKAGES = (
    "whybox snakemake numpy pandas scipy scikit-learn numba xgboost xgboost-cpu torch shap lime "
    "captum deap anchor-exp lore-sa matplotlib"
)


def describe_run(config: dict[str, Any], datasets: list[dict[str, Any]]) -> str:
    run = {
        "format": FORMAT,
        "version": VERSION,
        "config": config,
        "versions": {"python": platform.python_version(), **_versions()},
        "datasets": {
            item["entry"]["name"]: {
                "studies": item["studies"],
                "source": _source(item["entry"]),
                "sha256": None if item["absent"] else _checksum(item["entry"], config["seed"]),
            }
            for item in datasets
        },
    }
    return json.dumps(run, indent=1, ensure_ascii=False) + "\n"


def read_run(path: Path) -> dict[str, Any]:
    try:
        run = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not isinstance(run, dict) or (run.get("format"), run.get("version")) != (FORMAT, VERSION):
        raise InputError(f"{path} does not describe a run in format version {VERSION}.")
    return run


def _versions() -> dict[str, str]:
    installed: dict[str, str] = {}
    for package in _PACKAGES.split():
        for found in metadata.distributions(name=package):
            installed.setdefault(package, found.version)
    return installed


def _source(entry: dict[str, Any]) -> str:
    if "path" in entry:
        return Path(entry["path"]).name
    return "bundled" if "bundled" in entry else "synthetic"


def _checksum(entry: dict[str, Any], seed: int) -> str:
    """Of the file, or for data that has none, of its table as CSV."""
    if "path" in entry:
        with Path(entry["path"]).open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    from whybox.data.catalogue import load_entry

    data = load_entry(entry, seed)
    parts = (part.to_csv(float_format="%.8g", lineterminator="\n") for part in (data.X, data.y))
    return hashlib.sha256("".join(parts).encode()).hexdigest()
