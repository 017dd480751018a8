"""`run.json`: the config, package versions and data checksums behind a run."""

import hashlib
import json
import platform
import shutil
import subprocess
from importlib import metadata
from pathlib import Path
from typing import Any

import whybox
from whybox.bench.plugins import address_of, plugin_file
from whybox.core.errors import InputError

FORMAT, VERSION = "whybox.run", 1
_PACKAGES = (
    "whybox snakemake numpy pandas scipy scikit-learn numba xgboost xgboost-cpu torch shap lime "
    "captum deap anchor-exp lore-sa matplotlib lightgbm catboost dice-ml treecf woodelf-explainer"
)


def describe_run(
    config: dict[str, Any], datasets: list[dict[str, Any]], code: dict[str, Any]
) -> str:
    run = {
        "format": FORMAT,
        "version": VERSION,
        "config": config,
        **code,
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


def describe_code(config: dict[str, Any]) -> dict[str, Any]:
    """whybox's commit, a digest of each piece of the user's own code, and package versions."""
    from whybox.bench.digests import digest  # which loads the models, and no job needs

    plugins = {
        f"methods.{kind}.{name}": digest(address_of(plugin))
        for kind, own in config["methods"].items()
        for name, plugin in own.items()
    }
    for name, entry in config["models"].items():
        if "estimator" in entry:
            plugins[f"models.{name}"] = digest(entry["estimator"])
        elif "file" in entry:
            plugins[f"models.{name}"] = _file_checksum(entry["file"])
    for name, entry in config["datasets"].items():
        if plugin_file(entry.get("synthetic", "")):
            plugins[f"datasets.{name}"] = digest(entry["synthetic"])
    return {"commit": _commit(), "plugins": plugins, "versions": _versions()}


def _commit() -> str | None:
    """Of the checkout, marked if its code is edited; or of an install from git; or else None."""
    root = Path(whybox.__file__).parents[2]
    if (root / ".git").exists() and shutil.which("git"):
        head, edits = (
            subprocess.run(["git", *words], cwd=root, capture_output=True, text=True).stdout.strip()
            for words in (["rev-parse", "HEAD"], ["status", "--porcelain", "src", "workflow"])
        )
        return head + "-dirty" * bool(edits) or None
    origins = (
        found.read_text("direct_url.json") for found in metadata.distributions(name="whybox")
    )
    return json.loads(next(origins, None) or "{}").get("vcs_info", {}).get("commit_id")


def _file_checksum(path: str) -> str:
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def read_run(path: Path) -> dict[str, Any]:
    try:
        run = json.loads(path.read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {path}: {error}") from error
    if not isinstance(run, dict) or (run.get("format"), run.get("version")) != (FORMAT, VERSION):
        raise InputError(f"{path} does not describe a run in format version {VERSION}.")
    return run


def _versions() -> dict[str, str]:
    installed = {"python": platform.python_version()}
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
        sums = [_file_checksum(entry[key]) for key in ("path", "test_path") if key in entry]
        return hashlib.sha256("".join(sums).encode()).hexdigest() if sums[1:] else sums[0]
    from whybox.bench.datasets import load_data

    data = load_data(entry, seed)
    parts = (part.to_csv(float_format="%.8g", lineterminator="\n") for part in (data.X, data.y))
    return hashlib.sha256("".join(parts).encode()).hexdigest()
