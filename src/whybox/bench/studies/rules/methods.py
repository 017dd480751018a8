"""The methods of the leaderboard, as the addresses and options that a job builds them from."""

from typing import Any

from whybox.bench.peers.anchor import Anchor
from whybox.bench.peers.baselines import BASELINES, EmptyRule, LoreMethod
from whybox.bench.plugins import address_of
from whybox.rules.certified.explainer import RuleExplainer
from whybox.rules.lore.explainer import NEIGHBORHOODS

FROZEN = "certified (frozen)"
_LORE = address_of(LoreMethod)


def method_groups(
    config: dict[str, Any], lore_settings: dict[str, Any]
) -> dict[str, dict[str, Any]]:
    """The methods of each job, so that a change to one method reruns no other group."""
    precision, own = config["rules"]["precision"], config["methods"]

    def lore(neighborhood: str) -> dict[str, Any]:
        return {
            "address": _LORE,
            "options": {"neighborhood": neighborhood, **lore_settings},
        }

    certified = {
        "address": address_of(RuleExplainer),
        "options": {"precision": precision},
    }
    return {
        "certified": {"certified": certified, FROZEN: certified | {"frozen": True}},
        "anchor": {
            "anchor": {
                "address": address_of(Anchor),
                "options": {"threshold": precision},
            }
        },
        "lore": {"lore": lore("genetic")}
        | {name: lore(name) for name in [*BASELINES, "global"]}
        | {"empty": {"address": address_of(EmptyRule), "options": {}}},
        **{name: {name: lore(address)} for name, address in own["neighborhoods"].items()},
        **{
            name: {name: {"address": address, "options": {}}}
            for name, address in own["rules"].items()
        },
    }


def addresses(methods: dict[str, Any]) -> list[str]:
    """Everything that the methods load, their neighborhoods included."""
    named = (a for m in methods.values() for a in (m["address"], m["options"].get("neighborhood")))
    return [address for address in named if address and address not in NEIGHBORHOODS]


def sizes(section: dict[str, Any]) -> dict[str, Any]:
    keys = (
        "precision",
        "rows_per_class",
        "stability_rows_per_class",
        "seeds",
        "samples",
        "audit_samples",
    )
    return {key: section[key] for key in keys}
