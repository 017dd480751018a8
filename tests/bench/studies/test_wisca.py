"""The study's data, measures, records, tables and claims."""

from itertools import pairwise, permutations
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.linear_model import LogisticRegression

from whybox.bench.records import read_records, write_records
from whybox.bench.studies.wisca import tables
from whybox.bench.studies.wisca.claims import faithful_claims, wisca_claims
from whybox.bench.studies.wisca.figures import wisca_rankings, wisca_real
from whybox.bench.studies.wisca.run import attribute, attribute_with_plugin
from whybox.bench.studies.wisca.scoring import (
    hit_rate,
    precision_at_k,
    score_dataset,
    separation,
    spearman,
)
from whybox.core.errors import InputError
from whybox.data.synthetic import generate
from whybox.papers.wisca.functions import BASELINES

EXAMPLES = Path(__file__).parents[3] / "examples" / "methods"
PANEL = ["permutation", "mdi", "shap"]
NOTHING = pd.DataFrame()
FORMULAS = {
    "ratio": "F2 * F3 / F9 >= F17",
    "cubic": "F55**3 + F5**2 - F25 >= 0",
    "waves": "sin(F60) + cos(F58) + tanh(F56) + F1",
    "powers": "F19**4 - F21**3 + F24**2 - F26",
}


def synthetic(kind, seed=0, **sizes):
    return generate({"name": kind, "synthetic": kind, **sizes}, seed)


@pytest.mark.parametrize("kind", FORMULAS)
def test_targets_follow_their_formulas(kind):
    data = synthetic(kind)
    assert np.allclose(data.y, data.X[list(data.expected)].eval(FORMULAS[kind]))


def test_the_multiclass_sets():
    X, y = (data := synthetic("tertiles")).X, data.y
    assert (y == pd.qcut(X.eval("F3 * F4 + F7 - F10"), 3, labels=False)).all()
    X, y = (data := synthetic("argmax")).X, data.y
    assert (y == np.c_[X.F5, X.F12, X.F18 * (0.5 + X.F27), 0.6 + 0 * y].argmax(axis=1)).all()


def test_the_hard_sets():
    proxy, xor, binary = (synthetic(k, rows=20_000) for k in ("proxy", "xor", "cardinality"))
    weights = pd.Series(np.linalg.lstsq(proxy.X, proxy.y)[0], proxy.X.columns)
    assert np.allclose(weights[list(proxy.expected)], [1, 0.7, 0.4, 0.25], atol=0.04)
    assert (proxy.X.corr()[list(proxy.expected)].round(1) == 0.9).sum().tolist() == [2] * 4
    a, b, c, d = xor.X[list(xor.expected)].to_numpy().T
    assert ((3 * a * b + 0.5 * c + 0.3 * d > 0) != xor.y).mean() == pytest.approx(0.05, abs=0.01)
    assert set(binary.X.columns[binary.X.nunique() == 2]) == set(binary.expected)
    assert synthetic("xor", seed=1).expected != synthetic("xor").expected


def test_the_sets_that_tell_methods_apart():
    weak, products = (synthetic(kind, rows=40_000) for kind in ("weak", "products"))
    weights = pd.Series(np.linalg.lstsq(weak.X, weak.y)[0], weak.X.columns)
    assert np.allclose(weights[list(weak.expected)], [1, 0.3, 0.2, 0.15, 0.12, 0.1], atol=0.02)
    a, b, c, d, e = products.X[list(products.expected)].to_numpy().T
    assert (products.y - 3 * a * b - 2 * c * d - e * (a > 0)).std() == pytest.approx(0.3, abs=0.01)
    for kind, logits in {
        "redundant": [2, -2, 1.2, -0.8],
        "logistic": [2, 1.5, 1.2, 1, 0.8],
    }.items():
        data = synthetic(kind, rows=40_000)
        found = pd.Series(LogisticRegression().fit(data.X, data.y).coef_[0], data.X.columns)
        truth = pd.Series(logits, data.expected).reindex(data.X.columns, fill_value=0)
        assert np.allclose(found, truth, atol=0.08)


def test_too_few_features_for_a_formula():
    with pytest.raises(InputError, match="at least 55"):
        synthetic("cubic", features=20)


def test_measures_by_hand():
    scores, expected = np.array([9.0, 5, 3, 1]), np.array([True, False, True, False])
    assert hit_rate(scores, expected) == pytest.approx((1 + 1 / 3) / (1 + 1 / 2))
    assert precision_at_k(scores, expected) == 0.5
    assert separation(scores, expected) == -0.25
    assert spearman(scores, -(scores**3)) == pytest.approx(-1)
    assert np.isnan(spearman(scores, np.ones(4)))


def test_last_bits_break_no_tie():
    scores, expected = np.array([1, 0.1 + 0.2, 0.3, 1e-17, 0]), np.array([1, 0, 1, 0, 1], bool)
    exact = np.array([1, 0.3, 0.3, 0, 0])
    assert hit_rate(scores, expected) == hit_rate(exact, expected)
    assert spearman(scores, exact) == pytest.approx(1)
    for name in ("voting", "relative_position"):
        noisy, clean = (BASELINES[name]({"a": np.r_[v, 0, 0]}, None, {}) for v in (scores, exact))
        assert (noisy == clean).all()


@given(st.lists(st.integers(0, 2), min_size=5, max_size=5), st.integers(1, 4))
def test_ties_get_the_mean_over_every_way_to_break_them(scores, k):
    scores, expected = np.array(scores, float), np.arange(5) < k
    ranks = np.array(
        [np.lexsort((order, -scores)).argsort()[:k] + 1 for order in permutations(range(5))]
    )
    best = (1 / np.arange(1, k + 1)).sum()
    assert hit_rate(scores, expected) == pytest.approx((1 / ranks).sum(axis=1).mean() / best)
    assert precision_at_k(scores, expected) == pytest.approx((ranks <= k).mean())


def run_study(folder, dataset, group):
    """With the example plugins and two broken ones, through files as in the workflow."""
    broken = folder / "broken.py"
    broken.write_text("def fail(*_):\n    raise ValueError('no luck')\n")
    case = {"dataset": dataset, "model": {"name": "lr", "kind": "lr"}, "seeds": [0, 1]}
    case |= {"rows": 5, "samples": 200}
    cases, members = attribute(**case, explainers=PANEL)
    methods = {"occlusion": f"{EXAMPLES}/occlusion.py:occlusion", "crash": f"{broken}:fail"}
    added = [attribute_with_plugin(**case, name=n, address=at) for n, at in methods.items()]
    paths = [folder / f"{k}.parquet" for k in range(4)]
    for records, path in zip([cases, members, *added], paths, strict=True):
        write_records(records, path)
    cases, members = read_records(paths[0]), read_records(paths[1:])
    functions = {"median": f"{EXAMPLES}/median_share.py:median_share", "jam": f"{broken}:fail"}
    return cases, *score_dataset(cases, members, group, PANEL, functions, 0.5)


def every_table(cases, measures, agreement, absent):
    return [
        tables.wisca_models(cases, absent),
        tables.wisca_hit_rate(measures, ["hit_rate", "precision_at_k"], absent),
        tables.wisca_agreement(agreement, measures, absent),
        tables.wisca_vs_linear(measures, absent),
        tables.wisca_ablation(measures, absent),
    ]


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    dataset = {"name": "powers", "synthetic": "powers", "rows": 300}
    return run_study(tmp_path_factory.mktemp("study"), dataset, "hard")


def test_plugins_are_scored_like_ours_and_failures_are_counted(study):
    table = tables.wisca_hit_rate(study[1], ["hit_rate"], [])
    overall = table.data.query("dataset == 'all' and model == 'all'").set_index("method")
    assert (overall.loc[["faithful", "shap", "linear", "occlusion", "median"], "mean"] == 1).all()
    assert overall.loc[["crash", "jam"], "failed"].tolist() == [2, 2]
    assert study[1].query("method in ['crash', 'jam']")["hit_rate"].isna().all()
    assert "jam failed on 2 cases: ValueError: no luck (2)." in table.notes
    ablation = tables.wisca_ablation(study[1], [])
    assert "jam (shap removed) failed on 2 cases: ValueError: no luck (2)." in ablation.notes


def test_a_set_that_most_methods_solve_is_marked(study):
    assert (
        tables.wisca_hit_rate(study[1], ["hit_rate"], [])
        .notes[-1]
        .startswith("Uninformative: powers")
    )
    harder = study[1].assign(hit_rate=study[1]["hit_rate"] - 0.1 * study[1]["seed"])
    assert "Uninformative" not in tables.wisca_hit_rate(harder, ["hit_rate"], []).to_markdown(
        "", ""
    )


@pytest.mark.parametrize(("rival", "verdict"), [(0.5, "holds"), (1, "does not hold")])
def test_with_bad_members_faithful_must_beat_every_consensus(study, rival, verdict):
    measures = pd.concat(study[1].query("seed == 0").assign(seed=seed) for seed in range(30))
    hits = measures["method"].map({"faithful": 0.8, "median": rival}).fillna(0.4)
    found = faithful_claims(measures.assign(hit_rate=hits), NOTHING)
    found = found[found["claim"].str.contains("bad member")]
    assert found["verdict"].tolist() == [verdict] * 2
    assert found["measure"].str.endswith("median").all()


def test_the_ablation_misleads_wisca_and_not_faithful(study):
    separation = study[1].groupby(["method", "variant"])["separation"].mean()
    assert separation["faithful", "shap scrambled"] > 0.3
    assert separation["faithful", "random (global)"] == pytest.approx(
        separation["faithful", "as is"], abs=0.01
    )
    assert separation["wisca", "random (global)"] < separation["wisca", "as is"] - 0.05


def test_verdicts_follow_the_records(study):
    measures = study[1]
    claim = "On the hard sets, faithful beats WISCA"
    measures = pd.concat(measures.assign(seed=seed) for seed in range(30))
    weaker = measures.assign(hit_rate=measures["hit_rate"].mask(measures["method"] == "wisca", 0.5))
    for records, verdict in ((measures, "uninformative"), (weaker, "holds")):
        verdicts = faithful_claims(records, NOTHING).set_index("claim")["verdict"]
        assert verdicts[claim] == verdict


@pytest.mark.parametrize(("copies", "verdict"), [(1, "inconclusive"), (6, "does not hold")])
def test_a_finding_is_not_refuted_by_two_cases(study, copies, verdict):
    scores = pd.concat(study[2].assign(seed=k) for k in range(copies))
    paper = {"datasets": ["powers"], "models": list(scores["model"].unique())}
    found = wisca_claims(NOTHING, scores, NOTHING, {"powers": "F1"}, paper).set_index("claim")
    claim = found.loc["On powers, WISCA ranks F1 first"]
    assert claim[["estimate", "n", "verdict"]].tolist() == [0, 2 * copies, verdict]


def test_a_users_file_without_expected_features_gives_every_output(tmp_path):
    rng = np.random.default_rng(0)
    data = pd.DataFrame({"$size": rng.normal(size=80), "kind": rng.choice(["a", "b"], 80)})
    data.assign(sold=data["$size"] > 0).to_csv(tmp_path / "own.csv", index=False)
    dataset = {"name": "own", "path": str(tmp_path / "own.csv"), "target": "sold"}
    cases, measures, scores, agreement = run_study(tmp_path, dataset, "real")
    texts = [table.to_markdown("", "") for table in every_table(cases, measures, agreement, [])]
    assert ["nothing to score" in text for text in texts] == [False, True, False, True, True]
    assert wisca_real(scores, []).axes[0].get_yticklabels()[0].get_text() == "$size"
    assert wisca_rankings(scores, []).axes[0].get_title() == "own"


def test_the_rankings_of_many_sets_keep_their_labels_apart(study):
    scores = study[2][study[2]["dataset"] == study[2]["dataset"].iloc[0]]
    groups = ["paper-style"] * 20 + ["hard"] * 6
    many = [scores.assign(dataset=f"set{k}", group=group) for k, group in enumerate(groups)]
    figure = wisca_rankings(pd.concat(many, ignore_index=True), [])
    figure.draw_without_rendering()
    boxes = [label.get_window_extent() for label in figure.axes[0].get_yticklabels()]
    assert all(above.y0 > below.y0 + 0.8 * below.height for above, below in pairwise(boxes))
    assert any(axes.get_title().startswith("set25") for axes in figure.axes)
    assert "11 of 26 sets are not drawn" in figure.axes[-1].get_xlabel()


def test_absent_datasets_say_not_run(study):
    nothing = pd.DataFrame()
    for cases, measures, _, agreement in (study, [nothing] * 4):
        for table in every_table(cases, measures, agreement, ["bike"]):
            assert "Not run: bike." in table.to_markdown("", "")
            assert "snakemake download" in table.to_csv()
    for draw in (wisca_real, wisca_rankings):
        assert "not run" in draw(nothing, ["bike"]).axes[0].texts[0].get_text()


def test_our_reasons_are_scored_on_a_synthetic_set_and_have_no_say(study):
    measures = study[1].query("variant == 'as is'").groupby("method")
    ours, peer = measures.get_group("whybox"), measures.get_group("permutation")
    assert (ours["kind"] == "explainer").all() and ours["weight"].isna().all()
    assert ours["hit_rate"].mean() >= peer["hit_rate"].mean() - 0.15
