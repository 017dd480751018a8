"""Fetch a dataset's file. This is the only code in whybox that uses the network."""

import hashlib
from pathlib import Path
from typing import Any

from whybox.core.atomic import replacing
from whybox.core.errors import InputError, require


def download_all(datasets: list[dict[str, Any]]) -> None:
    """Fetch each file that is not in place yet. One that fails doesn't stop the others."""
    files: dict[str, dict[str, Any]] = {}
    for entry in datasets:
        first = files.setdefault(entry["path"], entry)
        if first["sha256"] != entry["sha256"]:
            raise InputError(
                f"The datasets {first['name']} and {entry['name']} have different checksums for "
                f"one path, {entry['path']}."
            )
    failures = []
    for path, entry in files.items():
        try:
            if not has_checksum(path, entry["sha256"]):
                download(entry["url"], entry["sha256"], path)
        except InputError as error:
            failures.append(str(error))
    if failures:
        raise InputError("\n".join([f"{len(failures)} of {len(files)} files failed.", *failures]))


def has_checksum(path: str | Path, sha256: str) -> bool:
    if not Path(path).expanduser().is_file():
        return False
    with Path(path).expanduser().open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def download(url: str, sha256: str, path: str, timeout: float = 30) -> None:
    """Put the file at `path` if it arrives whole and has this checksum; otherwise write nothing."""
    # Not `pooch.retrieve`, which replaces a link, and leaves a file that only its owner can read.
    fetch = require("pooch", "benchmark").HTTPDownloader(timeout=timeout, chunk_size=2**16)
    try:
        with replacing(path) as scratch:
            fetch(url, scratch, None)
            if not has_checksum(scratch, sha256):
                raise InputError("it does not have the SHA-256 in the config")
    except (OSError, ValueError) as error:
        raise InputError(
            f"Cannot download {url}: {str(error).rstrip('.')}. Nothing was saved. Try again, or "
            f"put a copy of the file at {path}."
        ) from error
