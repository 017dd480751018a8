"""The methods of the leaderboard, as the addresses and params that a job builds them from."""

from typing import Any

from whybox.bench.peers.recourse import dice
from whybox.bench.peers.recourse.genetic import LoreCounterfactuals, Wachter
from whybox.bench.peers.recourse.neighbors import NearestRow, Nice
from whybox.bench.peers.recourse.ours import Whybox
from whybox.bench.plugins import address_of, params_of
from whybox.bench.studies.lore.spec import BUILT_IN, lore_settings
from whybox.bench.studies.recourse.measures import NAMES
from whybox.bench.study import Config

Methods = dict[str, dict[str, Any]]


def method_groups(config: Config) -> dict[str, Methods]:
    """The methods of each job. Ours share one, since each job fits the model again five times."""
    section, lore = config["recourse"], lore_settings(config)
    built_in = [
        _entry(Whybox),
        _entry(Whybox, margin=0),
        _entry(dice.Dice, method="random", **section["dice"]),
        _entry(dice.Dice, method="genetic", **section["dice"]),
        _entry(Nice),
        _entry(Wachter, **lore | section["wachter"]),
        _entry(LoreCounterfactuals, **lore),
        _entry(NearestRow),
    ]
    groups = {BUILT_IN: dict(zip(NAMES, built_in, strict=True))} | {
        name: {name: _entry(plugin, **params_of(plugin))}
        for name, plugin in config["methods"]["counterfactuals"].items()
    }
    kept = {
        group: {n: m for n, m in methods.items() if _chosen(config, n) and n not in skipped(config)}
        for group, methods in groups.items()
    }
    return {group: methods for group, methods in kept.items() if methods}


def skipped(config: Config) -> list[str]:
    """The selected methods whose package is not installed."""
    needy = [name for name in NAMES if name.startswith("dice-") and _chosen(config, name)]
    return [] if dice.is_installed() else needy


def _chosen(config: Config, name: str) -> bool:
    chosen = config["recourse"]["methods"]
    return chosen == "all" or name in chosen


def _entry(kind: Any, /, **params: Any) -> dict[str, Any]:
    return {"address": address_of(kind), "params": params}
