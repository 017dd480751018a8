"""The flags for links, plausibility and bands."""

import json

import pytest

EXPLAIN = ["explain", "people.csv", "--drop", "id,joined", "--model", "lr", "--row", 0]
COUNTERFACTUALS = [*EXPLAIN, "--method", "counterfactuals", "--json"]


@pytest.mark.parametrize(("flag", "rate"), [("age=score:0.02", 0.02), ("age=score:-0.01", -0.01)])
def test_a_linked_column_follows(run, people, flag, rate):
    frozen = ["--immutable", "plan,zone", "--no-plausible"]
    found = json.loads(run(*COUNTERFACTUALS, "--target", "y", "--linked", flag, *frozen).stdout)
    (age,), (score,) = (found["counterfactuals"][0][key] for key in ("changes", "follows"))
    assert score["after"] - score["before"] == pytest.approx(rate * (age["after"] - age["before"]))
    assert found["optimal"]


def test_a_band_is_reached(run, people):
    found = json.loads(run(*COUNTERFACTUALS, "--target", "age", "--between", "45..50").stdout)
    assert not 45 <= found["score"] <= 50 and 45 <= found["counterfactuals"][0]["score"] <= 50


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--target", "age", "--between", "45"], "LOW..HIGH"),
        (["--target", "age", "--between", "50..45"], "the lower first"),
        (["--target", "y", "--between", "0..1"], "is a classifier"),
        (["--target", "y", "--linked", "age=score:fast"], "The rate in --linked"),
        (["--target", "y", "--linked", "age=scor"], "Did you mean 'score'"),
    ],
)
def test_a_mistake_is_named(run, people, flags, message):
    assert message in run(*COUNTERFACTUALS, *flags, status=2).stderr
