"""What must hold for any table: checked with the model itself and plain pandas."""

import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st
from random_tables import tables

import whybox


def check_shared(explainer, model, X):
    before, rows = X.copy(), X.iloc[[0, 1, 2]]
    explanations = explainer.explain_many(rows)
    for position, e in enumerate(explanations):
        row = rows.iloc[[position]]
        assert e.prediction == model.predict(row)[0]
        assert e.rule.covers(row)[0]
        pd.testing.assert_frame_equal(e.row, row.reset_index(drop=True), check_like=False)
        assert not any(condition.covers(X).all() for condition in e.rule.conditions)
        assert "nan" not in str(e.rule)
        assert whybox.Explanation.from_json(e.to_json()) == e
        for c in e.counterfactuals:
            assert c.prediction == model.predict(c.row)[0]
            assert c.rule.covers(c.row)[0]
    assert explainer.explain(rows.iloc[[2]]) == explanations[2]
    assert explainer.explain(rows.iloc[1].to_dict()).rule == explanations[1].rule
    pd.testing.assert_frame_equal(X, before)
    return explanations


@settings(max_examples=50)
@given(tables(), st.sampled_from(["genetic", "crn", "rnd", "ris", "ros", "global"]))
def test_lore(table, neighborhood):
    model, X = table
    check_shared(whybox.Lore(model, X, neighborhood, size=100, generations=3), model, X)


@settings(max_examples=40)
@given(tables(), st.data())
def test_certified(table, data):
    model, X = table
    numbers = [name for name in X if X[name].dtype.kind in "fiu"]
    frozen = data.draw(st.lists(st.sampled_from(list(X)), max_size=1))
    rising = data.draw(st.lists(st.sampled_from(numbers), max_size=1)) if numbers else []
    cap = data.draw(st.sampled_from([1, 2, None]))
    margin = data.draw(st.sampled_from([0, "auto"]))
    explainer = whybox.RuleExplainer(
        model, X, immutable=frozen, increase_only=rising, max_changes=cap, margin=margin
    )
    for e in check_shared(explainer, model, X):
        assert e.rule.prediction == e.prediction
        precise = min(e.precision_lower, e.row_precision_lower) >= 0.95
        assert e.certified == (precise and (model.predict(X) != e.prediction).any())
        assert all(c.missing == e.row[c.feature].isna()[0] for c in e.rule.conditions)
        assert tuple(reason.condition for reason in e.reasons) == e.rule.conditions
        assert e.coverage == e.rule.covers(X).mean()
        assert not any("could not exclude" in note for note in e.notes)
        assert e.counterfactuals or any("No counterfactual" in note for note in e.notes)
        for c in e.counterfactuals:
            assert c.prediction != e.prediction and not e.rule.covers(c.row)[0]
            assert len(c.changes) <= (cap or len(X.columns))
            assert set(c.changes) == {name for name in X if not c.row[name].equals(e.row[name])}
            assert not set(c.changes) & set(frozen)
            moves = [c.changes[name] for name in rising if name in c.changes]
            assert all(before is None or after > before for before, after in moves)
            for name in c.changes if margin == 0 else ():
                assert model.predict(c.row.assign(**{name: e.row[name]}))[0] == e.prediction
