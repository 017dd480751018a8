"""How the LORE study is cut into jobs. The workflow imports this, so it stays light."""

import math
from typing import Any

BUILT_IN = "built_in"
BASELINES = ["crn", "rnd", "ris", "ros"]
_SETTINGS = ("size", "generations", "distance", "engine")


def lore_settings(config: dict[str, Any]) -> dict[str, Any]:
    return {key: config["lore"][key] for key in _SETTINGS}


def focus(section: dict[str, Any], part: str, kind: str) -> list[str]:
    """The datasets or models of a smaller experiment: its own that are selected, else the first."""
    return [name for name in section[part][kind] if name in section[kind]] or section[kind][:1]


def shards(section: dict[str, Any], entry: dict[str, Any], seed: int) -> range:
    rows = section["rows"]
    if rows == "all":
        from whybox.bench.models.case import split_rows
        from whybox.data.catalogue import load_entry

        rows = len(split_rows(load_entry(entry, seed), seed)[1])
    return range(math.ceil(rows / section["shard_rows"]))


def shard_rows(section: dict[str, Any], shard: int) -> list[int]:
    """The first test position of a shard, and the one past its last."""
    end = (shard + 1) * section["shard_rows"]
    return [
        end - section["shard_rows"],
        end if section["rows"] == "all" else min(end, section["rows"]),
    ]


def method_groups(config: dict[str, Any]) -> dict[str, dict[str, str | None]]:
    """The built-in neighborhoods share a job. Each of the user's has its own, with its address."""
    own = config["methods"]["neighborhoods"]
    return {BUILT_IN: dict.fromkeys(["lore", *BASELINES, "global"])} | {n: {n: own[n]} for n in own}


def variants(section: dict[str, Any], experiment: str) -> list[dict[str, Any]]:
    if experiment == "distances":
        return [{"distance": name} for name in ("cosine", "minmax", "neuclid")]
    return [
        {"swept": key, key: value}
        for key in ("generations", "size")
        for value in section["sweeps"][key]
    ]
