"""Checks that what was read from JSON has the types that its result declares."""

import dataclasses
import numbers
from functools import cache
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

_KINDS: dict[type, str] = {
    type(None): "null",
    bool: "true or false",
    numbers.Integral: "a whole number",
    numbers.Real: "a number",
    str: "text",
    list: "a list",
    tuple: "a list",
    dict: "an object",
}
_DECLARED = {int: numbers.Integral, float: numbers.Real}


def check_declared(value: Any, hint: Any, where: str) -> None:
    """Raise a TypeError unless `value` is a `hint`, down through its fields and items."""
    origin, parts = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        hint = next((part for part in parts if _is_a(value, part)), None)
        if hint is None:
            raise wrong_type(where, value, " or ".join(map(_name, parts)))
        check_declared(value, hint, where)
    elif not _is_a(value, hint):
        raise wrong_type(where, value, _name(hint))
    elif origin is tuple:
        hints = parts[:1] * len(value) if parts[-1] is ... else parts
        for position, (item, part) in enumerate(zip(value, hints, strict=True)):
            check_declared(item, part, f"{where}[{position}]")
    elif origin is dict:
        for key, item in value.items():
            check_declared(item, parts[1], f"{where}[{key!r}]")
    elif dataclasses.is_dataclass(hint) or hasattr(hint, "_asdict"):
        for name, part in _fields(hint).items():
            check_declared(getattr(value, name), part, f"{where}.{name}".lstrip("."))


def check_unconverted(read: Any, written: Any, where: str) -> None:
    """Raise a TypeError where reading turned a value into another kind, as "0.9" into 0.9."""
    if isinstance(read, dict) and isinstance(written, dict):
        for key in [key for key in read if key in written]:
            check_unconverted(read[key], written[key], f"{where}.{key}".lstrip("."))
    elif isinstance(read, list | tuple) and isinstance(written, list | tuple):
        for position, pair in enumerate(zip(read, written, strict=False)):
            check_unconverted(*pair, f"{where}[{position}]")
    elif _kind(read) != _kind(written) and not (_is_a(read, float) and read == written):
        raise wrong_type(where, read, _kind(written))


def wrong_type(where: str, value: Any, expected: str) -> TypeError:
    return TypeError(f"{where} must be {expected}; got {value!r:.60}")


def _is_a(value: Any, hint: Any) -> bool:
    if hint is Any:  # a name, or some other single value
        return not isinstance(value, list | dict)
    if get_origin(hint) is Literal:
        return value in get_args(hint)
    if isinstance(value, bool) and hint in _DECLARED:
        return False
    return isinstance(value, _DECLARED.get(hint) or get_origin(hint) or hint)


def _kind(value: Any) -> str:
    return next((name for kind, name in _KINDS.items() if isinstance(value, kind)), "another type")


def _name(hint: Any) -> str:
    if get_origin(hint) is Literal:
        return " or ".join(map(repr, get_args(hint)))
    kind = _DECLARED.get(hint) or get_origin(hint) or hint
    return "a single value" if hint is Any else _KINDS.get(kind, kind.__name__)


@cache
def _fields(cls: Any) -> dict[str, Any]:
    hints = get_type_hints(cls)
    named = [f.name for f in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else hints
    return {name: hints[name] for name in named}
