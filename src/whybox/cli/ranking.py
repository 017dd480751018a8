"""`whybox consensus`."""

from typing import Any

from whybox.attributions.functions import FUNCTIONS
from whybox.attributions.panel import consensus
from whybox.cli.loading import Setting
from whybox.cli.terminal import progress
from whybox.core.errors import check_choice


def check_method(method: str) -> None:
    check_choice("method", method, FUNCTIONS)


def rank(setting: Setting, method: str, seed: int, as_json: bool) -> str | dict[str, Any]:
    """A model trained here is judged on its held-out rows, and a saved one on all."""
    X, y = setting.X, None if setting.y is None else setting.y.reindex(setting.X.index)
    if setting.case:
        X, y = setting.case.X_test, setting.case.y_test
    with progress("Running the explainers") as advance:
        result = consensus(
            setting.model,
            X,
            y,
            method,
            task=setting.task,
            categorical=setting.categorical,
            random_state=seed,
            progress=advance,
        )
    if as_json:
        return {**result.to_dict(), "model": setting.facts}
    return f"{setting.introduction()}\n\n{result}"
