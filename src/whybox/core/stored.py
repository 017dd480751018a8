"""The JSON of a result, which carries its format and version (docs/formats.md)."""

import json
from typing import Any, ClassVar, Self

from whybox.core.errors import InputError, describe


class Stored:
    FORMAT: ClassVar[str]
    VERSION: ClassVar[int] = 1  # to raise one, migrate the older fields in `_from_fields`

    def _fields(self) -> dict[str, Any]:
        raise NotImplementedError

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        raise NotImplementedError

    def to_dict(self) -> dict[str, Any]:
        return {"format": self.FORMAT, "version": self.VERSION, **self._fields()}

    def to_json(self, indent: int | None = None) -> str:
        return json.dumps(self.to_dict(), indent=indent, ensure_ascii=False, allow_nan=False)

    @classmethod
    def from_dict(cls, stored: dict[str, Any]) -> Self:
        what = cls.__name__.lower()
        if not isinstance(stored, dict) or stored.get("format") != cls.FORMAT:
            raise InputError(f'This is no {what}: it lacks "format": "{cls.FORMAT}".')
        if stored.get("version") not in range(1, cls.VERSION + 1):
            raise InputError(
                f"This {what} has format version {stored.get('version')!r}, and this whybox "
                f"reads up to version {cls.VERSION}. Upgrade whybox."
            )
        try:
            return cls._from_fields(stored)
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"This {what} is damaged: {describe(error)}") from error

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        try:
            stored = json.loads(text)
        except (TypeError, ValueError) as error:
            raise InputError(f"This is not JSON: {error}") from error
        return cls.from_dict(stored)
