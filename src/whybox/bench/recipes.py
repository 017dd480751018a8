"""How a table, a figure, a study's claims or a timing is made from records."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any

import pandas as pd

from whybox.bench.records import read_records


class Recipe:
    """A function with its arguments. One that it takes as a DataFrame is a list of record files.

    The function of a table or figure has the name of its target. The first line of its docstring
    is the title, and the rest the caption, which `note` follows.
    """

    def __init__(self, function: Callable[..., Any], note: str = "", **arguments: Any) -> None:
        signature = inspect.signature(function, eval_str=True)
        arguments = signature.bind(**arguments).arguments
        self.function, self.name = function, function.__name__
        self.inputs = {
            name: list(map(str, files))
            for name, files in arguments.items()
            if signature.parameters[name].annotation is pd.DataFrame
        }
        self.arguments = {k: value for k, value in arguments.items() if k not in self.inputs}
        self.title, _, caption = (function.__doc__ or self.name).partition("\n")
        self.caption = " ".join(f"{caption} {note}".split())

    def make(self, files: Mapping[str, list[str]]) -> Any:
        """`files` are where the job finds its `inputs`."""
        records = {name: read_records(files[name]) for name in self.inputs}
        return self.function(**records, **self.arguments)
