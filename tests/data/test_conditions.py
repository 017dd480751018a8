import math

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import whybox
from whybox import Categories, Interval, Rule
from whybox.data.boxes import holds
from whybox.data.rounding import short_between, short_cut
from whybox.data.schema import Schema


@pytest.mark.parametrize(
    ("condition", "text", "covered"),
    [
        (Interval("n", 1, 2, low_open=True), "1 < n <= 2", [0, 1, 0, 0]),
        (
            Interval("n", high=2, high_open=True, missing=True),
            "(n < 2 or is missing)",
            [1, 0, 0, 1],
        ),
        (Interval("n", 3, 3), "n = 3", [0, 0, 1, 0]),
        (Interval("n"), "n is not missing", [1, 1, 1, 0]),
        (Categories("n", (), missing=True), "n is missing", [0, 0, 0, 1]),
        (Categories("a or b", ("None",)), '`a or b` = "None"', [1, 0, 0, 0]),
        (
            Categories("a or b", ("None", "x\n"), negated=True),
            '`a or b` not in {"None", "x\\n"}',
            [0, 0, 1, 0],
        ),
    ],
)
def test_text_and_cover(condition, text, covered):
    frame = pd.DataFrame({"n": [1, 2, 3, None], "a or b": ["None", "x\n", "new", None]})
    assert str(condition) == text
    assert condition.covers(frame).tolist() == covered


def test_an_interval_on_categories_reads_their_values():
    frame = pd.DataFrame({"grade": pd.Categorical([30, 10, None, 20]), "town": list("abab")})
    schema = Schema.infer(frame)
    grades, towns = schema.encode(frame).T
    assert holds(Interval("grade", 20), schema[0], grades).tolist() == [True, False, False, True]
    with pytest.raises(whybox.InputError, match="'town' must hold numbers"):
        holds(Interval("town", 1), schema[1], towns)


def test_a_rule_takes_one_condition_a_feature():
    with pytest.raises(whybox.InputError, match="one condition"):
        Rule((Interval("n", 1), Interval("n", high=2)), "x")


@given(st.floats(-1e12, 1e12), st.floats(-1e12, 1e12))
def test_a_cut_parts_its_two_values(a, b):
    low, high = sorted([a, b])
    if low < high:
        assert low <= short_cut(low, high) < high
    assert short_cut(low, math.nextafter(low, math.inf)) == low


def test_cuts_are_short():
    assert [short_between(*ends) for ends in ((6849, 7298), (0.1234, 0.1299), (-3, 2))] == [
        7000,
        0.127,
        0,
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("{", "not JSON"),
        ("[]", "no explanation"),
        ('{"format": "whybox.explanation", "version": 99}', "Upgrade"),
        ('{"format": "whybox.explanation", "version": 1}', "damaged"),
    ],
)
def test_bad_json_names_its_fault(text, message):
    with pytest.raises(whybox.InputError, match=message):
        whybox.Explanation.from_json(text)
