"""Stored JSON with a value of the wrong type is refused, wherever the value is."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

import whybox

READERS = {
    "explanation": whybox.Explanation,
    "recourse": whybox.Recourse,
    "consensus": whybox.Consensus,
    "trace": whybox.Placement,
    "interpretation": whybox.Placement,
    "boundary": whybox.Boundary,
    "rulebook": whybox.Rulebook,
    "audit": whybox.Audit,
}
# These hold the user's own names and values, which may be text, numbers or booleans.
ANY_SCALAR = {"prediction", "feature", "name", "before", "row", "labels", "values", "categories"}
ANY_SCALAR |= {"column", "columns", "group", "favourable", "after", "positive", "dummies"}


def places(node, path=()):
    """Each value with its path. Of a long list, the first two."""
    items = node.items() if isinstance(node, dict) else enumerate(node[:2])
    for key, value in items:
        yield (*path, key), value
        if isinstance(value, dict | list):
            yield from places(value, (*path, key))


def wrong(value, path):
    names = [key for key in path if isinstance(key, str)]
    own = names[-1] in ANY_SCALAR or names[-1:] == ["fixed"] or names == ["features"]
    if isinstance(value, dict | list):
        return ["x", 1]
    if own or value is None or (names[-1] == "coefficients" and path[-1] == 0):
        return [[1]]
    return [[1], 7] if isinstance(value, str) else [[1], str(value).lower()]


def opens(reader, stored, path, value):
    damaged = node = deepcopy(stored)
    for key in path[:-1]:
        node = node[key]
    node[path[-1]] = value
    try:
        reader.from_dict(damaged)
    except whybox.InputError:
        return False
    return True


@pytest.mark.parametrize("name", READERS)
def test_no_value_of_the_wrong_type_opens(name):
    stored = json.loads((Path(__file__).parent / f"v1/{name}.json").read_text())
    damages = [(path, other) for path, value in places(stored) for other in wrong(value, path)]
    assert len(damages) > 20
    assert [damage for damage in damages if opens(READERS[name], stored, *damage)] == []


def test_the_error_names_the_value():
    text = (Path(__file__).parent / "v1/explanation.json").read_text()
    with pytest.raises(whybox.InputError, match="certified must be true or false; got 'false'"):
        whybox.Explanation.from_dict(json.loads(text) | {"certified": "false"})
    with pytest.raises(whybox.InputError, match=r"row\['income'\]"):
        whybox.Explanation.from_json(text.replace("[null, 700.5", '[null, "700.5"'))
    with pytest.raises(whybox.InputError, match="NaN"):
        whybox.Explanation.from_json(text.replace("0.2475", "NaN"))


@pytest.mark.parametrize(
    ("name", "part"), [("audit", "groups"), ("rulebook", "rules"), ("trace", "features")]
)
def test_a_lost_key_is_named(name, part):
    text = (Path(__file__).parent / f"v1/{name}.json").read_text()
    for key in json.loads(text)[part][0]:
        stored = json.loads(text)
        del stored[part][0][key]
        with pytest.raises(whybox.InputError, match=rf"{part}\.0\.{key}: Field required"):
            READERS[name].from_dict(stored)
