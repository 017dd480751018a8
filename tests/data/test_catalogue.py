import pytest

from whybox import InputError
from whybox.data.catalogue import load_entry

GERMAN = {"name": "mine", "bundled": "german"}
POWERS = {"name": "mine", "synthetic": "powers", "rows": 20}


def test_a_bundled_entry_drops_and_recodes_columns():
    data = load_entry(GERMAN | {"drop": ["age"], "categorical": ["duration_months"]})
    assert data.X.shape == (1000, 19) and "age" not in data.X
    assert data.X["duration_months"].cat.categories[:3].tolist() == [4, 5, 6]
    assert (data.name, data.immutable) == ("mine", ("status_and_sex", "foreign_worker"))


def test_a_synthetic_entry_expects_the_causes_that_are_left_or_those_it_names():
    assert load_entry(POWERS | {"drop": ["F19"]}).expected == ("F21", "F24", "F26")
    data = load_entry(POWERS | {"expected": ["F19"], "immutable": ["F1"]})
    assert (data.expected, data.immutable) == (("F19",), ("F1",))


@pytest.mark.parametrize("key", ["categorical", "drop", "immutable", "expected"])
def test_a_misspelt_column_is_named(key):
    with pytest.raises(InputError, match=f"column in {key}: 'agee'. Did you mean 'age'"):
        load_entry(GERMAN | {key: ["agee"]})


def test_some_column_must_be_left():
    with pytest.raises(InputError, match="none is left"):
        load_entry(POWERS | {"drop": [f"F{j}" for j in range(1, 31)]})
