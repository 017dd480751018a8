"""The name of a column that a table holds as dummies."""

from collections.abc import Mapping
from typing import Any, Self

from whybox.core.declared import Pairs, from_data

OTHER = "(other)"  # the value of a row that sets no dummy, as the dropped level does


class Group(str):
    """Reads as a plain name, and carries `dummies`: `{column: the value that it stands for}`.

    So a condition on the group can still be checked against the user's own table.
    """

    dummies: dict[Any, str]

    def __new__(cls, name: str, dummies: Mapping[Any, str]) -> Self:
        group = super().__new__(cls, name)
        group.dummies = dict(dummies)
        return group

    def __getnewargs__(self) -> tuple[str, dict[Any, str]]:  # type: ignore[override]
        return str(self), self.dummies

    def value_in(self, row: Mapping[Any, Any]) -> str:
        return next((value for name, value in self.dummies.items() if row[name] == 1), OTHER)


def feature_to_dict(feature: Any) -> dict[str, Any]:
    if not isinstance(feature, Group):
        return {"feature": feature}
    return {"feature": str(feature), "dummies": [list(pair) for pair in feature.dummies.items()]}


def feature_from_dict(stored: dict[str, Any]) -> Any:
    name = stored["feature"]
    return Group(name, from_data(stored["dummies"], Pairs[str])) if "dummies" in stored else name
