"""Copy a run's tables, figures and records into the folder that is committed."""

import io
import re
import sys
import tempfile
from functools import cache, partial
from pathlib import Path
from typing import Any

from PIL import Image

from whybox.bench.files import SUFFIXES, tell
from whybox.bench.report.page import index_page
from whybox.bench.report.provenance import read_run
from whybox.bench.report.rebuilding import packed_records
from whybox.core.errors import InputError

MAX_MEGABYTES = 15


def publish(run: Path, contents: list[dict[str, Any]], published: str, data_dir: str) -> None:
    """Replace the folder `published` whole, or leave it as it is."""
    described, target = read_run(run), Path(published)
    _refuse_another_run(described["config"]["run"], target)
    names = [f"{c['kind']}/{c['name']}.{s}" for c in contents for s in SUFFIXES[c["kind"]]]
    files = {name: (run.parent / name).read_bytes() for name in [*names, run.name]}
    files["README.md"] = index_page(described, contents, run.parent).encode()
    scrub = cache(partial(without_local_paths, data_dir=data_dir))
    files |= packed_records(contents, scrub)
    for name in files:
        if name.endswith(".png"):
            files[name] = _in_palette(files[name])
        elif not name.endswith((".pdf", ".parquet")):
            files[name] = scrub(files[name].decode()).encode()
    megabytes = sum(map(len, files.values())) / 2**20
    if megabytes > MAX_MEGABYTES:
        largest = max(files, key=lambda name: len(files[name]))
        raise InputError(
            f"These results take {megabytes:.1f} MB, and the limit for publishing is "
            f"{MAX_MEGABYTES} MB. The largest file is {largest}."
        )
    before = {path.relative_to(target).as_posix() for path in target.rglob("*.*")}
    _replace_folder(target, files)
    tell(f"Published {len(files)} files ({megabytes:.1f} MB) in {target}.")
    if dropped := sorted(before - set(files)):
        tell(f"No longer published, as this run lacks them: {', '.join(dropped)}.")


def without_local_paths(text: str, data_dir: str) -> str:
    """A failure's reason can quote a path. Its folders on this machine are cut off."""
    folders = {Path(data_dir).resolve(), Path.cwd(), Path(__file__).parents[3], Path.home()}
    folders |= {Path(data_dir).absolute(), Path(sys.prefix), Path(sys.base_prefix)}
    for folder in sorted(map(str, folders - {Path("/")}), key=len, reverse=True):
        # Markdown and LaTeX put a backslash before some characters, and LaTeX may break anywhere.
        between = r"(?:\\allowbreak\{\})?\\?"
        escaped = between.join(map(re.escape, folder))
        text = re.sub(
            rf"(?<![\w./])(?<!break\{{\}}){escaped}({between}/|(?!{between}[\w-]))", "", text
        )
    return text


def _in_palette(png: bytes) -> bytes:
    """With 256 colors it looks the same, in a third of the room."""
    image = Image.open(io.BytesIO(png))
    few = image.convert("RGB").quantize(method=Image.Quantize.MAXCOVERAGE)
    few.save(smaller := io.BytesIO(), "png", optimize=True, dpi=image.info.get("dpi"))
    return smaller.getvalue()


def _refuse_another_run(name: str, target: Path) -> None:
    if not any(target.glob("*")):
        return
    marker = target / "run.json"
    other = read_run(marker)["config"]["run"] if marker.is_file() else None
    if other != name:
        held = f"the run {other!r}" if other else "files that are not a published run"
        raise InputError(
            f"{target} holds {held}, and this run is {name!r}. To replace it, delete it first."
        )


def _replace_folder(target: Path, files: dict[str, bytes]) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".publishing-", dir=target.parent) as scratch:
        new, old = Path(scratch, "new"), Path(scratch, "old")
        for name, content in files.items():
            (new / name).parent.mkdir(parents=True, exist_ok=True)
            (new / name).write_bytes(content)
        try:
            if target.exists():
                target.rename(old)
            new.rename(target)
        finally:
            if old.exists() and not target.exists():
                old.rename(target)
