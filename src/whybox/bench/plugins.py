"""Find a user's own method or estimator from the address that config gives."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from whybox.core.errors import InputError, describe, unknown
from whybox.core.seeds import seed_from


def plugin_file(address: str) -> str | None:
    """The file in a `file.py:name` address; None for an import path."""
    place = address.rpartition(":")[0]
    return place if place.endswith(".py") else None


def load_plugin(address: str) -> Any:
    """The object at `path/to/file.py:name`, `package.module:name` or `package.module.name`."""
    place, _, name = address.rpartition(":" if ":" in address else ".")
    if not place or not name.isidentifier() or address.endswith(".py"):
        raise InputError(f"Expected 'file.py:name' or 'package.module.name'; got {address!r}.")
    try:
        module = (
            _import_file(Path(place)) if plugin_file(address) else importlib.import_module(place)
        )
    except Exception as error:
        raise InputError(f"Cannot import {place!r}: {describe(error)}") from error
    if not hasattr(module, name):
        raise unknown(f"name in {place}:", name, (n for n in dir(module) if n[0] != "_"))
    return getattr(module, name)


def _import_file(path: Path) -> ModuleType:
    name = f"whybox_plugin_{seed_from(path.resolve())}"
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec and spec.loader
        # Dataclasses look their module up while it is still being run.
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def address_of(named: Any) -> str:
    """The address that `load_plugin` finds a class or function at."""
    return f"{named.__module__}:{named.__qualname__}"
