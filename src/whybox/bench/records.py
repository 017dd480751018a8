"""Tidy records on disk: Parquet files that carry a format version."""

from collections.abc import Iterable
from contextlib import nullcontext
from io import BytesIO
from pathlib import Path

import pandas as pd

from whybox.core.atomic import replacing
from whybox.core.errors import InputError

VERSION = 2
_VERSION_KEY = "whybox_records_version"


def write_records(records: pd.DataFrame, path: str | Path | BytesIO) -> None:
    records = records.reset_index(drop=True)
    records.attrs = {_VERSION_KEY: VERSION}
    with nullcontext(path) if isinstance(path, BytesIO) else replacing(path) as scratch:
        records.to_parquet(scratch, index=False, compression="zstd")


def read_records(paths: str | Path | Iterable[str | Path]) -> pd.DataFrame:
    """The records of a file, of every file under a folder, or of several, as one DataFrame."""
    if isinstance(paths, str | Path):
        place = Path(paths)
        paths = [place] if place.is_file() else sorted(place.rglob("[!.]*.parquet"))
        if not paths:
            raise InputError(f"There are no records at {place}. Run the study first.")
    frames = [_read_file(path) for path in paths]
    filled = [frame for frame in frames if len(frame)] or frames
    return pd.concat(filled, ignore_index=True) if filled else pd.DataFrame()


def _read_file(path: str | Path) -> pd.DataFrame:
    records = pd.read_parquet(path)
    version = records.attrs.pop(_VERSION_KEY, None)
    if version not in range(1, VERSION + 1):
        raise InputError(
            f"{path} has records version {version}; this whybox reads up to version {VERSION}."
        )
    return records
