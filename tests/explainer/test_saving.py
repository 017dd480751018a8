"""The saved file: that it gives the same answers, holds nobody, and is refused when it is wrong."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingRegressor, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import whybox
from whybox.core import archive

pytestmark = pytest.mark.filterwarnings("ignore::whybox.Notice")
QUICK = ["reasons", "counterfactuals"]
NUMBERS = ["income", "amount", "late_payments", "age"]
load = whybox.Explainer.load


@pytest.fixture(scope="module")
def file(explainer, tmp_path_factory):
    explainer.save(path := tmp_path_factory.mktemp("saved") / "loans.whybox")
    return path


def members(path):
    with zipfile.ZipFile(path) as packed:
        return {name: packed.read(name) for name in packed.namelist()}


def written(path, contents):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as packed:
        for name, data in contents.items():
            packed.writestr(name, data)
    return path


def assert_same(model, X, path, rows, **settings):
    explainer = whybox.Explainer(model, X, **settings)
    explainer.save(path / "e.whybox")
    loaded = load(path / "e.whybox", model, feasible=settings.get("feasible"))
    answers = loaded.explain_many(rows)
    assert answers == explainer.explain_many(rows, parts=QUICK)
    assert any(a.counterfactuals for a in answers) and any(a.reasons for a in answers)


def piped(last, categories=("security",)):
    numbers = make_pipeline(SimpleImputer(), StandardScaler())
    encoder = OneHotEncoder(handle_unknown="ignore")
    return make_pipeline(
        make_column_transformer((numbers, NUMBERS), (encoder, [*categories])), last
    )


def test_it_gives_the_same_answers_and_letters_with_no_rows(explainer, model, X, file):
    loaded, expected = load(file, model), explainer.explain_many(X[:16], parts=QUICK)
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(loaded.explain, X[:16].to_dict("records")))
    assert answers == expected
    assert [(str(a), a.letter()) for a in answers] == [(str(a), a.letter()) for a in expected]
    with pytest.raises(whybox.InputError, match=r"A rule needs the rows of X.*pass X to load"):
        loaded.explain(X[:1], ["rule"])
    loaded.save(again := file.with_name("again"))
    assert again.read_bytes() == file.read_bytes()


def test_with_its_table_it_gives_everything(model, X, file, refusal):
    assert load(file, model, X.set_axis(X.index + 5)).explain(refusal.row) == refusal
    edited = X.assign(amount=X["amount"].mask(X.index == 300, 1234))
    for other, sign in ((edited, "checksum"), (X[1:], "699 rows"), (X[NUMBERS], "columns")):
        with pytest.raises(whybox.InputError, match=f"X is not the table.*{sign}"):
            load(file, model, other)


def test_a_row_that_is_unlike_any_gets_the_same(X, y, tmp_path):
    X = X.astype({"security": object})
    model = piped(RandomForestClassifier(8, max_depth=4, random_state=0)).fit(X, y)
    rows = X[:6].assign(security="boat", age=[np.nan, 30.5, 400, 20, 30, 40])
    assert_same(model, X, tmp_path, rows, baseline="cutoff", ranges={"amount": (0, np.inf)})


@pytest.mark.parametrize(
    "form", ["three classes", "regressor", "dummies", "array", "bands", "polars"]
)
def test_each_form_of_table_and_decision_is_saved(X, y, tmp_path, form):
    model, settings = piped(LogisticRegression()), {}
    if form == "three classes":
        y, settings = y + (X["age"] < 30), {"feasible": lambda rows: rows["amount"] > 2000}
    elif form == "regressor":
        model, y = piped(GradientBoostingRegressor(n_estimators=8)), X["amount"] / 1000 + y
        settings = {"between": (9, 11), "groups": {"loan": ["amount", "security"]}}
    elif form == "bands":
        X = X.assign(security=pd.cut(X["amount"], [-np.inf, 5000, 9000, np.inf]))
    elif form == "polars":
        X = pytest.importorskip("polars").from_pandas(X.astype({"security": str}))
    else:
        X = pd.get_dummies(X.fillna({"income": 0}), dtype=int) / 1.0
        X[["income", "amount"]] /= 1000
        model, X = LogisticRegression(max_iter=500), X.to_numpy() if form == "array" else X
    assert_same(model.fit(X, y), X, tmp_path, X[:4], **settings)


def test_it_holds_no_row_and_nobodys_name(X, y, tmp_path):
    people = X.assign(
        email=[f"person{k}@example.org" for k in range(len(X))],
        name=pd.Categorical([f"Ann Lee{chr(97 + k % 26)}{chr(97 + k // 27)}" for k in X.index]),
        income=np.random.default_rng(0).lognormal(8, 0.4, len(X)),
    )
    model = piped(LogisticRegression()).fit(people, y)
    assert_same(model, people, tmp_path, people[:4])
    held = members(tmp_path / "e.whybox")
    text = held.pop("contents.json").decode()
    numbers = np.concatenate([np.load(io.BytesIO(data)).ravel() for data in held.values()])
    assert "example.org" not in text and "Ann" not in text
    shown = [v for v in people["income"] if v in numbers or repr(v) in text]
    assert set(shown) <= {people["income"].min(), people["income"].max()}


@pytest.mark.parametrize("zone", [None, "Europe/Berlin"])
def test_a_date_may_come_as_text_as_it_does_in_json(X, y, tmp_path, zone):
    dated = X.assign(applied=pd.date_range("2024-01-01", periods=len(X), tz=zone))
    model = piped(LogisticRegression()).fit(dated, y)
    (explainer := whybox.Explainer(model, dated)).save(tmp_path / "e.whybox")
    for each in (explainer, load(tmp_path / "e.whybox", model)):
        for day in (dated["applied"].iloc[3], pd.Timestamp("2031-05-06 07:08", tz=zone)):
            row = X.iloc[3].to_dict()
            typed, text = (
                each.explain(row | {"applied": d}, QUICK) for d in (day, day.isoformat())
            )
            assert typed == text
        with pytest.raises(whybox.InputError, match=r"'applied'.*'soon'"):
            each.explain(row | {"applied": "soon"}, QUICK)


def test_what_needs_rows_says_so_and_works_with_them(X, tmp_path):
    def points(rows):
        return rows["ratio"] + rows["late_payments"]

    derived = {"ratio": lambda rows: rows["amount"] / rows["age"] / 100}
    X = X[["amount", "age", "late_payments"]].assign(**derived)
    explainer, path = whybox.Explainer(points, X, threshold=3, derived=derived), tmp_path / "e"
    with pytest.warns(whybox.Notice, match="pass X to load"):
        explainer.save(path)
    with pytest.raises(whybox.InputError, match="saved with derived for 'ratio'"):
        load(path, points, X)
    with pytest.raises(whybox.InputError, match="saved without feasible"):
        load(path, points, X, derived=derived, feasible=bool)
    with pytest.raises(whybox.InputError, match=r"need the rows of X.*pass X to load"):
        load(path, points, derived=derived)
    with pytest.raises(whybox.InputError, match="not the model"):
        load(path, lambda rows: points(rows) + (rows["age"] == 69) / 50, X, derived=derived)
    loaded = load(path, points, X, derived=derived)
    assert loaded.explain(X[:1], QUICK) == explainer.explain(X[:1], QUICK)


def test_another_model_is_refused_at_once_and_later(model, X, y, file):
    others = [clone(model).fit(X[1:], y[1:]), clone(model).fit(X[NUMBERS], y), lambda rows: 1 / 0]
    for other in others:
        with pytest.raises(whybox.InputError, match="not the model that the explainer was saved"):
            load(file, other)
    loaded = load(file, same := clone(model).fit(X, y))
    same.fit(X[:300], y[:300])
    with pytest.raises(whybox.InputError, match="has changed"):
        loaded.explain(X[:1])


@pytest.mark.parametrize("change", ["classes", "cut-off"])
def test_a_model_with_the_same_scores_and_other_decisions_is_refused(model, X, y, change):
    own = FixedThresholdClassifier(clone(model), threshold=0.5).fit(X, y)
    explainer = whybox.Explainer(own, X)
    explainer.explain(X[:1], ["reasons"])
    own.fit(X, y + 1) if change == "classes" else own.set_params(threshold=0.51)
    for explain in (explainer.explain, explainer.explain_many):
        with pytest.raises(whybox.InputError, match="has changed"):
            explain(X[:1], parts=["reasons"])


def test_each_fault_of_a_file_is_named(model, file, tmp_path, monkeypatch):
    def said(contents):
        path = tmp_path / "bad"
        path.write_bytes(contents) if isinstance(contents, bytes) else written(path, contents)
        with pytest.raises(whybox.InputError) as error:
            load(path, model)
        return str(error.value)

    held, whole = members(file), file.read_bytes()
    text, array = held["contents.json"], next(name for name in held if name.endswith(".npy"))
    assert all(
        "truncated" in said(whole[:size]) for size in (0, 3, len(whole) // 2, len(whole) - 1)
    )
    assert "not a zip" in said(b"\x80\x04 a pickle")
    assert "altered" in said(held | {"contents.json": text.replace(b"approved", b"rejected")})
    assert "altered" in said(held | {array: held[array][:-1] + b"\x7f"})
    assert "altered" in said(held | {"more.npy": b""})
    assert "newer" in said(held | {"contents.json": text.replace(b'"version": 1', b'"version": 2')})
    monkeypatch.setattr(archive, "MOST_BYTES", 1_000_000)
    assert "too large" in said(held | {array: bytes(1_000_000)})


def test_a_failed_save_leaves_the_old_file(explainer, tmp_path, monkeypatch):
    (path := tmp_path / "e").write_text("old")
    monkeypatch.setattr(zipfile.ZipFile, "writestr", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        explainer.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


@settings(max_examples=150)
@given(st.data())
def test_changed_bytes_give_an_error_or_the_same_file(file, data):
    changed = bytearray(whole := file.read_bytes())
    for _ in range(data.draw(st.integers(1, 3))):
        # Most of what is not under a checksum lies at the ends.
        at = data.draw(st.integers(-2000, 100) | st.integers(0, len(whole) - 1))
        changed[at] ^= data.draw(st.integers(1, 255))
    (path := file.with_name("changed")).write_bytes(changed)
    try:
        contents, arrays = archive.read_archive(path, "whybox.explainer", 1)
    except whybox.InputError:
        return
    expected = archive.read_archive(file, "whybox.explainer", 1)
    assert contents == expected[0]
    np.testing.assert_equal(arrays, expected[1])


def places(node):
    for key in list(node) if isinstance(node, dict) else range(len(node)):
        yield node, key
        if isinstance(node[key], dict | list):
            yield from places(node[key])


@settings(max_examples=25, phases=[Phase.generate])
@given(st.randoms(use_true_random=True))
def test_a_forged_file_gives_an_error_or_an_answer(model, refusal, file, random):
    """With right checksums, so that it reaches the code that takes the file at its word."""
    contents, arrays = archive.read_archive(file, "whybox.explainer", 1)
    if random.random() < 0.5:
        node, key = random.choice(list(places(contents)))
        node[key] = random.choice([None, -1, 10**12, 0.5, "x", [], {}, True])
    else:
        array = arrays[name := random.choice(sorted(arrays))]
        forms = [array.ravel()[1:], array[None], array * -1000, array + 10**6, array * np.nan]
        arrays[name] = random.choice(forms)
    archive.write_archive(path := file.with_name("forged"), contents, arrays)
    try:
        answer = load(path, model).explain(refusal.row)
    except whybox.InputError:
        return
    assert all(model.predict(c.row) != model.predict(refusal.row) for c in answer.counterfactuals)


def test_the_file_of_a_release_opens():
    folder = Path(__file__).parents[1] / "release/v3"
    model = LogisticRegression()
    model.coef_, model.intercept_ = np.array([[0.0004, -0.05]]), np.array([-0.5])
    model.classes_, model.feature_names_in_ = np.array([0, 1]), np.array(["amount", "age"], object)
    answer = load(folder / "explainer.whybox", model).explain({"amount": 7000, "age": 30})
    stored = json.loads((folder / "explainer_answer.json").read_text())
    assert answer.contributions.to_numpy() == pytest.approx(stored["attribution"]["shares"])
    assert answer.letter() == whybox.Answer.from_dict(stored).letter()


def test_a_row_that_fits_no_group_of_dummies_asks_for_the_table(X, y, tmp_path):
    X = pd.get_dummies(X[["late_payments", "security"]])
    whybox.Explainer(model := LogisticRegression().fit(X, y), X).save(tmp_path / "e")
    row = X[:1].assign(security_low=True, security_none=True)
    with pytest.raises(whybox.InputError, match=r"at most one 1.*Pass X to load"):
        load(tmp_path / "e", model).explain(row)
