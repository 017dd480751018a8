"""The certifier alone, on rules whose true precisions are known exactly."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

import whybox
from whybox import Interval, Rule
from whybox.core.shares import Share
from whybox.rules.certified import certificate
from whybox.rules.certified.certificate import ALPHA, certify, fewest_rows

# Every pair of values occurs once, so a share of the rows is a probability.
X = pd.DataFrame({"side": np.repeat([0, 1], 1000), "u": np.tile(np.arange(1000), 2), "idle": 0.5})
ROW = {"side": 1, "u": 999, "idle": 0.5}
EITHER_SIDE = Rule((Interval("side", 0, 1),), True)


def erring(far, own):
    """EITHER_SIDE has row precision 1 - own / 1000, and precision 1 - (far + own) / 2000."""
    return lambda rows: rows["u"] >= np.where(rows["side"] == 1, own, far)


def share_certified(model, rows, attempts):
    """At precision .9, by a proposer that tries the same rule until it passes."""

    def insist(_, instance):
        yield from instance.identify()
        box, rng = {0: EITHER_SIDE.conditions[0]}, instance.generator("test")
        for attempt in range(1, attempts + 1):
            if (yield from certify(instance, box, 0.9, 300, rng, attempt)).lower >= 0.9:
                return True
        return False

    frame = pd.DataFrame(ROW | {"idle": np.arange(rows) + 0.5})  # a row's content is its seed
    return np.mean(whybox.RuleExplainer(model, X)._together(frame, insist))


@pytest.mark.parametrize(
    "model", [erring(202, 0), erring(0, 101)], ids=["precision", "row precision"]
)
def test_a_rule_just_short_is_seldom_certified_however_often_it_is_tried(model):
    assert share_certified(model, 250, attempts=6) <= ALPHA


def test_the_simulation_catches_a_certifier_that_spends_the_whole_risk_each_time(monkeypatch):
    monkeypatch.setattr(certificate, "alpha_of_a_look", lambda attempt: ALPHA)
    assert share_certified(erring(202, 0), 100, attempts=6) > 2 * ALPHA


def test_a_rule_well_above_is_certified_at_once():
    assert share_certified(erring(30, 30), 100, attempts=1) > 0.95


def test_the_risks_of_all_looks_add_up_to_the_stated_one():
    spent = len(certificate._LOOKS) * sum(map(certificate.alpha_of_a_look, range(1, 10_000)))
    assert 0.999 * ALPHA < spent <= ALPHA


@given(st.integers(1, 5000), st.floats(0, 1), st.floats(1e-4, 0.05))
def test_the_bound_is_clopper_and_pearsons(count, share, risk):
    agreeing = round(share * count)
    exact = stats.binomtest(agreeing, count, alternative="greater").proportion_ci(1 - risk)
    assert Share(agreeing, count).lower(risk) == pytest.approx(exact.low, abs=1e-8)


@given(st.floats(0.5, 0.999), st.integers(1, 6))
def test_no_smaller_sample_than_the_fewest_could_pass(precision, attempt):
    n, alpha = fewest_rows(precision, attempt), certificate.alpha_of_a_look(attempt)
    assert Share(n - 1, n - 1).lower(alpha) < precision <= Share(n, n).lower(alpha)


@pytest.mark.parametrize(("far", "own"), [(20, 0), (400, 0), (0, 90), (600, 600)])
def test_any_methods_rule_is_measured_as_it_stands(far, own):
    e = whybox.RuleExplainer(erring(far, own), X).certify(EITHER_SIDE, ROW)
    precision, row_precision = 1 - (far + own) / 2000, 1 - own / 1000
    assert e.rule == EITHER_SIDE and e.coverage == 1
    assert e.certified == (min(precision, row_precision) > 0.95)
    assert e.precision_lower < precision == pytest.approx(e.precision, abs=0.06)
    assert e.row_precision_lower < row_precision == pytest.approx(e.row_precision, abs=0.06)
    assert whybox.Explanation.from_json(e.to_json()) == e


def test_a_rule_that_the_search_found_is_tested_again_on_other_rows():
    explainer = whybox.RuleExplainer(erring(20, 20), X, n_counterfactuals=0)
    found = explainer.explain_many(X[990:1000])
    repeated = [explainer.certify(e.rule, e.row).precision == e.precision for e in found]
    assert sum(repeated) < 5


@pytest.mark.parametrize(
    ("rule", "row", "cause"),
    [
        ("side >= 0", ROW, "must be a whybox.Rule"),
        (Rule((Interval("side", high=0),), True), ROW, "does not meet side <= 0"),
        (Rule((Interval("size", 0),), True), ROW, "'size'"),
        (Rule((), False), ROW, "the row's label, True"),
        (EITHER_SIDE, X[:2], "one row; got 2"),
    ],
)
def test_a_rule_that_is_not_about_the_row_is_refused(rule, row, cause):
    with pytest.raises(whybox.InputError, match=cause):
        whybox.RuleExplainer(erring(0, 0), X).certify(rule, row)
