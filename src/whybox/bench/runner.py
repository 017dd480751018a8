"""Run one workflow job: load its inputs, call one function, and store what it returns."""

import os
import pickle
import sys
import time
import traceback
from pathlib import Path
from typing import Any

from whybox.bench.plugins import load_plugin
from whybox.bench.timing import peak_megabytes
from whybox.core.atomic import replacing, write_text
from whybox.core.errors import InputError

_THREAD_LIMITS = ("OMP", "OPENBLAS", "MKL", "NUMBA")
_TRIGGERS = ("code", "files")  # inputs that only make the job rerun


def run_job(inputs: dict[str, Any], params: dict[str, Any], outputs: list[str], log: str) -> None:
    """Call `params["call"]` with the other params and the named inputs as keyword arguments."""
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in _THREAD_LIMITS})
    os.environ["MPLBACKEND"] = "Agg"
    console, started = sys.stderr, time.perf_counter()
    with Path(log).open("w", buffering=1, encoding="utf-8") as sys.stdout:
        sys.stderr = sys.stdout
        try:
            function = load_plugin(params.pop("call"))
            wording: dict[str, str] = {
                key: params.pop(key) for key in ("title", "caption") if key in params
            }
            loaded = {name: _load(paths) for name, paths in inputs.items() if name not in _TRIGGERS}
            _store(function(**loaded, **params), [Path(path) for path in outputs], wording)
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


def _load(paths: str | list[str]) -> Any:
    """Records as one DataFrame, a pickle as its object, and anything else as its path."""
    from whybox.bench.records import read_records

    if not isinstance(paths, str):
        records = all(path.endswith(".parquet") for path in paths)
        return read_records(paths) if records else [_load(path) for path in paths]
    if paths.endswith(".pickle"):  # only ever written by this workflow
        return pickle.loads(Path(paths).read_bytes())
    return read_records(paths) if paths.endswith(".parquet") else Path(paths)


def _store(result: Any, outputs: list[Path], wording: dict[str, str]) -> None:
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
        elif path.suffix in (".md", ".tex"):
            write_text(
                path, (value.to_markdown if path.suffix == ".md" else value.to_latex)(**wording)
            )
        elif path.suffix == ".pickle":
            with replacing(path) as scratch:
                scratch.write_bytes(pickle.dumps(value))
        else:
            _store_figure(value, path)


def _store_figure(figure: Any, path: Path) -> None:
    from whybox.display.style import styled

    undated = {"CreationDate": None} if path.suffix == ".pdf" else None
    with styled(), replacing(path) as scratch:
        figure.savefig(scratch, metadata=undated)
