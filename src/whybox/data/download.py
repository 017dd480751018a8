"""Fetch a dataset's file. This is the only code in whybox that uses the network."""

import hashlib
import http.client
import time
import urllib.request
from pathlib import Path
from typing import IO, Any

from whybox.core.atomic import replacing
from whybox.core.errors import InputError
from whybox.data.reading.text_file import check_size

TIMEOUT = 30.0  # seconds of silence
_PATIENCE = 60  # timeouts for the whole file, so that a trickle ends too
_BLOCK = 2**16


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


def has_checksum(path: str, sha256: str) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest() == sha256


def download(url: str, sha256: str, path: str, timeout: float = TIMEOUT) -> None:
    """Put the file at `path` if it arrives whole and has this checksum; otherwise write nothing."""
    if not url.startswith(("http://", "https://")):
        raise InputError(f"Cannot download {url}: give an http or https address.")
    try:
        with replacing(path) as scratch:
            with urllib.request.urlopen(url, timeout=timeout) as reply, scratch.open("wb") as file:
                found = _copy(reply, file, time.monotonic() + _PATIENCE * timeout)
            if found != sha256:
                raise InputError(f"its SHA-256 is {found}, but the config expects {sha256}")
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = error if hasattr(error, "code") else getattr(error, "reason", error)
        raise InputError(
            f"Cannot download {url}: {str(cause).rstrip('.')}. Nothing was saved. Try again, or "
            f"put a copy of the file at {path}."
        ) from error


def _copy(reply: http.client.HTTPResponse, file: IO[bytes], deadline: float) -> str:
    digest = hashlib.sha256()
    while block := reply.read1(_BLOCK):
        digest.update(block)
        file.write(block)
        check_size(file.tell())
        if time.monotonic() > deadline:
            raise TimeoutError("it is arriving too slowly")
    if reply.length:
        raise ConnectionError(f"the connection closed {reply.length:,} bytes early")
    return digest.hexdigest()
