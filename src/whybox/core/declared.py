"""Results to and from JSON by the types that they declare, which pydantic checks strictly."""

import json
from collections.abc import Callable, Hashable
from functools import cache
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ConfigDict, PlainSerializer, TypeAdapter, ValidationError

_T = TypeVar("_T")
_CONFIG = ConfigDict(
    strict=True, revalidate_instances="always", arbitrary_types_allowed=True, validate_by_name=True
)
_EXPECTED = {
    "bool_type": "true or false",
    "int_type": "a whole number",
    "float_type": "a number",
    "string_type": "text",
    "is_hashable": "a single value",
}

# In `Annotated`, it stores a named tuple under its fields' names.
AS_OBJECT = PlainSerializer(lambda named: named._asdict())


def read_with(read: Callable[[Any], Any], kind: type = dict) -> BeforeValidator:
    """In `Annotated`, a reader of a type's own for the JSON value of this `kind`."""
    return BeforeValidator(lambda value: read(value) if type(value) is kind else value)


# The keys of a JSON object could only be text.
Pairs = Annotated[
    dict[Hashable, _T], read_with(dict, list), PlainSerializer(lambda d: [*map(list, d.items())])
]


def to_data(value: Any) -> Any:
    hint: Any = type(value)
    return _adapter(hint).dump_python((value,), mode="json", by_alias=True)[0]


def from_data(stored: Any, hint: Any) -> Any:
    return _validated(_adapter(hint).validate_json, json.dumps([stored], allow_nan=False))


def check_declared(value: Any, hint: Any) -> None:
    """Raise a TypeError unless `value` is a `hint`, down through its fields and items."""
    _validated(_adapter(hint).validate_python, (value,))


def check_unconverted(read: Any, written: Any, where: str = "") -> None:
    """Raise a TypeError where a hand-written reader changed a value's type, as "0.9" to 0.9."""
    if isinstance(read, dict) and isinstance(written, dict):
        for key in [key for key in read if key in written]:
            check_unconverted(read[key], written[key], f"{where}.{key}".lstrip("."))
    elif isinstance(read, list | tuple) and isinstance(written, list | tuple):
        for position, pair in enumerate(zip(read, written, strict=False)):
            check_unconverted(*pair, f"{where}[{position}]")
    elif type(read) is not type(written) and (read != written or isinstance(read, bool)):
        raise wrong_type(where, read, f"of type {type(written).__name__}")


def wrong_type(where: str, value: Any, expected: str) -> TypeError:
    return TypeError(f"{where} must be {expected}; got {value!r:.60}")


@cache
def _adapter(hint: Any) -> TypeAdapter:
    """In a tuple, since a dataclass takes a config only from what holds it."""
    return TypeAdapter(tuple[hint], config=_CONFIG)


def _validated(validate: Callable[[Any], Any], given: Any) -> Any:
    try:
        return validate(given)[0]
    except ValidationError as error:
        problems = error.errors()
    # A union fails once for each of its members, and the one that got furthest was meant.
    worst = max(problems, key=lambda problem: len(problem["loc"]))
    path, expected = worst["loc"][1:], _EXPECTED.get(worst["type"])
    if path[-1:] == ("str",):  # the first member of `Value`
        path, expected = path[:-1], "a single value"
    where = ".".join(map(str, path))
    if expected:
        raise wrong_type(where, worst["input"], expected)
    raise TypeError(f"{where}: {worst['msg']}; got {worst['input']!r:.60}")
