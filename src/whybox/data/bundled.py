"""The datasets that ship with whybox or with scikit-learn. docs/data.md credits them."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from whybox.core.errors import check_choice
from whybox.data.dataset import Dataset

_BUNDLE = Path(__file__).parent / "bundle"
_SUITE = Path(__file__).parent / "suite"
# The benchmark's test data: no default or constant may be chosen by its result on these.
SUITE: dict[str, dict[str, Any]] = {
    "airfoil": {"task": "regression"},
    "concrete": {"task": "regression"},
    "contraceptive": {"coded": ["husband_occupation"], "immutable": ("wife_age", "wife_religion")},
    "dermatology": {"immutable": ("age", "family_history")},
    "grid": {},
    "hypothyroid": {"immutable": ("age", "sex")},
    "ionosphere": {},
    "mammographic": {"coded": ["shape", "margin"], "immutable": ("age",)},
    "maternal": {"immutable": ("age",), "has_repeats": True},
    "nursery": {},
    "satellite": {},
    "segment": {},
}


def load_dataset(name: str) -> Dataset:
    """Load a dataset that ships with whybox or with scikit-learn. No network is used.

    Args:
        name: Such as `"adult"`, `"compas"`, `"german"` or `"iris"`. The manual's page on datasets
            lists and credits them all.

    Returns:
        The dataset, with its `X`, `y` and `immutable` columns.

    Examples:
        >>> import whybox
        >>> whybox.load_dataset("german").X.shape
        (1000, 20)
    """
    check_choice("dataset", name, BUNDLED)
    return BUNDLED[name]()


def _read(name: str, coded: tuple[str, ...] = ()) -> pd.DataFrame:
    """A shipped file with missing values set to the mode, as in the LORE paper."""
    table = pd.read_csv(_BUNDLE / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    for column in table.columns[table.isna().any()]:
        filled = table[column].fillna(table[column].mode()[0])
        table[column] = filled.astype("int64") if filled.dtype == float else filled
    text = table.select_dtypes(exclude="number").columns
    return table.astype(dict.fromkeys([*text, *coded], "category"))


def _adult() -> Dataset:
    X = _read("adult")
    y = X.pop("income").astype(str)
    return Dataset("adult", X, y, immutable=("age", "race", "sex", "native_country"))


def _german() -> Dataset:
    X = _read("german", ("installment_rate", "residence_since", "existing_credits", "dependents"))
    y = X.pop("credit").astype(str)
    return Dataset("german", X, y, immutable=("age", "status_and_sex", "foreign_worker"))


def _compas() -> Dataset:
    X = _read("compas")
    y = (X.pop("decile_score") >= 7).map({True: "High", False: "Medium-Low"}).rename("risk")
    return Dataset("compas", X, y, immutable=("age", "age_group", "sex", "race"))


def _ecoli() -> Dataset:
    """Without the classes of under 10 rows, which the SpEx authors drop."""
    table = _read("ecoli")
    X = table[table.groupby("site")["site"].transform("size") >= 10].reset_index(drop=True)
    y = X.pop("site").astype(str)
    return Dataset("ecoli", X, y)


def _from_scikit_learn(
    name: str, loader: str, target: str, expected: tuple[str, ...] = ()
) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, loader)(as_frame=True)
    y = pd.Series(bunch.target_names[bunch.target].tolist(), name=target)
    return Dataset(name, bunch.data.rename(columns=str), y, expected=expected)


def _iris() -> Dataset:
    """The UCI variant, which the SpEx paper uses: two rows differ from scikit-learn's."""
    iris = _from_scikit_learn("iris", "load_iris", "species")
    iris.X.iloc[[34, 37]] = [4.9, 3.1, 1.5, 0.1]
    return iris


def _from_suite(name: str, coded: Sequence[str] = (), **facts: Any) -> Dataset:
    """Missing values stay missing. The target is the last column."""
    X = pd.read_csv(_SUITE / f"{name}.csv.gz", keep_default_na=False, na_values=[""])
    y = X.pop(X.columns[-1])
    text = X.select_dtypes(exclude="number").columns
    return Dataset(name, X.astype(dict.fromkeys([*text, *coded], "category")), y, **facts)


BUNDLED: dict[str, Callable[[], Dataset]] = {
    "adult": _adult,
    "compas": _compas,
    "german": _german,
    "ecoli": _ecoli,
    "iris": _iris,
    "wine": lambda: _from_scikit_learn("wine", "load_wine", "cultivar", expected=("proline",)),
    "cancer": lambda: _from_scikit_learn("cancer", "load_breast_cancer", "diagnosis"),
    "digits": lambda: _from_scikit_learn("digits", "load_digits", "digit"),
    **{name: partial(_from_suite, name, **facts) for name, facts in SUITE.items()},
}
