"""The flags that several commands share, and how lists are written."""

import csv
import inspect
from collections.abc import Callable, Container, Iterable
from pathlib import Path
from typing import Annotated, Any

import typer

READING, MODEL, OUTPUT = "Reading the file (all detected by default)", "Model", "Output"
DECISION, CHANGES = "The decision", "What a counterfactual may change"


def option(panel: str | None, metavar: str | None, help: str, *names: str) -> Any:
    return typer.Option(*names, metavar=metavar, help=help, rich_help_panel=panel)


Data = Annotated[
    str,
    typer.Argument(
        metavar="DATA",
        help="A CSV, TSV, Parquet, xlsx or ARFF file, or a bundled dataset, such as adult, "
        "compas, german or iris.",
    ),
]
Target = Annotated[
    str | None,
    option(None, "COLUMN", "The column to predict. A bundled dataset or a saved model needs none."),
]
Model = Annotated[
    str,
    option(
        MODEL,
        "NAME_OR_FILE",
        "A model to train (rf, svm, mlp, lr, knn, xgb or ann), or a saved one: .skops, XGBoost's "
        ".json or .ubj, LightGBM's .txt, CatBoost's .cbm or .json, .pkl or .joblib. "
        "Loading a pickle or joblib file runs its code, so load "
        "only those you trust.",
    ),
]
Trust = Annotated[list[str] | None, option(MODEL, "TYPES", "Types to accept in a skops file.")]
Task = Annotated[
    str | None, option(MODEL, "KIND", "classification or regression, if the target leaves it open.")
]
Seed = Annotated[int, option(MODEL, "N", "The same seed gives the same answer.")]
Json = Annotated[bool, option(OUTPUT, "", "Print versioned JSON, and nothing else.", "--json")]
Threshold = Annotated[
    float | None,
    option(DECISION, "NUMBER", "Decide by whether the probability or number is this or more."),
]
Positive = Annotated[
    str | None, option(DECISION, "CLASS", "The class whose probability is the score.")
]
Margin = Annotated[
    str | None,
    option(CHANGES, "NUMBER", "How far past the boundary: auto (default), or 0 for nearest."),
]
Immutable = Annotated[list[str] | None, option(CHANGES, "COLUMNS", "Columns that cannot change.")]
IncreaseOnly = Annotated[
    list[str] | None, option(CHANGES, "COLUMNS", "Columns that can only rise.")
]
DecreaseOnly = Annotated[
    list[str] | None, option(CHANGES, "COLUMNS", "Columns that can only fall.")
]
Ordered = Annotated[
    list[str] | None,
    option(CHANGES, "COLUMN=A,B,C", "Categories from low to high, for the two flags above."),
]
Ranges = Annotated[
    list[str] | None,
    option(CHANGES, "COLUMN=LIMITS", "Such as age=18..65, debt=0.. or plan=A,B.", "--range"),
]
Step = Annotated[
    list[str] | None, option(CHANGES, "COLUMN=SIZE", "Change by whole steps: amount=500.")
]
Cost = Annotated[
    list[str] | None,
    option(CHANGES, "COLUMN=WEIGHT", "How hard a change is, where 1 is usual: income=3."),
]
MaxChanges = Annotated[int | None, option(CHANGES, "N", "The most columns changed.")]
Jobs = Annotated[
    int,
    option(None, "N", "Processes that share the rows; -1 for one a core.", "--jobs", "--n-jobs"),
]
Page = Annotated[Path | None, option(OUTPUT, "FILE", "Also write a self-contained page.")]
OneHot = Annotated[
    list[str] | None,
    option(None, "NAME=A,B,C", "Dummy columns that are one; detected by default, '' for none."),
]

_Many = list[str] | None
_READING: dict[str, tuple[Any, str, str]] = {
    "categorical": (_Many, "COLUMNS", "Columns whose numbers are codes."),
    "numeric": (_Many, "COLUMNS", "Columns that are quantities, though they look like codes."),
    "drop": (_Many, "COLUMNS", "Columns to leave out."),
    "missing": (_Many, "VALUES", "More values that mean a missing value, such as -999."),
    "not_missing": (_Many, "VALUES", "Values such as NA that are real."),
    "separator": (str | None, "CHAR", "Such as ; or tab or space."),
    "decimal": (str | None, "CHAR", "The decimal mark: . or ,"),
    "encoding": (str | None, "NAME", "Such as cp1250."),
    "header": (int | None, "LINE", "The line of the column names, from 1; 0 for none."),
    "skip": (list[int] | None, "LINE", "A line to leave out."),
    "sheet": (str | None, "NAME", "The sheet of a workbook."),
}


def with_reading_flags(command: Callable[..., None]) -> Callable[..., None]:
    """Give a command that ends in `**reading` a flag for each option of `read_table`."""
    *own, _ = inspect.signature(command).parameters.values()
    added = [
        inspect.Parameter(
            name,
            inspect.Parameter.KEYWORD_ONLY,
            default=None,
            annotation=Annotated[kind, option(READING, metavar, help)],
        )
        for name, (kind, metavar, help) in _READING.items()
    ]
    command.__signature__ = inspect.Signature([*own, *added])  # type: ignore[attr-defined]
    return command


def reading_options(flags: dict[str, Any]) -> dict[str, Any]:
    """The flags that were given, as options of `read_table`."""
    return {
        name: split(value) if _READING[name][0] == _Many else value
        for name, value in flags.items()
        if value not in (None, [])
    }


def split(flags: Iterable[str] | None, whole: Container[str] = ()) -> list[str]:
    """The items of a repeatable flag. Commas part them, but not in quotes or in a `whole` name."""
    lists = (
        [flag] if flag in whole else next(csv.reader([flag], skipinitialspace=True))
        for flag in flags or ()
    )
    return [item if item in whole else item.strip() for items in lists for item in items if item]
