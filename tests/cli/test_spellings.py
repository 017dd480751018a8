"""A saved model's scores are those that it gives to the rows it was fitted on, however spelt."""

import io
import json
from pathlib import Path

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import pytest
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, StackingClassifier, VotingClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder

from whybox.data.catalogue import load_entry
from whybox.data.files import TableFile
from whybox.data.reading.options import ReadOptions
from whybox.models.fitted_form import fitted_form

pytestmark = pytest.mark.filterwarnings("ignore")

ROWS = np.arange(240)
Y = (ROWS % 4 == 1) | (ROWS % 12 == 3)


def csv_of(cells, name="kind"):
    return f"size,{name}\n" + "".join(f"{n % 7},{cells[n % 4]}\n" for n in ROWS)


FILES = {
    "padded": csv_of([" north", " west", " south", " ?"]),
    "padded name": csv_of([" north", " west", " south", " east"], " kind"),
    "padded in part": csv_of(["west", " west", "south", "west "]),
    "two kinds of gap": csv_of(["north", "?", "", "south"]),
    "None": csv_of(["car", "None", "house", "boat"]),
    "letter case": csv_of(["west", "West", "south", "WEST"]),
    "padded booleans": csv_of([" True", " False", " TRUE", " false"]),
    "numbers and a mark": csv_of(["1", "?", "2", "3"]),
    "prices": csv_of(["$5", "$10", "$15", "$20"]),
    "codes": csv_of(["001", "002", "003", "004"]),
    "single quotes": csv_of(["'north'", "'west'", "'south'", "'east'"]),
    "decomposed": csv_of(["north", "Zu\u0308rich", "south", "east"]),
}


def encoded(name):
    encoder = make_column_transformer((OneHotEncoder(handle_unknown="ignore"), [name]))
    return make_pipeline(encoder, LogisticRegression())


def cat(name):
    quiet = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}
    return catboost.CatBoostClassifier(8, cat_features=(name,), **quiet)


class Opaque:
    """A user's wrapper, which records neither names nor categories where whybox could look."""

    def __init__(self, name):
        self.inner = encoded(name)

    def fit(self, X, y):
        self.classes_ = self.inner.fit(X, y).classes_
        return self

    def predict(self, X):
        return self.inner.predict(X)

    def predict_proba(self, X):
        return self.inner.predict_proba(X)


MODELS = {
    "pipeline": encoded,
    "voting": lambda n: VotingClassifier([("a", encoded(n)), ("b", encoded(n))], voting="soft"),
    "stacking": lambda n: StackingClassifier([("a", encoded(n))], cv=2),
    "opaque": Opaque,
    "catboost": cat,
    "calibrated catboost": lambda n: CalibratedClassifierCV(cat(n), cv=2),
    "histogram": lambda n: HistGradientBoostingClassifier(max_iter=3),
    "lightgbm": lambda n: lightgbm.LGBMClassifier(n_estimators=3, verbose=-1, min_data_per_group=1),
    "xgboost": lambda n: xgboost.XGBClassifier(n_estimators=3, enable_categorical=True),
}


def check(kind, seen, path):
    name = seen.columns[1]
    if "catboost" in kind:
        seen = seen.fillna({name: "missing"})
    if kind in ("histogram", "lightgbm", "xgboost"):
        seen = seen.astype({name: "category"})
    model, file = MODELS[kind](name).fit(seen, Y), TableFile(path, ReadOptions())
    given = fitted_form(model, file.table(), file.untidied(len(seen)))
    assert np.ptp(model.predict_proba(seen)[:, 0]) > 0.01
    np.testing.assert_allclose(model.predict_proba(given), model.predict_proba(seen))


@pytest.mark.parametrize("kind", MODELS)
@pytest.mark.parametrize("file", FILES)
def test_a_model_fitted_on_what_pandas_reads(tmp_path, kind, file):
    (tmp_path / "d.csv").write_text(FILES[file], encoding="utf-8")
    check(kind, pd.read_csv(tmp_path / "d.csv"), tmp_path / "d.csv")


@pytest.mark.parametrize("kind", ["voting", "opaque", "catboost", "histogram"])
@pytest.mark.parametrize(
    ("text", "options"),
    [
        (FILES["padded"], {"skipinitialspace": True}),
        (FILES["codes"], {"dtype": {"kind": str}}),
        (csv_of("1234"), {"dtype": {"kind": str}}),
        (csv_of(["car", "None", "NA", "boat"]), {"keep_default_na": False}),
    ],
    ids=["trimmed", "codes", "numbers as text", "no missing values"],
)
def test_a_model_fitted_on_another_reading(tmp_path, kind, text, options):
    (tmp_path / "d.csv").write_text(text)
    check(kind, pd.read_csv(io.StringIO(text), **options), tmp_path / "d.csv")


@pytest.mark.parametrize("kind", ["voting", "opaque", "catboost", "lightgbm"])
def test_text_in_parquet_is_not_missing(tmp_path, kind):
    seen = pd.DataFrame({"size": ROWS % 7, "kind": np.resize([None, "NA", " EU", ""], 240)})
    seen.to_parquet(tmp_path / "d.parquet")
    check(kind, seen, tmp_path / "d.parquet")


@pytest.mark.parametrize("file", ["padded name", "two kinds of gap", "codes", "prices", "None"])
@pytest.mark.parametrize("reference", [(), ("--reference", "book.csv")])
def test_the_command_gives_the_models_own_scores(run, file, reference):
    Path("book.csv").write_text(FILES[file])
    Path("day.csv").write_text("\n".join(FILES[file].split("\n")[: 5 if reference else None]))
    seen = pd.read_csv("book.csv")
    joblib.dump(model := encoded(seen.columns[1]).fit(seen, Y), "m.pkl")
    flags = ("--model", "m.pkl", "--trust", "pickle", "--method", "counterfactuals", "--json")
    found = json.loads(
        run("explain", "day.csv", *reference, *flags, "--row", "0-3", "--immutable", "kind").stdout
    )
    assert [e["prediction"] for e in found] == list(model.predict(seen[:4]))
    assert [e["score"] for e in found] == pytest.approx(model.predict_proba(seen[:4]).max(axis=1))


def test_an_imputer_gets_its_own_marker(tmp_path):
    (tmp_path / "d.csv").write_text(csv_of(["west", "?", "west", "south"], "self"))
    seen, file = pd.read_csv(tmp_path / "d.csv"), TableFile(tmp_path / "d.csv", ReadOptions())
    imputer = SimpleImputer(missing_values="?", strategy="most_frequent")
    model = make_pipeline(imputer, OneHotEncoder(), LogisticRegression()).fit(seen[["self"]], Y)
    assert fitted_form(model, file.table(), file.untidied(240))["self"].equals(seen["self"])


def test_a_dataset_in_config_can_be_read_again_as_spelt(tmp_path):
    (tmp_path / "a.csv").write_text("size,kind,y\n1, west,a\n2, east,\n3, ?,b\n")
    (tmp_path / "b.csv").write_text("size,kind,y\n4,north ,a\n")
    paths = {"path": tmp_path / "a.csv", "test_path": tmp_path / "b.csv"}
    data = load_entry({"name": "mine", "target": "y", **paths})
    assert data.untidied().by_pandas["kind"].tolist() == [" west", " ?", "north "]
