"""The judge of rankings on real data."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from whybox.bench.models.trained import TrainedModel
from whybox.bench.models.zoo import train_model
from whybox.bench.studies.wisca.claims import faithful_claims
from whybox.bench.studies.wisca.quality import RankingJudge, overlap, quality_records
from whybox.bench.studies.wisca.run import attribute, attribute_with_plugin
from whybox.bench.studies.wisca.tables import wisca_real_quality
from whybox.data.dataset import Dataset
from whybox.models.training.held_out import split_rows

EXAMPLES = Path(__file__).parents[3] / "examples" / "methods"
SLOPES = np.array([8.0, 4, 2, 0])


def linear_case(slopes):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 4)), columns=list("abcd"))
    data = Dataset("line", X, X @ slopes, "regression")
    train, test = split_rows(data, 0)
    return TrainedModel(
        data, train, test, "lr", train_model("lr", X.iloc[train], data.y[train], data.task)
    )


def test_removal_and_restoring_of_a_linear_model_have_a_closed_form():
    case = linear_case(SLOPES)
    judge, order = RankingJudge(case), np.array([1, 0, 3, 2])
    typical = case.X_train.quantile(0.5, interpolation="higher")
    terms = (case.data.X.iloc[judge.positions] - typical).to_numpy() * SLOPES

    def change(columns):
        return np.abs(terms[:, columns].sum(axis=1)).mean() / np.abs(terms.sum(axis=1)).mean()

    assert judge.removal(order) == pytest.approx((change([1]) + change([1, 0])) / 2, abs=1e-3)
    assert judge.restoring(order) == pytest.approx(1 - (change([0, 2]) + change([2])) / 2, abs=1e-3)
    assert np.isnan(RankingJudge(linear_case(0 * SLOPES)).removal(order))


def test_overlap_by_hand():
    assert overlap([np.array([0, 1, 2, 3]), np.array([1, 0, 3, 2])], range(1, 4)) == pytest.approx(
        (0 + 1 + 2 / 3) / 3
    )


@pytest.fixture(scope="module")
def judged(tmp_path_factory):
    own = tmp_path_factory.mktemp("quality") / "own.py"
    own.write_text(
        "import pandas as pd\n"
        "def fail(*_):\n    raise ValueError('no luck')\n"
        "def spy(model, reference, X, y, rows, seed):\n"
        "    pd.concat([reference, X, rows]).to_parquet(f'{__file__}.{seed}')\n"
        "    return [1, 2, 3, 4]\n"
    )
    case = linear_case(SLOPES)
    job = {"dataset": {}, "model": {}, "seeds": [0, 1], "rows": 30, "samples": 100, "trained": case}
    cases, members = attribute(**job, explainers=["permutation", "shap"])
    added = [attribute_with_plugin(**job, name=n, address=f"{own}:{n}") for n in ("spy", "fail")]
    metrics = {"top": f"{EXAMPLES}/top_share.py:top_share", "jam": f"{own}:fail"}
    members = pd.concat([members, *added], ignore_index=True)
    return (
        case,
        own,
        quality_records(case, cases, members, ["permutation", "shap"], {}, metrics, 0.5),
    )


def test_no_explainer_sees_a_row_of_the_judge(judged):
    case, own, _ = judged
    seen = pd.concat(pd.read_parquet(f"{own}.{seed}") for seed in (0, 1))
    judges = case.data.X.iloc[RankingJudge(case).positions]
    assert len(judges) == 20
    assert set(case.data.X["a"]) - set(seen["a"]) == set(judges["a"])


def test_plugin_explainers_and_metrics_join_the_table_and_failures_are_counted(judged):
    table = wisca_real_quality(judged[2], [])
    rows = table.data.query("task == 'all' and dataset == 'all'").set_index(["method", "measure"])
    assert (
        rows.loc[("faithful", "restoring"), "mean"] > 0.6 > rows.loc[("spy", "restoring"), "mean"]
    )
    assert rows.loc[("faithful", "stability"), "mean"] == 1
    assert rows.loc[("spy", "top"), "mean"] == pytest.approx(0.9)
    assert rows.loc["fail", "mean"].isna().all()
    assert rows.loc[("shap", "jam"), "undefined"] == 2
    assert "shap failed on 2 values: jam: ValueError: no luck (2)." in table.notes
    assert "Not run: bike." in wisca_real_quality(pd.DataFrame(), ["bike"]).to_markdown("", "")


def test_stability_is_a_share_and_its_interval_stays_one(judged):
    records = pd.concat(judged[2].assign(dataset=k, value=1 - 0.2 * (k == "a")) for k in "abcdefgh")
    rows = wisca_real_quality(records, []).data.query("task == 'all' and dataset == 'all'")
    highs = rows[rows["method"] == "faithful"].set_index("measure")["high"]
    assert 0.975 < highs["stability"] <= 1 < highs["removal"]


@pytest.mark.parametrize(("lead", "verdict"), [(0.0, "holds"), (-0.1, "does not hold")])
def test_the_claims_on_the_suite_follow_the_records(judged, lead, verdict):
    records = pd.concat(
        judged[2].assign(dataset=k, value=(judged[2]["method"] == "faithful") * (lead + k / 1000))
        for k in range(8)
    )
    claims = faithful_claims(pd.DataFrame(), records)
    assert claims.query("claim.str.contains('suite')")["verdict"].tolist() == [verdict] * 3
