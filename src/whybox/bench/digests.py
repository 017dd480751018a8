"""The code and packages that a job runs, so that a change reruns just the jobs that it touches."""

import ast
import hashlib
import re
import sys
import sysconfig
from collections.abc import Collection, Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

import whybox
from whybox.bench.plugins import plugin_file
from whybox.models.training.zoo import OPTIONAL_PACKAGE

_SOURCE = Path(whybox.__file__).parents[1]
_DISPLAYS = ("text", "html", "plots")  # a result imports these when it is shown, to compute nothing
_STORAGE = ("whybox.bench.files", "whybox.bench.records")  # these compute nothing either
_BY_NAME = rb"""\b(?:require|import_module|__import__)\(\s*f?["'](\w[\w.]*)"""
# Most jobs import the code that can use these, and few call it. They count where a job names them.
_MODEL_LIBRARIES = {"xgboost", "lightgbm", "catboost", "torch", "skops"}
_READERS = {"chardet", "openpyxl"}
_INCIDENTAL = _READERS | {"matplotlib", "jinja2", "rich", "pooch", "lazy_loader"}
_distributions, _version = cache(metadata.packages_distributions), cache(metadata.version)


def addresses_in(value: Any, plugins: Collection[str]) -> Iterator[str]:
    """The code that a job's arguments name: ours, the user's `plugins`, and an entry's packages."""
    if isinstance(value, dict) and "name" in value:
        needs = {"file": _MODEL_LIBRARIES, "path": _READERS}  # a saved model could be of any
        yield from (f"{package}:" for key in value for package in needs.get(key, ()))
        if package := OPTIONAL_PACKAGE.get(str(value.get("kind"))):
            yield f"{package}:"
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from addresses_in(item, plugins)
    elif isinstance(value, str) and (value in plugins or re.fullmatch(r"whybox\.[\w.:]+", value)):
        yield value


@cache
def versions(*addresses: str) -> dict[str, str]:
    """Of Python, and of the installed packages that the addresses name or their code imports."""
    modules = {re.split("[.:]", address)[0] for address in addresses if not plugin_file(address)}
    for path in {p for address in addresses for p in source_files(address) if p.suffix == ".py"}:
        imported = {module.partition(".")[0] for level, module in _imports(path) if not level}
        if path.is_relative_to(_SOURCE / "whybox"):
            serves_models = "models" in path.relative_to(_SOURCE).parts
            imported -= _INCIDENTAL | _MODEL_LIBRARIES if serves_models else _INCIDENTAL
        modules |= imported
    packages = {name for top in modules - {"whybox"} for name in _distributions().get(top, ())}
    return {"python": sysconfig.get_python_version()} | {p: _version(p) for p in sorted(packages)}


@cache
def digest(*addresses: str) -> str:
    """Of the addresses' files, and of what they import from whybox or beside them."""
    files = {path for address in addresses for path in source_files(address)}
    contents = sorted(hashlib.sha256(path.read_bytes()).digest() for path in files)
    return hashlib.sha256(b"".join(contents)).hexdigest()[:16]


@cache
def source_files(address: str) -> frozenset[Path]:
    folders = _own_folders()
    if file := plugin_file(address):
        start, folders = [Path(file).resolve()], (Path(file).resolve().parent, *folders)
    else:
        start = list(_files_of(address.rpartition(":" if ":" in address else ".")[0], folders))
    found: set[Path] = set()
    while start:
        if (path := start.pop()) not in found and path.is_file():
            found |= {path, *filter(Path.is_file, [path.with_suffix(".html")])}  # its template
            ours = path.is_relative_to(_SOURCE / "whybox")  # which imports nothing of a user's
            start += _needed_by(path, () if ours else folders)
    return frozenset(found)


@cache
def _needed_by(path: Path, folders: tuple[Path, ...]) -> set[Path]:
    """The files that this one imports."""
    return {
        file
        for level, module in _imports(path)
        for file in _files_of(module, (path.parents[level - 1],) if level else folders)
        if file.is_file()
    }


def _own_folders() -> tuple[Path, ...]:
    """Where a user's modules can be. Packages count by their versions, wherever pip put them."""
    here, *listed = (Path(path).resolve() for path in [".", *sys.path])
    installed = [folder for folder in listed if any(folder.glob("*.dist-info"))]
    installed.append(Path(sysconfig.get_path("stdlib")).resolve())
    return here, *(f for f in listed if not any(map(f.is_relative_to, installed)))


def _files_of(module: str, folders: tuple[Path, ...]) -> Iterator[Path]:
    """The module or package, and for a user's, the `__init__.py` of each package round it."""
    parts = [part for part in module.split(".") if part]
    if parts[:1] == ["whybox"]:
        if len(parts) == 2 and parts[1] in vars(whybox)["__all__"]:
            parts = getattr(whybox, parts[1]).__module__.split(".")
        if module not in _STORAGE:
            yield _SOURCE.joinpath(*parts).with_suffix(".py")
            yield _SOURCE.joinpath(*parts, "__init__.py")
    elif parts:
        for folder in folders:
            yield folder.joinpath(*parts[:-1], f"{parts[-1]}.py")
            yield from (folder.joinpath(*parts[: n + 1], "__init__.py") for n in range(len(parts)))


@cache
def _imports(path: Path) -> list[tuple[int, str]]:
    """Whatever in the file could name a module, with the dots before it if it is relative."""
    tree, ours = ast.parse(source := path.read_bytes()), path.is_relative_to(_SOURCE / "whybox")
    found = [(0, name.decode()) for name in re.findall(_BY_NAME, source)]
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            found += [(0, alias.name) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            module = node.module or ""
            if not (ours and module.rpartition(".")[2] in _DISPLAYS and node not in tree.body):
                names = [module, *(f"{module}.{alias.name}" for alias in node.names)]
                found += [(node.level, name) for name in names]
        elif isinstance(node, ast.Attribute) and getattr(node.value, "id", "") == "whybox":
            found.append((0, f"whybox.{node.attr}"))
        elif ours and isinstance(node, ast.Constant) and str(node.value).startswith("whybox."):
            found.append((0, str(node.value).rpartition(".")[0]))  # an estimator's import path
    return found
