import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from random_tables import tables

import whybox
from whybox.data.schema import Schema


@given(tables())
def test_codes_round_trip_with_their_dtypes(table):
    _, X = table
    schema = Schema.infer(X)
    pd.testing.assert_frame_equal(schema.decode(schema.encode(X)), X)


@pytest.mark.parametrize(
    ("X", "message"),
    [
        (pd.DataFrame([[1, 2]], columns=["a", "a"]), "duplicate column names: 'a'"),
        (pd.DataFrame({"a": []}), "empty"),
        (np.zeros(5), "two-dimensional"),
        (pd.DataFrame({"a": [1, np.inf]}), "'a'.*inf"),
        (pd.DataFrame({"a": [[1], [2]]}), "single values"),
        (pd.DataFrame({"a": [f"v{i % 10_001}" for i in range(30_000)]}), "limit is 10,000"),
        (np.zeros((1, 20_001)), "limit is 20,000"),
    ],
)
def test_unusable_data_is_refused(X, message):
    with pytest.raises(whybox.InputError, match=message):
        Schema.infer(X)


def test_a_stray_word_among_numbers_is_not_silent():
    with pytest.warns(whybox.Notice, match="'n/k'"):
        Schema.infer(pd.DataFrame({"age": [*map(str, range(30))] * 3 + ["n/k"]}))


def test_integers_beyond_float_precision_reach_the_model_intact():
    X = pd.DataFrame({"account": [2**60 + 1, 2**60 + 2], "n": [1, 2]})
    with pytest.warns(whybox.Notice, match="identifiers"):
        schema = Schema.infer(X)
    pd.testing.assert_frame_equal(schema.decode(schema.encode(X)), X)


@pytest.mark.parametrize(
    ("name", "shape", "numeric", "label", "count"),
    [
        ("adult", (32_561, 12), 4, ">50K", 7841),
        ("german", (1000, 20), 3, "bad", 300),
        ("compas", (7214, 11), 4, "High", 1995),
        ("ecoli", (327, 7), 7, "cp", 143),
    ],
)
def test_bundled_datasets_match_their_sources(name, shape, numeric, label, count):
    data = whybox.load_dataset(name)
    assert (data.X.shape, Schema.infer(data.X).numeric.sum(), (data.y == label).sum()) == (
        shape,
        numeric,
        count,
    )
    assert not data.X.isna().any().any()
    assert set(data.immutable) <= set(data.X)


@pytest.mark.parametrize("name", [pd.Timestamp("2024"), ("a", "b"), None])
def test_a_column_name_that_json_would_change_is_refused(name):
    X = pd.DataFrame([[1, 2]], columns=pd.Index(["x", name], dtype=object, tupleize_cols=False))
    with pytest.raises(whybox.InputError, match="names must be text or numbers"):
        Schema.infer(X)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("scale", [1e-200, 1e200])
def test_standardizing_survives_extreme_magnitudes(scale):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(60, 2)), columns=["a", "b"])
    labels = whybox.SpEx(2, graph="knn").fit(X * scale).labels_
    assert (labels == whybox.SpEx(2, graph="knn").fit(X).labels_).all()
    assert whybox.trace(lambda rows: rows["a"] > 0, X * scale, [scale, 0]).agreement > 0.99


def test_a_last_column_with_no_values_adds_nothing_to_the_design():
    X = pd.DataFrame({"a": [*range(20), *range(100, 120)], "notes": None})
    assert np.bincount(whybox.SpEx(2, graph="knn").fit(X).labels_).tolist() == [20, 20]
