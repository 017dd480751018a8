"""The methods of the leaderboard, as the addresses and params that a job builds them from."""

import inspect
from collections.abc import Callable
from typing import Any

from whybox.bench.peers.anchor import Anchor
from whybox.bench.peers.baselines import BASELINES, EmptyRule, LoreMethod
from whybox.bench.plugins import Plugin, address_of, load_plugin, params_of
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.lore.explainer import NEIGHBORHOODS

Methods = dict[str, dict[str, Any]]
FROZEN, TUNED = "certified (frozen)", "anchor-tuned"
OURS = ["certified", "anchor", TUNED, "lore", *BASELINES, "global", "empty"]
MINOR = [*BASELINES, "global", FROZEN]  # these stay off the suite, and out of the longer views


def method_groups(config: dict[str, Any], lore_settings: dict[str, Any]) -> dict[str, Methods]:
    """The selected methods of each job, so that a change to one reruns no other group."""
    section, own = config["rules"], config["methods"]

    def asked(method: Any, **params: Any) -> dict[str, Any]:
        """A method that takes a `precision` is asked for the study's, unless its params fix one."""
        address = address_of(method)
        takes = "precision" in inspect.signature(load_plugin(address)).parameters
        if takes and "precision" not in params:
            params["precision"] = section["precision"]
            return {"address": address, "params": params, "asked": True}
        return {"address": address, "params": params}

    def lore(neighborhood: Plugin) -> dict[str, Any]:
        return asked(LoreMethod, neighborhood=neighborhood, **lore_settings)

    cap, tuned = section["anchor"]["max_queries"], section["anchor"]["tuned"]
    groups = {
        "certified": {
            "certified": asked(RuleExplainer),
            FROZEN: asked(RuleExplainer) | {"frozen": True, "once": True},
        },
        "anchor": {
            "anchor": asked(Anchor, max_queries=cap),
            TUNED: asked(Anchor, max_queries=cap, **tuned) | {"once": True},
        },
        "lore": {"lore": lore("genetic")}
        | {name: lore(name) for name in [*BASELINES, "global"]}
        | {"empty": asked(EmptyRule)},
        **{name: {name: lore(plugin)} for name, plugin in own["neighborhoods"].items()},
        **{
            name: {name: asked(plugin, **params_of(plugin))}
            for name, plugin in own["rules"].items()
        },
    }
    chosen = section["methods"]
    if chosen == "all":
        return groups
    return only(groups, lambda name, _: {FROZEN: "certified"}.get(name, name) in chosen)


def only(
    groups: dict[str, Methods], keep: Callable[[str, dict[str, Any]], Any]
) -> dict[str, Methods]:
    kept = {g: {n: m for n, m in methods.items() if keep(n, m)} for g, methods in groups.items()}
    return {group: methods for group, methods in kept.items() if methods}


def code_of(methods: Methods) -> list[Plugin]:
    """Everything that the methods load, their neighborhoods included."""
    named = [
        m["params"]["neighborhood"]
        for m in methods.values()
        if m["address"] == address_of(LoreMethod)
    ]
    return [*methods.values(), *(plugin for plugin in named if plugin not in NEIGHBORHOODS)]
