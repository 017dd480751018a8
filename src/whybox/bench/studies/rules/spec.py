"""How the rules study is cut into jobs. The workflow imports this, so it stays light."""

from typing import Any

from whybox.bench.studies.lore.spec import BASELINES, lore_settings

FROZEN = "certified (frozen)"
_LORE = "whybox.bench.peers.baselines:LoreMethod"


def method_groups(config: dict[str, Any]) -> dict[str, dict[str, Any]]:
    """The methods of each job, so that a change to one method reruns no other group."""
    precision, own = config["rules"]["precision"], config["methods"]

    def lore(neighborhood: str) -> dict[str, Any]:
        return {
            "address": _LORE,
            "options": {"neighborhood": neighborhood, **lore_settings(config)},
        }

    certified = {
        "address": "whybox.rules.certified.explainer:RuleExplainer",
        "options": {"precision": precision},
    }
    return {
        "certified": {"certified": certified, FROZEN: certified | {"frozen": True}},
        "anchor": {
            "anchor": {
                "address": "whybox.bench.peers.encoding:Anchor",
                "options": {"threshold": precision},
            }
        },
        "lore": {"lore": lore("genetic")}
        | {name: lore(name) for name in [*BASELINES, "global"]}
        | {"empty": {"address": "whybox.bench.peers.baselines:EmptyRule", "options": {}}},
        **{name: {name: lore(address)} for name, address in own["neighborhoods"].items()},
        **{
            name: {name: {"address": address, "options": {}}}
            for name, address in own["rules"].items()
        },
    }


def addresses(methods: dict[str, Any]) -> list[str]:
    """Everything that the methods load, their neighborhoods included."""
    return [
        a for m in methods.values() for a in (m["address"], m["options"].get("neighborhood", ""))
    ]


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
