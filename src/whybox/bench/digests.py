"""Which source files a job runs, so that an edit reruns just the jobs that it can change."""

import ast
from functools import cache
from pathlib import Path

_PACKAGE = Path(__file__).parents[1]


def source_files(call: str) -> list[str]:
    """The module of `module:function`, and the whybox modules that it reaches."""
    found: set[Path] = set()
    waiting = [call.partition(":")[0]]
    while waiting:
        path = _file_of(waiting.pop())
        if path and path not in found:
            found.add(path)
            waiting += _named_modules(path)
    return sorted(map(str, found))


def _file_of(module: str) -> Path | None:
    path = _PACKAGE.parent.joinpath(*module.split(".")).with_suffix(".py")
    return path if module.startswith("whybox.") and path.is_file() else None


@cache
def _named_modules(path: Path) -> list[str]:
    tree = ast.parse(path.read_text(encoding="utf-8"))
    modules = []
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            # A result imports its renderer only when it is shown, which computes nothing.
            shown_later = node.module.startswith("whybox.render") and node not in tree.body
            if not shown_later or path.parent.name == "render":
                modules += [node.module, *(f"{node.module}.{alias.name}" for alias in node.names)]
        elif isinstance(node, ast.Constant) and str(node.value).startswith("whybox."):
            modules.append(str(node.value).rpartition(".")[0] or "whybox")  # an import path
    return modules
