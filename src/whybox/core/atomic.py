"""Files appear whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def replacing(path: str | Path) -> Iterator[Path]:
    """Yield a scratch file, and move it to `path`, or where that links to, if the block succeeds.

    One that is to replace a file is private until it takes that file's permissions.
    """
    target = Path(os.path.realpath(Path(path).expanduser()))
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(f".{os.getpid()}.partial.{Path(path).name}")
    scratch.unlink(missing_ok=True)
    scratch.touch(0o600 if target.exists() else 0o666, exist_ok=False)
    try:
        yield scratch
        if target.exists():
            _copy_access(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def _copy_access(old: Path, new: Path) -> None:
    was = old.stat()
    with suppress(OSError, AttributeError):  # it takes a privilege, and Windows has no chown
        os.chown(new, -1, was.st_gid)
        os.chown(new, was.st_uid, -1)
    if new.stat().st_gid == was.st_gid:  # or another group would gain the old one's rights
        shutil.copystat(old, new)  # unlike chmod, this brings the access list
        os.utime(new)


def write_text(path: str | Path, text: str) -> None:
    with replacing(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="")
