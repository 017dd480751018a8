"""Tidy records on disk: Parquet files that carry a format version."""

from collections.abc import Iterable
from pathlib import Path

import pandas as pd

from whybox.core.atomic import replacing
from whybox.core.errors import InputError

VERSION = 2
_VERSION_KEY = "whybox_records_version"


def write_records(frames: Iterable[pd.DataFrame], path: str | Path) -> None:
    """One DataFrame, or several, as one file."""
    with replacing(path) as scratch:
        with_version(frames).to_parquet(scratch, index=False, compression="zstd")


def with_version(frames: Iterable[pd.DataFrame]) -> pd.DataFrame:
    """As one frame, marked with the format version that `read_records` asks of a file."""
    records = _joined([frames] if isinstance(frames, pd.DataFrame) else list(frames))
    records.attrs = {_VERSION_KEY: VERSION}
    return records


def read_records(paths: str | Path | Iterable[str | Path]) -> pd.DataFrame:
    """Read the measurements behind the benchmark's tables.

    Args:
        paths: A file of records, a folder whose files are all read, or a list of either.

    Returns:
        One table of all the records.

    Examples:
        >>> import whybox
        >>> records = whybox.read_records("results/published/records/rule_suite.records.parquet")
        >>> records["dataset"].nunique()
        12
    """
    if isinstance(paths, str | Path):
        place = Path(paths)
        paths = [place] if place.is_file() else sorted(place.rglob("[!.]*.parquet"))
        if not paths:
            raise InputError(f"There are no records at {place}. Run the study first.")
    return _joined([_read_file(path) for path in paths])


def _joined(frames: list[pd.DataFrame]) -> pd.DataFrame:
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


def read_explanations(paths: str | Path | Iterable[str | Path]) -> pd.DataFrame:
    """Read the records of the rules study, with the explanations that they keep.

    Args:
        paths: A file of records, a folder whose files are all read, or a list of either.

    Returns:
        What `read_records` gives, with an `Explanation` in the column `explanation`, or `None`
        where the method failed.
    """
    from whybox.rules.explanation import Explanation  # which a table's job has no need of

    records = read_records(paths)
    if "explanation" not in records:
        raise InputError(
            "These records hold no explanations. Those under records/rules/leaderboard and "
            "records/rules/suite do, from records version 2."
        )
    stored = records["explanation"].fillna("")
    return records.assign(
        explanation=[Explanation.from_json(text) if text else None for text in stored]
    )
