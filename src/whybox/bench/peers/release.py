"""An earlier commit of whybox as a peer, so that both versions are measured in one run."""

import importlib
import io
import re
import subprocess
import sys
import tarfile
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import pandas as pd

from whybox.core.atomic import write_text
from whybox.core.errors import InputError
from whybox.rules.explanation import Explanation

RELEASE = "316a734"
_CHECKOUT, _COPIES = Path(__file__).parents[4], Path(".snakemake/releases")


class EarlierRuleExplainer:
    """`RuleExplainer` as it was at `commit`. It needs a clone with its history."""

    def __init__(
        self,
        model: Any,
        X: pd.DataFrame,
        *,
        random_state: int,
        commit: str,
        precision: float = 0.95,
    ) -> None:
        kind = whybox_at(commit).RuleExplainer
        self._explainer = kind(model, X, precision, random_state=random_state)

    def explain(self, row: pd.DataFrame) -> Explanation:
        return self.explain_many(row)[0]

    def explain_many(self, rows: pd.DataFrame) -> list[Explanation]:
        return [Explanation.from_dict(e.to_dict()) for e in self._explainer.explain_many(rows)]


@cache
def whybox_at(commit: str) -> ModuleType:
    """The package's code at that commit, imported under another name."""
    if not re.fullmatch(r"[0-9a-f]{7,40}", commit):
        raise InputError(f"commit must be 7 to 40 hexadecimal digits; got {commit!r}.")
    name, copies = f"whybox_{commit}", _COPIES.resolve()
    if not (copies / name / "complete").exists():
        command = ["git", "-C", str(_CHECKOUT), "archive", f"{commit}:src/whybox"]
        done = subprocess.run(command, capture_output=True)
        if done.returncode:
            raise InputError(
                f"The commit {commit} is not in this copy of whybox. Use a full clone."
            )
        with tarfile.open(fileobj=io.BytesIO(done.stdout)) as archive:
            for member in archive:
                if member.name.endswith((".py", ".pyi")) and (file := archive.extractfile(member)):
                    code = file.read().decode().replace("from whybox.", f"from {name}.")
                    write_text(copies / name / member.name, code)
        write_text(copies / name / "complete", "")
    sys.path.append(str(copies))
    return importlib.import_module(name)
