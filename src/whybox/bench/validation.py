"""Check a run's config before any job starts."""

import re
from collections.abc import Iterator
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

import jsonschema
import yaml

from whybox.bench.failures import Failure, attempt
from whybox.bench.models.zoo import build_estimator
from whybox.bench.plugins import address_of, load_plugin, plugin_file
from whybox.bench.studies.lore.spec import BUILT_IN
from whybox.bench.studies.recourse.measures import NAMES
from whybox.bench.studies.rules.measures import MEASURES
from whybox.bench.studies.rules.methods import OURS
from whybox.bench.studies.rules.metrics import KEY
from whybox.core.errors import InputError, unknown

_NUMBER_OR_FLAG = r"-?\d*\.?\d+|true|false"

_OUR_RULE_METHODS = [*OURS, "lime", BUILT_IN]
_RECORDED = {
    *MEASURES,
    *KEY,
    *[
        "prediction",
        "side",
        "class",
        "asked",
        "rows",
        "failed",
        "rule",
        "explanation",
        "counterfactual",
        "failure",
    ],
}

# The keys that each kind of dataset reads. The schema allows any mix, and the rest would be lost.
_COLUMN_KEYS = ["categorical", "drop", "immutable", "expected"]

_DATASET_KEYS = {
    "bundled": _COLUMN_KEYS,
    "synthetic": ["rows", "features", *_COLUMN_KEYS],
    "path": ["target", "task", *_COLUMN_KEYS, "read", "test_path", "url", "sha256"],
}


def check_config(config: dict[str, Any], schemas: Path) -> None:
    """Each study's section has its own schema file; `config.schema.yaml` has the rest."""
    schema = yaml.safe_load((schemas / "config.schema.yaml").read_text())
    for path in sorted(set(schemas.glob("*.schema.yaml")) - {schemas / "config.schema.yaml"}):
        schema["properties"][path.name.partition(".")[0]] = yaml.safe_load(path.read_text())

    # A selection's schema says `catalogue: datasets`, and its choices are that catalogue's keys.
    def in_catalogue(_: Any, catalogue: str, name: Any, __: Any) -> Any:
        if isinstance(config.get(catalogue), dict) and name not in list(config[catalogue]):
            yield jsonschema.ValidationError(str(unknown(catalogue[:-1], name, config[catalogue])))

    validator = jsonschema.validators.extend(
        jsonschema.Draft202012Validator, {"catalogue": in_catalogue}
    )
    _read_numbers(config, list(validator(schema).iter_errors(config)))
    problems = sorted(set(map(_describe, validator(schema).iter_errors(config))))
    if problems := problems or [f"  {problem}" for problem in _conflicts(config)]:
        raise InputError("\n".join(["The config is not valid.", *problems]))


def _read_numbers(config: dict[str, Any], errors: list[jsonschema.ValidationError]) -> None:
    """Snakemake passes the nested values of `--config 'lore={rows: 5}'` as text."""
    for error in errors:
        if isinstance(error.instance, str) and re.fullmatch(_NUMBER_OR_FLAG, error.instance):
            *parents, key = error.absolute_path
            reduce(getitem, parents, config)[key] = yaml.safe_load(error.instance)


def _conflicts(config: dict[str, Any]) -> Iterator[str]:
    """What a schema cannot see."""
    for name, entry in config["datasets"].items():
        kind = next(key for key in _DATASET_KEYS if key in entry)
        for key in sorted(entry.keys() - {kind, *_DATASET_KEYS[kind]}):
            choices = ", ".join(_DATASET_KEYS[kind])
            yield f"datasets.{name}: `{key}` does not go with `{kind}`. Choices: {choices}."
    for name in config["lore"]["datasets"]:
        if config["datasets"][name].get("task") == "regression":
            yield f"lore.datasets: {name} has a numeric target, and LORE explains classes."
    methods = config["methods"]
    names = [*_OUR_RULE_METHODS, *methods["rules"], *methods["neighborhoods"]]
    for name in sorted({name for name in names if names.count(name) > 1}):
        yield f"methods: the name {name!r} is taken. Choose another."
    if config["rules"]["methods"] != "all":
        known = [*OURS, *methods["rules"], *methods["neighborhoods"]]
        for name in sorted(set(config["rules"]["methods"]) - set(known)):
            yield f"rules.methods: {unknown('method', name, known)}"
    for name in sorted(methods["counterfactuals"].keys() & {*NAMES, BUILT_IN}):
        yield f"methods.counterfactuals: the name {name!r} is taken. Choose another."
    if config["recourse"]["methods"] != "all":
        known = [*NAMES, *methods["counterfactuals"]]
        for name in sorted(set(config["recourse"]["methods"]) - set(known)):
            yield f"recourse.methods: {unknown('method', name, known)}"
    for name in sorted(methods["metrics"].keys() & _RECORDED):
        yield f"methods.metrics: the name {name!r} is taken. Choose another."
    for kind, plugins in methods.items():
        for name, plugin in plugins.items():
            if (path := plugin_file(address_of(plugin))) and not Path(path).is_file():
                yield f"methods.{kind}.{name}: there is no file {path}."
            elif isinstance(loaded := attempt(partial(load_plugin, plugin)), Failure):
                yield f"methods.{kind}.{name}: {loaded.reason}"
    for name, entry in config["models"].items():
        if "file" in entry:
            if entry.keys() - {"file"}:
                yield f"models.{name}: a `file` is already fitted, so it takes no other key."
            elif not Path(entry["file"]).is_file():
                yield f"models.{name}: there is no file {entry['file']}."
        elif "kind" in entry and not entry.get("encode", True):
            yield f"models.{name}: `encode: false` goes with `estimator`; the seven read numbers."
        elif entry.keys() - {"kind"} and (refusal := _refusal_of_model(entry)):
            yield f"models.{name}: {refusal}"


def _refusal_of_model(entry: dict[str, Any]) -> str | None:
    """Why the entry builds no estimator for either task."""
    refusals = []
    for task in ("classification", "regression"):
        try:
            build_estimator(entry, task, 0)
        except InputError as error:
            refusals.append(str(error))
    return refusals[0] if len(refusals) == 2 else None


def _describe(error: jsonschema.ValidationError) -> str:
    place = ".".join(str(key) for key in error.absolute_path if not isinstance(key, int))
    rules: Any = error.schema
    message = error.message
    if error.validator == "additionalProperties":
        extra = [key for key in error.instance if key not in rules["properties"]]
        message = " ".join(str(unknown("key", key, rules["properties"])) for key in extra)
    elif error.validator == "enum":
        message = str(unknown("value", error.instance, rules["enum"]))
    elif "hint" in rules and error.validator != "type":
        message = (
            rules["hint"]
            if isinstance(error.instance, dict)
            else f"{error.instance!r}: {rules['hint']}"
        )
    return f"  {place or 'top level'}: {message}"
