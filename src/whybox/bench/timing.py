"""CPU times and memory, and the records of the `speed` table."""

import math
import os
import platform
import re
import resource
import sys
import time
import tracemalloc
from collections.abc import Callable
from pathlib import Path
from typing import Any


def cpu_seconds(work: Callable[[], Any], repeats: int = 1) -> float:
    """The least CPU time of `repeats` runs."""
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def side_by_side(
    *sides: Callable[[], Any], rounds: int = 2, clock: Callable[[], float] = time.process_time
) -> list[float]:
    """Each side's least time. They take turns, so that a drift of the machine meets them all."""
    least = [math.inf] * len(sides)
    for _ in range(rounds):
        for k, work in enumerate(sides):
            started = clock()
            work()
            least[k] = min(least[k], clock() - started)
    return least


def allocated_megabytes(work: Callable[[], Any]) -> float:
    """The most memory that `work` holds at once, beyond what was held before it."""
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[1] / 2**20
    finally:
        tracemalloc.stop()


def peak_megabytes() -> float:
    """The most memory that this process has held."""
    unit = 1 if sys.platform == "darwin" else 2**10
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 2**20


def speed_record(
    measure: str,
    setting: str,
    value: float,
    detail: str,
    *,
    at_least: float = -math.inf,
    at_most: float = math.inf,
) -> dict[str, Any]:
    """One measured figure against its target. `detail` gives the raw times behind it."""
    return {
        "measure": measure,
        "setting": setting,
        "value": float(value),
        "target": f"at least {at_least:g}" if math.isfinite(at_least) else f"at most {at_most:g}",
        "met": bool(at_least <= value <= at_most),
        "detail": detail,
        "processor": _machine(),
    }


def _machine() -> str:
    described = Path("/proc/cpuinfo")
    name = described.is_file() and re.search(r"model name\s*: (.+)", described.read_text())
    return (
        f"{name[1] if name else platform.processor() or platform.machine()}, {os.cpu_count()} cores"
    )
