"""A rule must be true of the row that it was made for, and of use on hard ground."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import whybox
from whybox.rules.certified.sufficient import OwnValues


def uniform(rows, columns):
    values = np.random.default_rng(0).random((rows, columns)).round(4)
    return pd.DataFrame(values).add_prefix("x")


def check_at_own_values(model, X, rows):
    for e in whybox.RuleExplainer(model, X).explain_many(rows):
        own = {feature: e.row[feature][0] for feature in e.rule.features}
        exact = np.mean(model(X.assign(**own)) == e.prediction)
        assert e.certified and exact >= 0.95, e.rule
        assert e.row_precision == pytest.approx(exact, abs=0.025)


def test_a_row_at_the_weak_end_of_a_range_gets_the_conditions_that_it_needs():
    X = uniform(3000, 4)

    def declined(rows):
        return 3 * rows["x0"] + rows["x1"] + 0.5 * rows["x2"] > 2.8

    check_at_own_values(declined, X, X[declined(X)].nsmallest(8, "x0"))


@pytest.mark.parametrize("easy", [np.nan, "unknown"])
def test_an_easy_value_that_the_row_lacks_does_not_carry_its_certificate(easy):
    X, rng = uniform(3000, 5), np.random.default_rng(1)
    others = rng.integers(1000, 9000, 3000) if easy != easy else rng.choice(list("abcdefgh"), 3000)
    X["income"] = pd.Series(others).mask(rng.random(3000) < 0.3, easy)

    def declined(rows):
        return rows["income"].isin([easy]) | (rows.filter(like="x").sum(axis=1) > 3.6)

    check_at_own_values(declined, X, X[declined(X) & ~X["income"].isin([easy])][:4])


@pytest.mark.parametrize(
    "escapes",
    [
        lambda rows: rows["x1"] > 0.99,
        lambda rows: rows["zip"] == "z77",
        lambda rows: (rows["x1"] > 0.9) & (rows["x2"] < 0.1),
        lambda rows: rows["x3"].isna(),
    ],
    ids=["a tail", "a rare category", "two changes", "a missing value"],
)
def test_no_counterfactual_meets_its_rule_however_rare_the_way_out(escapes):
    X = uniform(3000, 4).assign(zip=[f"z{n % 100}" for n in range(3000)])
    X.loc[:20, "x3"] = np.nan
    explainer = whybox.RuleExplainer(lambda f: (f["x0"] > 0.5) & ~escapes(f), X, immutable=["x0"])
    e = explainer.explain({"x0": 0.8, "x1": 0.5, "x2": 0.5, "x3": 0.5, "zip": "z1"})
    assert e.certified and e.counterfactuals and e.coverage > 0.35
    assert not any(e.rule.covers(c.row)[0] for c in e.counterfactuals)


def test_a_counterfactual_that_a_short_rule_cannot_exclude_is_left_out_with_a_note():
    X = uniform(2000, 2)
    explainer = whybox.RuleExplainer(
        lambda rows: (rows["x0"] > 0.5) & (rows["x1"] < 0.99),
        X,
        max_conditions=1,
        margin=0,
        plausible=False,
    )
    e = explainer.explain({"x0": 0.8, "x1": 0.2})
    assert e.certified and [list(c.changes) for c in e.counterfactuals] == [["x0"]]
    assert "1 of the 2 counterfactuals" in e.notes[0] and "max_conditions=1" in e.notes[0]


@pytest.mark.parametrize("categories", [30, 100, 1000])
def test_coverage_does_not_fall_as_a_columns_categories_grow(categories):
    X = uniform(10_000, 2).assign(zip=[f"z{n % categories}" for n in range(10_000)])
    banned = [f"z{n}" for n in range(0, categories, 10)]
    e = whybox.RuleExplainer(lambda rows: rows["zip"].isin(banned), X).explain(X.iloc[1])
    assert e.certified and e.coverage > 0.8


def test_a_small_island_gets_a_rule_of_about_its_size():
    X = uniform(20_000, 6)

    def inside(rows):
        return (rows["x0"] - 0.3) ** 2 + (rows["x1"] - 0.6) ** 2 < 0.03**2

    found = whybox.RuleExplainer(inside, X).explain_many(X[inside(X)][:8])
    assert all(e.certified for e in found)
    assert np.median([e.coverage for e in found]) > inside(X).mean() / 4


def test_the_compiled_errors_at_own_values_match_the_plain_sum():
    rng = np.random.default_rng(0)
    weights, own = rng.normal(0, 2, (5, 40)), rng.integers(40, size=5, dtype=np.uint8)
    base = rng.integers(40, size=(5, 300), dtype=np.uint8)
    fast = OwnValues(SimpleNamespace(weights=weights, own=own, base=base))

    def plain(pinned):
        bins = np.where(pinned[:, None], own[:, None], base)
        return expit(-np.take_along_axis(weights, bins, 1).sum(axis=0)).mean()

    for pinned in rng.random((8, 5)) < 0.5:
        error, toggled = fast._errors(pinned)
        switched = pinned ^ np.eye(5, dtype=bool)
        assert [error, *toggled] == pytest.approx(list(map(plain, [pinned, *switched])), rel=1e-3)
