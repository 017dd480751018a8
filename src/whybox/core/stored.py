"""The JSON of a result, which carries its format and version (docs/formats.md)."""

import json
from typing import Any, ClassVar, Self

from whybox.core.declared import check_declared, check_unconverted, from_data, to_data
from whybox.core.errors import InputError, describe


class Stored:
    """A dataclass is stored field by field. Any other layout overrides the two hooks."""

    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1  # to raise one, migrate the older fields in `_from_fields`

    def _fields(self) -> dict[str, Any]:
        return to_data(self)

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        return from_data(stored, cls)

    def to_dict(self) -> dict[str, Any]:
        """Give the stored form as plain data, with its `format` and `version`."""
        return {"format": self.FORMAT, "version": self.VERSION, **self._fields()}

    def to_json(self, indent: int | None = None) -> str:
        """Give the stored form as JSON, which every later release opens.

        Args:
            indent: The spaces for each level. By default the JSON is one line.
        """
        return json.dumps(self.to_dict(), indent=indent, ensure_ascii=False, allow_nan=False)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        """Rebuild a result from plain data.

        Args:
            stored: What `to_dict` gave, in this release or an earlier one.
        """
        what = cls.__name__.lower()
        if not isinstance(stored, dict) or stored.get("format") != cls.FORMAT:
            raise InputError(f'This is no {what}: it lacks "format": "{cls.FORMAT}".')
        version = stored.get("version")
        if type(version) is not int or version < 1:
            raise InputError(f"This {what} is damaged: its format version is {version!r}.")
        if version > cls.VERSION:
            raise InputError(
                f"This {what} has format version {version}, and this whybox reads up to version "
                f"{cls.VERSION}. Upgrade whybox."
            )
        try:
            result = cls._from_fields(stored)
            check_declared(result, cls)
            check_unconverted(stored, result._fields())
        except (AttributeError, LookupError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"This {what} is damaged: {describe(error)}") from error
        return result

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        """Rebuild a result from JSON. A damaged or newer file raises an `InputError`.

        Args:
            text: What `to_json` gave, in this release or an earlier one.
        """
        try:
            stored = json.loads(text, parse_constant=_refuse)
        except (RecursionError, TypeError, ValueError) as error:
            raise InputError(f"This is not JSON: {error}") from error
        return cls.from_dict(stored)


def _refuse(constant: str) -> None:
    raise ValueError(f"it holds {constant}")
