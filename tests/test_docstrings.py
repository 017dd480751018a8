"""The API reference is made from the docstrings, so they must be whole and their examples true."""

import dataclasses
import doctest
import inspect
import pkgutil
import re
from functools import cached_property
from pathlib import Path

import griffe
import pytest

import whybox
from whybox.core.arguments import with_shared_arguments

ROOT = Path(__file__).parents[1]
# The public names, and the parts of their results.
REFERENCE = {
    name: pkgutil.resolve_name(f"whybox.{name}")
    for page in sorted((ROOT / "docs/api").glob("*.md"))
    for name in re.findall(r"^::: whybox\.(\S+)", page.read_text(), re.MULTILINE)
}
CLASSES = {name: thing for name, thing in REFERENCE.items() if inspect.isclass(thing)}


def described(thing, kind):
    sections = griffe.Docstring(inspect.cleandoc(thing.__doc__ or "")).parse("google")
    return [entry.name for s in sections if s.kind.value == kind for entry in s.value]


def is_result(cls):
    return dataclasses.is_dataclass(cls) or issubclass(cls, tuple | list | Exception)


def members(cls):
    ours = [base for base in cls.__mro__ if base.__module__.startswith("whybox")]
    names = {name for base in ours for name in vars(base) if not name.startswith(("_", "set_"))}
    return {name: getattr(cls, name) for name in sorted(names)}


def callables():
    for name, thing in REFERENCE.items():
        if name not in CLASSES or not is_result(thing):
            yield name, thing
    for name, cls in CLASSES.items():
        yield from ((f"{name}.{m}", f) for m, f in members(cls).items() if inspect.isroutine(f))


CALLABLES = {name: f for name, f in callables() if not isinstance(f, cached_property)}


def test_the_reference_has_every_public_name():
    assert set(whybox.__all__) <= set(REFERENCE)


@pytest.mark.parametrize("name", CALLABLES)
def test_every_argument_is_described(name):
    thing = CALLABLES[name]
    taken = [argument for argument in inspect.signature(thing).parameters if argument != "self"]
    assert thing.__doc__ and described(thing, "parameters") == taken


@pytest.mark.parametrize("name", CLASSES)
def test_every_attribute_is_described(name):
    cls = CLASSES[name]
    own = inspect.get_annotations(cls)
    fitted = re.findall(r"self\.([a-z]\w*_)\b", inspect.getsource(cls))
    undescribed = [
        member
        for member, value in members(cls).items()
        if isinstance(value, property | cached_property) and not value.__doc__
    ]
    wanted = {member for member in (*own, *fitted, *undescribed) if not member.startswith("_")}
    assert wanted <= set(described(cls, "attributes"))


@pytest.mark.filterwarnings("ignore::whybox.Notice")
@pytest.mark.parametrize("name", [name for name in REFERENCE if ">>>" in REFERENCE[name].__doc__])
def test_the_example_is_true(name, monkeypatch):
    monkeypatch.chdir(ROOT)
    example = doctest.DocTestParser().get_doctest(REFERENCE[name].__doc__, {}, name, None, 0)
    failed, tried = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example)
    assert tried and not failed


def test_a_docstrings_own_description_replaces_the_shared_one():
    @with_shared_arguments
    def explain(model, X, unknown):
        """Explain.

        Args:
            X: Its own words,
                on two lines.
        """

    assert described(explain, "parameters") == ["model", "X"]
    assert "    X: Its own words,\n        on two lines.\n" in explain.__doc__
