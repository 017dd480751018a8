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
    """Compiling takes seconds, so the user is told once. A cached kernel raises no event."""

    told = False

    def on_start(self, compilation: Any) -> None:
        if not self.told and str(compilation.data["dispatcher"].py_func.__module__).startswith(
            "whybox."
        ):
            self.told = True
            print("whybox is compiling its code for this machine (first use)...", file=sys.stderr)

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


# For functions that only compiled ones call, and that allocate nothing. With no wrapper for Python
# and no references to count, they compile in half the time.
_BARE: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
kernel = numba.njit(no_cpython_wrapper=True, **_BARE)
inlined = numba.njit(no_cpython_wrapper=True, forceinline=True, **_BARE)


def calling_kernels(function: Callable[..., Any]) -> Any:
    """`compiled`, for a function that calls kernels in other files of its folder.

    Numba renews its cache only when the function's own file changes. It names the cache after the
    function, so the name takes in the others.
    """
    files = sorted(Path(function.__code__.co_filename).parent.glob("*.py"))
    sources = [source for source in map(Path.read_bytes, files) if b"@kernel" in source]
    function.__qualname__ += f"_{zlib.crc32(b''.join(sources)):x}"
    return compiled(function, **_BARE)
