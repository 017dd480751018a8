"""Counterfactuals as JSON (docs/formats.md), and as the lines of a table."""

from collections.abc import Sequence
from typing import Any

from whybox.counterfactuals.result import Change, Counterfactual
from whybox.data.frames import Value
from whybox.data.group import Group, feature_from_dict, feature_to_dict
from whybox.data.layout import Layout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome


def counterfactual_to_dict(c: Counterfactual) -> dict[str, Any]:
    return {
        "changes": _changes_to_list(c.changes),
        "follows": _changes_to_list(c.follows),
        "prediction": c.prediction,
        "confirmed": c.confirmed,
        "rule": c.rule.to_dict(),
        "distance": c.distance,
        "precision": c.precision,
        "score": c.score,
    }


def counterfactual_from_dict(
    stored: dict[str, Any], values: tuple[Value, ...], layout: Layout, outcome: Outcome
) -> Counterfactual:
    changes, follows = map(_changes_from_list, (stored["changes"], stored.get("follows", [])))
    moved = changes | follows
    cells = zip(layout.names, values, strict=True)
    return Counterfactual(
        changes,
        stored["prediction"],
        Rule.from_dict(stored["rule"]),
        stored["distance"],
        stored["precision"],
        layout.checked([moved[name].after if name in moved else value for name, value in cells]),
        layout,
        stored.get("score"),
        outcome,
        follows,
    )


def _changes_to_list(changes: dict[Any, Change]) -> list[dict[str, Any]]:
    return [{**feature_to_dict(name), **change._asdict()} for name, change in changes.items()]


def _changes_from_list(stored: list[dict[str, Any]]) -> dict[Any, Change]:
    return {feature_from_dict(c): Change(c["before"], c["after"]) for c in stored}


def summary_record(counterfactuals: Sequence[Counterfactual]) -> dict[str, Any]:
    """What a row's own line says of its counterfactuals."""
    first = str(counterfactuals[0]) if counterfactuals else ""
    return {"n_counterfactuals": len(counterfactuals), "counterfactual": first}


def change_records(counterfactuals: Sequence[Counterfactual]) -> list[dict[str, Any]]:
    return [
        {
            "counterfactual": number,
            "feature": str(feature) if isinstance(feature, Group) else feature,
            **change._asdict(),
            "prediction": c.prediction,
            "score": c.score,
            "confirmed": c.confirmed,
            "distance": c.distance,
        }
        for number, c in enumerate(counterfactuals, 1)
        for feature, change in c.changes.items()
    ]
