"""Count what a method sends to the model."""

from typing import Any

from whybox.models.black_box import Usage


class Metered:
    """The model itself, except that each of its `predict...` methods adds to `usage`."""

    def __init__(self, model: Any) -> None:
        self._model, self.usage = model, Usage()

    def __getattr__(self, name: str) -> Any:
        if name == "_model":  # not yet set, while the object is being copied
            raise AttributeError(name)
        attribute = getattr(self._model, name)
        if not name.startswith("predict"):
            return attribute

        def counted(rows: Any) -> Any:
            self.usage.calls += 1
            self.usage.rows += len(rows)
            return attribute(rows)

        return counted
