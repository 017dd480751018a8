import json
import os
import pickle
import sys
from pathlib import Path

import joblib
import numpy as np
import pytest
import skops.io
import xgboost
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from whybox import Explanation

NUMBERS = ["age", "score"]


class LeavesAMark:
    def __reduce__(self):
        return os.mkdir, ("mark",)


def pipeline(*first):
    encoder = make_pipeline(
        SimpleImputer(strategy="constant"), OneHotEncoder(handle_unknown="ignore")
    )
    columns = make_column_transformer(
        (StandardScaler(), NUMBERS), (encoder, ["plan"]), (encoder, ["zone"])
    )
    return make_pipeline(*first, columns, LogisticRegression(C=100))


@pytest.fixture
def agrees(run, people):
    """Check the CLI's decisions against the model's own, on the frame that it was fitted on."""

    def check(path, predictions, *flags):
        flags = (
            "--model",
            path,
            "--trust",
            "pickle",
            "--row",
            "0-11",
            "--json",
            "--max-queries",
            600,
            *flags,
        )
        result = run("explain", "people.csv", *flags)
        assert len(set(predictions[:12])) > 1
        assert [e["prediction"] for e in json.loads(result.stdout)] == list(predictions[:12])
        return result

    return check


@pytest.mark.parametrize("suffix", ["pkl", "joblib", "joblib.gz", "skops"])
def test_a_pipeline_gets_its_own_columns_in_its_own_order(people, agrees, suffix):
    X = people.drop(columns="y").iloc[:, ::-1]
    model, path = pipeline().fit(X, people["y"]), Path(f"model.{suffix}")
    if suffix == "pkl":
        path.write_bytes(pickle.dumps(model))
    else:
        (skops.io if suffix == "skops" else joblib).dump(model, path)
    result = agrees(path, model.predict(X), "--trust", "numpy.dtype")
    assert "'id' holds identifiers" in result.stderr
    assert '"feature": "id"' not in result.stdout and '"feature": "joined"' not in result.stdout


@pytest.mark.parametrize(
    "fitted_as",
    [
        lambda X: X.astype({"zone": str}),
        lambda X: X.assign(zone=X["zone"].astype(str) + " "),
        lambda X: X.assign(plan=X["plan"].replace("None", np.nan)),  # as pandas reads it
    ],
)
def test_an_encoder_gets_the_spellings_that_it_knows(people, agrees, fitted_as):
    X = fitted_as(people.drop(columns="y"))
    y = (people["zone"] == 2) | (people["plan"] == "None")
    joblib.dump(model := pipeline().fit(X, y), "model.pkl")
    agrees("model.pkl", model.predict(X))


def needs_dates_and_categories(X):
    assert X["id"].dtype == "int64" and X["score"].dtype == "float64"
    print("a model that prints")
    return X.assign(age=X["age"] + X["joined"].dt.month + X["plan"].cat.codes)


def test_a_pipeline_gets_the_dtypes_that_it_needs(people, agrees):
    X = people.drop(columns="y").astype({"joined": "datetime64[us]", "plan": "category"})
    model = pipeline(FunctionTransformer(needs_dates_and_categories)).fit(X, people["y"])
    joblib.dump(model, "model.pkl")
    agrees("model.pkl", model.predict(X))


def test_a_function_from_a_module_beside_the_model(people, agrees, monkeypatch):
    monkeypatch.setattr("sys.path", list(sys.path))
    Path("my_policy.py").write_text("def decide(X):\n    return X['age'] > 45\n")
    Path("model.pkl").write_bytes(b"cmy_policy\ndecide\n.")
    agrees("model.pkl", (people["age"] > 45).tolist(), "--to", "true")


@pytest.mark.parametrize("native", [False, True])
def test_xgboost_files(people, agrees, native):
    X = people[["zone", "plan", "age"]].astype({"plan": "category", "zone": "category"})
    model = xgboost.XGBClassifier(n_estimators=10, enable_categorical=True, n_jobs=1)
    model.fit(X, people["y"])
    path = "model.ubj" if native else "model.json"
    (model.get_booster() if native else model).save_model(path)
    agrees(path, model.predict(X))


def test_a_model_fitted_on_an_array_goes_by_position(run, people, agrees):
    X = people[NUMBERS].to_numpy()
    joblib.dump(model := LogisticRegression().fit(X, people["y"]), "model.pkl")
    error = run(
        "explain", "people.csv", "--model", "model.pkl", "--trust", "pickle", "--row", 0, status=2
    ).stderr
    assert "takes 2 unnamed columns" in error
    result = agrees("model.pkl", model.predict(X), "--drop", "id,joined,plan,zone,y")
    assert "order of the file" in result.stderr and "Warning" not in result.stderr


def test_coded_columns_get_conditions_on_their_codes(run, people):
    X = people.drop(columns="y")
    joblib.dump(pipeline().fit(X, people["zone"] == 2), "model.pkl")
    flags = (
        "--model",
        "model.pkl",
        "--trust",
        "pickle",
        "--row",
        0,
        "--categorical",
        "zone",
        "--json",
    )
    (condition,) = Explanation.from_json(
        run("explain", "people.csv", *flags).stdout
    ).rule.conditions
    assert condition.feature == "zone" and hasattr(condition, "values")


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda t: LinearRegression().fit(t[NUMBERS], t["y"]), "class labels are expected"),
        (lambda t: LogisticRegression().fit(t[NUMBERS].add_prefix("z"), t["y"]), "'zage'"),
        (lambda t: LogisticRegression(), "must be fitted"),
        (lambda t: {"model": 1}, "have .predict; got dict"),
    ],
)
def test_a_model_that_cannot_serve_is_named(run, people, build, message):
    joblib.dump(build(people), "model.pkl")
    result = run(
        "explain", "people.csv", "--model", "model.pkl", "--trust", "pickle", "--row", 0, status=2
    )
    assert message in result.stderr


@pytest.mark.parametrize("path", ["model.pkl", "model.skops", "model.json"])
def test_a_damaged_file_is_named(run, people, path):
    Path(path).write_text("not a model")
    result = run(
        "explain", "people.csv", "--model", path, "--trust", "pickle", "--row", 0, status=2
    )
    assert f"Cannot load the model {path}" in result.stderr


@pytest.mark.parametrize("name", ["m.pkl", "m.SAV", "m.joblib.gz", "m.pickle.xz"])
@pytest.mark.parametrize(
    "command", ["explain --row 0", "rulebook", "consensus", "audit --groups plan --favourable 1"]
)
def test_a_pickle_is_refused_unless_trusted(run, people, name, command):
    joblib.dump(LeavesAMark(), name)
    said = run(*command.split(), "people.csv", "--model", name, "--trust", "a.Type", status=2)
    assert "--trust pickle" in said.stderr and "skops" in said.stderr
    assert not Path("mark").exists()


@pytest.mark.parametrize("suffix", ["skops", "json", "ubj", "txt", "cbm", "pkl.json", "pt"])
def test_a_pickle_under_another_name_is_not_run(run, people, suffix):
    Path(f"m.{suffix}").write_bytes(pickle.dumps(LeavesAMark()))
    run("explain", "people.csv", "--model", f"m.{suffix}", "--row", 0, status=2)
    run("explain", f"m.{suffix}", "--target", "y", "--row", 0, status=2)
    assert not Path("mark").exists()


def test_skops_types_need_the_users_trust(run, people):
    skops.io.dump(FunctionTransformer(needs_dates_and_categories), "model.skops")
    result = run("explain", "people.csv", "--model", "model.skops", "--row", 0, status=2)
    assert "--trust" in result.stderr and "needs_dates_and_categories" in result.stderr
