"""What a config selects. The workflow imports this as it starts, so it stays light."""

import re
from collections.abc import Iterator
from pathlib import PurePath
from typing import Any

from whybox.bench.config import dataset_entry, is_absent, plain_config

_SHARED_KEYS = ("version", "run", "seed", "studies")


def selected_datasets(config: dict[str, Any]) -> list[dict[str, Any]]:
    """The entry of each dataset that a selected study names, with those studies."""
    chosen = {study: set(_names(config.get(study), "datasets")) for study in config["studies"]}
    entries = [dataset_entry(config, name) for name in config["datasets"]]
    return [
        {"entry": entry, "studies": studies, "absent": is_absent(entry)}
        for entry in entries
        if (studies := [study for study, names in chosen.items() if entry["name"] in names])
    ]


def shareable_config(config: dict[str, Any]) -> dict[str, Any]:
    """The part of the config that shapes the results, with no folder or password in it."""
    sections = {study: config.get(study, {}) for study in config["studies"]}
    shown = {key: config[key] for key in _SHARED_KEYS} | sections
    for catalogue in ("datasets", "models"):
        names = set(_names(sections, catalogue))
        shown[catalogue] = {k: v for k, v in config[catalogue].items() if k in names}
    return _scrubbed(plain_config(shown | {"methods": config["methods"]}))


def _names(section: Any, catalogue: str) -> Iterator[str]:
    """The selections at any depth of a section, under keys such as `datasets`."""
    for key, value in section.items() if isinstance(section, dict) else ():
        if isinstance(value, list) and str(key).endswith(catalogue):
            yield from value
        else:
            yield from _names(value, catalogue)


def _scrubbed(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _scrubbed(item) for key, item in value.items()}
    if isinstance(value, list):
        return list(map(_scrubbed, value))
    if isinstance(value, str) and re.match(r"https?://", value):
        return re.sub(r"(?<=//)[^/]*@|\?.*", "", value)
    outside = isinstance(value, str) and value.startswith(("/", "~", "../"))
    return PurePath(value).name if outside else value
