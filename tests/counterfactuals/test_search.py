import numpy as np
import pytest

import whybox


def found(model, X, row, **options):
    return whybox.RuleExplainer(model, X, margin=0, **options).explain(row).counterfactuals


def test_each_is_the_nearest_change_with_the_range_that_works(lender, loans, applicant):
    age, income, job = sorted(
        found(lender, loans, applicant | {"income": 2000.0}), key=lambda c: [*c.changes]
    )
    assert age.changes == {"age": (40, 25)}
    assert age.distance == pytest.approx(15 / 51)
    assert (str(age.rule), age.precision) == ('if 18 <= age <= 25 then "deny"', 1)
    assert 895 < income.changes["income"].after <= 900
    assert str(job.rule) == 'if job = "none" then "deny"'


def test_three_changes_that_are_all_needed(lender, loans, applicant):
    row = applicant | {"age": 20, "job": "none"}
    (only,) = found(lender, loans, row)
    assert set(only.changes) == {"age", "income", "job"}
    assert only.changes["age"].after == 26
    assert found(lender, loans, row, max_changes=2) == ()


def test_ranges_bind_the_change_and_its_rule(lender, loans, applicant):
    (only,) = found(lender, loans, applicant, ranges={"income": (1200, 1500)})
    assert only.changes["income"].after == 1200
    assert str(only.rule.conditions[0]) == "1200 <= income <= 1500"
    assert found(lender, loans, applicant, ranges={"income": (None, 850)}) == ()
    jobless = applicant | {"income": 2000.0, "job": "none"}
    (only,) = found(lender, loans, jobless, ranges={"job": ["pilot"]})
    assert only.rule.conditions[0].values == ("pilot",)


@pytest.mark.parametrize(
    ("direction", "reached"), [("increase_only", "high"), ("decrease_only", "low")]
)
def test_ordered_categories_move_one_way(loans, applicant, direction, reached):
    options = {direction: ["grade"], "ordered": {"grade": ["low", "mid", "high"]}}
    (only,) = found(lambda X: X["grade"] == "mid", loans, applicant, **options)
    assert only.rule.conditions[0].values == (reached,)


def test_any_class_can_be_the_target(loans, applicant):
    def band(X):
        return np.array(["young", "middle", "old"])[np.digitize(X["age"], [35, 60])]

    assert [c.changes for c in found(band, loans, applicant)] == [{"age": (40, 34)}]
    assert [c.changes for c in found(band, loans, applicant, target="old")] == [{"age": (40, 60)}]


@pytest.mark.parametrize(
    ("options", "why"),
    [
        ({"immutable": ["income"]}, "no permitted change"),
        ({"decrease_only": ["income"]}, "no permitted change"),
        ({"immutable": ["age", "income", "job", "grade", "owner"]}, "leave no value"),
        ({"target": "deny"}, "already says"),
        ({"target": "refer"}, "never says"),
    ],
)
def test_no_counterfactual_comes_with_its_reason(lender, loans, applicant, options, why):
    e = whybox.RuleExplainer(lender, loans, **options).explain(applicant)
    assert e.counterfactuals == ()
    assert why in e.notes[-1]


def test_a_constant_model(loans, applicant):
    e = whybox.RuleExplainer(lambda X: ["ok"] * len(X), loans).explain(applicant)
    assert (str(e.rule), e.certified, e.counterfactuals) == ('always "ok"', False, ())
    assert "every reference row" in e.notes[0] and "constant" in e.notes[1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"immutable": ["incme"]}, "Did you mean 'income'"),
        ({"increase_only": ["job"]}, "no order"),
        ({"ordered": {"grade": ["low", "hihg"]}}, "Did you mean 'high'"),
        ({"ordered": {"age": [1, 2]}}, "numeric"),
        ({"ranges": {"age": (50, 20)}}, "low <= high"),
        ({"ranges": {"job": "clerk"}}, "list of categories"),
        ({"ranges": ["age"]}, "must be a dict"),
        ({"max_changes": 0}, "max_changes"),
        ({"precision": 95}, "precision"),
    ],
)
def test_bad_options_name_their_cause(lender, loans, options, message):
    with pytest.raises(whybox.InputError, match=message):
        whybox.RuleExplainer(lender, loans, **options)
