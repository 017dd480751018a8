"""The decorator of every numba kernel."""

import sys
from collections.abc import Callable
from functools import partial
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


# For functions that only other kernels call, and that allocate nothing. With no wrapper for Python
# and no references to count, they compile in half the time. Numba renews a cached function only
# when its own file changes, so after editing one of these, touch the file of its caller.
_BARE = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
kernel = numba.njit(no_cpython_wrapper=True, **_BARE)
inlined = numba.njit(no_cpython_wrapper=True, forceinline=True, **_BARE)
calling_kernels = compiled(**_BARE)
