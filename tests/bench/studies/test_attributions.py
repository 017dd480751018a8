"""The attribution study: its truth, its controls, and a user's method."""

import numpy as np
import pandas as pd
import pytest

from whybox.bench.models.trained import train_black_box
from whybox.bench.studies.attributions import claims, run, scoring, tables

PLUGINS = """
def fails(*_):
    raise ValueError("no")

def nothing_counts(model, reference, X, y, rows, random_state):
    return [-1.0] * rows.shape[1]
"""


def trained(dataset, kind, **params):
    entry = {"name": kind, "kind": kind, "params": params}
    return train_black_box({"name": dataset, "bundled": dataset}, entry, 0)


@pytest.fixture(scope="module")
def records(tmp_path_factory):
    (path := tmp_path_factory.mktemp("own") / "own.py").write_text(PLUGINS)
    chosen = dict.fromkeys(["whybox", "random-numbers", "global-ranking"])
    chosen |= {name: f"{path}:{name}" for name in ("fails", "nothing_counts")}
    models = [trained("maternal", "xgb", n_estimators=5), trained("airfoil", "lr")]
    return run.attribution_records(models, chosen, 4, 30, 9, 10_000, 0)


def test_brute_force_gives_a_linear_models_closed_form():
    case = trained("airfoil", "lr")
    question, _ = run.pose(case, 1, 20, 0)
    slopes = case.model.estimator.coef_ / case.model.encoder.scale * case.model.target_scale
    expected = question.sign * slopes * (question.rows[0] - question.reference.mean(axis=0))
    assert scoring.brute_force(question, question.rows[0]) == pytest.approx(expected)


@pytest.mark.parametrize("peer", ["shap-tree-all", "woodelf"])
def test_a_peer_that_reads_trees_is_set_up_to_give_the_true_values(peer):
    pytest.importorskip(peer.partition("-")[0])
    question, _ = run.pose(trained("iris", "xgb", n_estimators=3), 1, 20, 0)
    (values,) = run.methods_of({peer: None}, 0)[peer](question)(question.rows)
    assert values == pytest.approx(scoring.brute_force(question, question.rows[0]), abs=1e-5)


def test_shap_is_exact_on_a_narrow_table_as_it_would_be_for_its_own_user():
    question, _ = run.pose(trained("iris", "mlp"), 1, 20, 0)
    (values,) = run.methods_of({"shap-permutation": None}, 0)["shap-permutation"](question)(
        question.rows
    )
    assert values == pytest.approx(scoring.brute_force(question, question.rows[0]), abs=1e-9)


def test_each_cheat_tops_a_measure_and_loses_another(records):
    means = records.groupby("method").mean(numeric_only=True)
    assert means["error"]["whybox"] < 1e-5 < 0.1 < means["error"].drop("whybox").min()
    assert means["same_order"]["global-ranking"] == 1 > means["same_order"]["random-numbers"]
    assert means["wrong_way"]["nothing_counts"] == 0 == means["flip_4"]["nothing_counts"]
    assert means["flip_1"].idxmax() == "whybox"


def test_a_failure_is_counted_with_its_reason_and_has_no_error(records):
    table = tables.attribution_leaderboard(records, pd.DataFrame())
    failing = table.data.query("method == 'fails' and dataset == 'all' and model != 'all'")
    assert (failing["failed"] == 4).all() and np.isnan(failing["error"]).all()
    assert "fails failed on 8 rows: ValueError: no" in " ".join(table.notes)
    assert claims.claims(records, pd.DataFrame())["verdict"][:2].tolist() == ["holds"] * 2
