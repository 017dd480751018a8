"""Run one job: load its inputs, call its function, and store what that returns."""

import json
import pickle
import pkgutil
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from whybox.bench.timing import peak_megabytes
from whybox.core.atomic import replacing, write_text
from whybox.core.errors import InputError


def run_job(task: str, outputs: list[str], log: str) -> None:
    """`task` is from `Plan.task_of`."""
    console, started, asked = sys.stderr, time.perf_counter(), json.loads(task)
    with Path(log).open("w", buffering=1, encoding="utf-8") as sys.stdout:
        sys.stderr = sys.stdout
        try:
            loaded = {name: _load(*source) for name, source in asked["inputs"].items()}
            result = pkgutil.resolve_name(asked["function"])(**loaded, **asked["arguments"])
            store(result, [Path(path) for path in outputs], asked["wording"])
            wall, peak = time.perf_counter() - started, peak_megabytes()
            print(f"cpu {time.process_time():.1f} s, wall {wall:.1f} s, peak {peak:.0f} MB")
        except Exception as error:
            traceback.print_exc()
            print(
                f"Error: {error}" if isinstance(error, InputError) else traceback.format_exc(),
                file=console,
            )
            raise SystemExit(1) from error
        finally:
            sys.stdout, sys.stderr = sys.__stdout__, console


def _load(form: str, paths: list[str]) -> Any:
    from whybox.bench.records import read_records

    if form == "records":
        return read_records(paths)
    if form == "path":
        return Path(paths[0])
    objects = [pickle.loads(Path(path).read_bytes()) for path in paths]  # this run wrote them
    return objects if form == "objects" else objects[0]


def store(result: Any, outputs: list[Path], wording: dict[str, str]) -> None:
    """Each output's suffix picks the format. A tuple gives one result an output."""
    from whybox.bench.records import write_records

    if result is None:  # the function wrote its own files
        return
    results = result if isinstance(result, tuple) else [result] * len(outputs)
    for value, path in zip(results, outputs, strict=True):
        if isinstance(value, str):
            write_text(path, value)
        elif path.suffix == ".parquet":
            write_records(value, path)
        elif path.suffix == ".csv":
            write_text(path, value.to_csv())
        elif path.suffix == ".md":
            write_text(path, value.to_markdown(**wording))
        elif path.suffix == ".tex":
            write_text(path, value.to_latex(**wording, label=path.stem))
        elif path.suffix == ".pickle":
            with replacing(path) as scratch:
                scratch.write_bytes(pickle.dumps(value))
        else:
            _store_figure(value, path)


def _store_figure(figure: Any, path: Path) -> None:
    from whybox.display.style import fit_to_page, styled

    undated = {"CreationDate": None} if path.suffix == ".pdf" else None
    fit_to_page(figure)
    with styled(), replacing(path) as scratch:
        figure.savefig(scratch, metadata=undated)
