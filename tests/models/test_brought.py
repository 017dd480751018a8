"""Wrapped models, boosters in their own formats, other libraries' tables, and what is refused."""

import io

import catboost
import joblib
import lightgbm
import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
import torch
import xgboost
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    FixedThresholdClassifier,
    GridSearchCV,
    TunedThresholdClassifierCV,
)
from sklearn.multiclass import OneVsRestClassifier
from sklearn.multioutput import MultiOutputClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from sklearn.tree import DecisionTreeClassifier

import whybox
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox
from whybox.models.fitted_form import fitted_form
from whybox.models.saved import load_model

rng = np.random.default_rng(0)
X = pd.DataFrame(
    {
        "net income": rng.integers(10, 90, 400) * 100,
        "debt": rng.integers(0, 60, 400) * 100,
        "plan": rng.choice(["1", "2", "3"], 400),
        "region": rng.choice(["north", "south", "west"], 400),
    }
)
y = ((X["debt"] > 0.8 * X["net income"]) | (X["plan"] == "3")).astype(int)
NUMBERS, TEXT = X[["net income", "debt"]], ["plan", "region"]
TYPED = X.astype(dict.fromkeys(TEXT, "category"))
QUIET = {"verbose": 0, "allow_writing_files": False, "thread_count": 1}


def pipeline():
    encoder = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = make_column_transformer((encoder, TEXT), remainder="passthrough")
    return make_pipeline(columns, DecisionTreeClassifier(random_state=0))


def answers_from_files(model_file, table):
    """As the CLI gets them, from a CSV file whose columns are in another order."""
    table[table.columns[::-1]].to_csv(model_file.with_name("data.csv"), index=False)
    model = load_model(model_file, ["pickle"])
    rows = fitted_form(model, whybox.read_table(model_file.with_name("data.csv")))
    schema = Schema.infer(rows)
    return BlackBox(model, schema).predict(schema.encode(rows))


@pytest.mark.parametrize(
    "wrap",
    [
        lambda m, X: CalibratedClassifierCV(m, cv=2),
        lambda m, X: CalibratedClassifierCV(FrozenEstimator(m.fit(X, y)), cv=2),
        lambda m, X: FixedThresholdClassifier(m, threshold=0.3),
        lambda m, X: TunedThresholdClassifierCV(m, cv=2, thresholds=3),
        lambda m, X: GridSearchCV(CalibratedClassifierCV(m, cv=2), {"method": ["sigmoid"]}, cv=2),
    ],
)
@pytest.mark.parametrize("plans", [["1", "2", "3"], ["basic", "plus", "None"]])
def test_a_wrapped_pipeline_gets_its_values_as_in_training(wrap, plans, tmp_path):
    table = X.replace({"plan": dict(zip("123", plans, strict=True))})
    seen = pd.read_csv(io.StringIO(table.to_csv(index=False)), dtype={"plan": str})
    model = wrap(pipeline(), seen).fit(seen, y)
    joblib.dump(model, tmp_path / "m.joblib")
    assert np.array_equal(answers_from_files(tmp_path / "m.joblib", table), model.predict(seen))


@pytest.mark.parametrize("form", ["classifier.joblib", "booster.joblib", "booster.txt"])
@pytest.mark.parametrize("table", [NUMBERS, TYPED], ids=["numbers", "categories"])
def test_a_saved_lightgbm_model_gives_its_own_answers(form, table, tmp_path):
    model = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1).fit(table, y)
    if form.endswith("txt"):
        model.booster_.save_model(tmp_path / form)
    else:
        joblib.dump(model.booster_ if "booster" in form else model, tmp_path / form)
    assert np.array_equal(answers_from_files(tmp_path / form, table), model.predict(table))


def test_a_saved_xgboost_model_gets_text_codes_as_text(tmp_path):
    model = xgboost.XGBClassifier(n_estimators=5, enable_categorical=True).fit(TYPED, y)
    model.save_model(tmp_path / "m.json")
    assert np.array_equal(answers_from_files(tmp_path / "m.json", X), model.predict(TYPED))


@pytest.mark.parametrize("form", ["joblib", "cbm", "json"])
@pytest.mark.parametrize("kind", [catboost.CatBoostClassifier, catboost.CatBoostRegressor])
def test_a_saved_catboost_model_gives_its_own_answers(form, kind, tmp_path):
    target = y.map({0: "no", 1: "yes"}) if kind is catboost.CatBoostClassifier else y
    data, file = catboost.Pool(X, target, cat_features=TEXT), tmp_path / f"m.{form}"
    model = kind(10, **QUIET).fit(data)
    joblib.dump(model, file) if form == "joblib" else model.save_model(str(file), form, pool=data)
    assert answers_from_files(file, X).tolist() == pytest.approx(model.predict(X).tolist())


def test_a_plain_catboost_model_gives_labels_and_is_left_as_it_was():
    model = catboost.CatBoost({"iterations": 10, "loss_function": "Logloss", **QUIET})
    model.fit(X, y, cat_features=TEXT)
    e = whybox.RuleExplainer(model, X, n_counterfactuals=0).explain(X.iloc[0])
    assert e.prediction == model.predict(X[:1], prediction_type="Class")[0]
    assert type(model) is catboost.CatBoost


def test_a_lightgbm_file_that_is_cut_short_is_refused(tmp_path):
    booster = lightgbm.train({"verbose": -1}, lightgbm.Dataset(NUMBERS, y), 5)
    (tmp_path / "m.txt").write_text(booster.model_to_string()[:900])
    with pytest.raises(whybox.InputError, match="not a whole LightGBM model"):
        load_model(tmp_path / "m.txt")


def test_a_booster_finds_columns_that_are_named_by_numbers():
    table = pd.DataFrame(NUMBERS.to_numpy(float))
    rows = xgboost.DMatrix(table, table[0] > 3000)
    booster = xgboost.train({"objective": "binary:logistic"}, rows, 10)
    assert whybox.RuleExplainer(booster, table[[1, 0]]).explain(table.iloc[0]).rule.features == (0,)


@pytest.mark.parametrize("convert", [lambda t: t, pl.DataFrame.to_arrow], ids=["polars", "arrow"])
def test_the_model_gets_the_kind_of_table_that_was_given(convert):
    table = pl.from_pandas(X).with_columns(
        pl.col("plan").cast(pl.Enum(["3", "2", "1"])),
        pl.col("region").cast(pl.Categorical),
        count=pl.Series([1, None] * 200, dtype=pl.Int16),
        flag=pl.Series([True, False, None, True] * 100),
        share=pl.Series([0.5, float("nan")] * 200, dtype=pl.Float32),
    )
    table = convert(table)

    def model(rows):
        assert type(rows) is type(table)
        assert rows.schema == table.schema
        rows = pl.from_arrow(rows) if isinstance(rows, pa.Table) else rows
        assert not rows["share"].has_nulls()
        return (rows["plan"] == "3") & (rows["debt"] > 1000)

    batch = whybox.RuleExplainer(model, table).explain_many(table[:3])
    for i, e in enumerate(batch):
        assert e.rule.features
        assert set(e.rule.features) <= {"plan", "debt"}
        assert e.rule.covers(table)[i]


def test_every_method_keeps_the_names_of_a_polars_table():
    table = pl.from_pandas(X)
    model = pipeline().fit(table, y)
    assert "plan" in whybox.SpEx(n_leaves=3).fit(table, y).feature_names_in_
    found = whybox.consensus(model, table, pl.Series(y), explainers=["permutation", "mdi"])
    assert found.to_frame().index[-1] == "region"
    with pytest.warns(whybox.Notice, match="held fixed"):
        traced = whybox.trace(model, table, table.filter(plan="1")[0])
    assert "debt" in traced.rule.features
    with pytest.raises(whybox.InputError, match="collect"):
        whybox.RuleExplainer(model, table.lazy())


@pytest.mark.parametrize(
    "fit",
    [
        RandomForestClassifier(3).fit,
        MultiOutputClassifier(LogisticRegression()).fit,
        OneVsRestClassifier(LogisticRegression()).fit,
        xgboost.XGBClassifier(n_estimators=3).fit,
        catboost.CatBoostClassifier(3, loss_function="MultiLogloss", **QUIET).fit,
        lambda X, y: xgboost.train({"objective": "binary:logistic"}, xgboost.DMatrix(X, y), 3),
        lambda X, y: lambda rows: (rows > 3000).to_numpy(),
    ],
)
def test_a_multi_label_model_is_refused_with_the_cause(fit):
    model = fit(NUMBERS, (NUMBERS > 3000).to_numpy(int))
    with pytest.raises(whybox.InputError, match="multi-label"):
        whybox.RuleExplainer(model, NUMBERS).explain(NUMBERS.iloc[0])


@pytest.mark.parametrize("explainer", [whybox.RuleExplainer, whybox.Lore])
@pytest.mark.parametrize("noise", [0.5, 0.01])
def test_a_model_that_answers_at_random_is_refused(explainer, noise):
    rng = np.random.default_rng(0)
    with pytest.raises(whybox.InputError, match="when asked twice"):
        explainer(lambda f: (f["debt"] > 3000) ^ (rng.random(len(f)) < noise), X)


def test_noise_in_the_last_bits_of_a_score_is_no_cause_to_refuse():
    rng = np.random.default_rng(0)
    explainer = whybox.RuleExplainer(
        lambda f: f["debt"] * (1 + 1e-14 * rng.random(len(f))), X, threshold=3050
    )
    assert explainer.explain(X.iloc[0]).rule.features == ("debt",)


@pytest.mark.filterwarnings("ignore:.*torch.jit")
@pytest.mark.parametrize("form", ["script", "trace"])
def test_a_torchscript_classifier_stays_one(form):
    layers = [torch.nn.Linear(2, 4), torch.nn.ReLU(), torch.nn.Linear(4, 1), torch.nn.Sigmoid()]
    module = torch.nn.Sequential(*layers)
    compile_ = {"script": torch.jit.script, "trace": lambda m: torch.jit.trace(m, torch.ones(2, 2))}
    module, schema = compile_[form](module), Schema.infer(NUMBERS)
    for _ in range(4):
        box = BlackBox(module, schema)
        assert not box.is_regressor
        assert box.probabilities(schema.encode(NUMBERS)).shape == (400, 2)
        module(torch.ones(2, 2, requires_grad=True))
