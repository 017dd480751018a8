"""The decorator of every numba kernel."""

import sys
import zlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
from numba.core import event


class _FirstCompilation(event.Listener):
    """Compiling takes seconds, so each part is announced. A cached kernel raises no event."""

    def __init__(self) -> None:
        self._told: set[str] = set()

    def on_start(self, compilation: Any) -> None:
        package, _, rest = str(compilation.data["dispatcher"].py_func.__module__).partition(".")
        if package == "whybox" and (part := rest.partition(".")[0]) not in self._told:
            lead = "  and" if self._told else "whybox is compiling, on first use only,"
            self._told.add(part)
            print(f"{lead} its code for {part}...", file=sys.stderr)

    def on_end(self, compilation: Any) -> None:
        pass


event.register("numba:compile", _FirstCompilation())


def compiled(function: Callable[..., Any] | None = None, /, **options: Any) -> Any:
    """`numba.njit`, cached on disk where a folder is writable, else compiled by each process.

    `fastmath` rounds by the processor, so a search that used it would find other answers elsewhere.
    """
    if function is None:
        return partial(compiled, **options)
    try:
        return numba.njit(cache=True, **options)(function)
    except RuntimeError:  # numba found no folder to write to
        return numba.njit(**options)(function)


# Most of numba's time goes on the NumPy functions and the allocations inside a function. So the
# loops of a first explanation have none: their callers allocate, and they count no references.
_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
loop = compiled(**_BARE)
# The same for functions that only compiled ones call, which need no wrapper for Python.
kernel = numba.njit(no_cpython_wrapper=True, **_BARE)
inlined = numba.njit(no_cpython_wrapper=True, forceinline=True, **_BARE)


def calling_kernels(function: Callable[..., Any]) -> Any:
    """`loop`, for a function that calls kernels in other files of its folder.

    Numba renews its cache only when the function's own file changes. It names the cache after the
    function, so the name takes in the others.
    """
    files = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    sources = [source for source in map(Path.read_bytes, files) if b"@kernel" in source]
    function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):x}"
    return loop(function)
