"""Counterfactuals as JSON (docs/formats.md), and as the lines of a table."""

from collections.abc import Sequence
from typing import Any

from whybox.counterfactuals.result import Change, Counterfactual
from whybox.data.frames import Value
from whybox.data.layout import Layout
from whybox.data.rule import Rule
from whybox.models.outcome import Outcome


def counterfactual_to_dict(c: Counterfactual) -> dict[str, Any]:
    return {
        "changes": [{"feature": f, **change._asdict()} for f, change in c.changes.items()],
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
    changes = {c["feature"]: Change(c["before"], c["after"]) for c in stored["changes"]}
    cells = zip(layout.names, values, strict=True)
    return Counterfactual(
        changes,
        stored["prediction"],
        Rule.from_dict(stored["rule"]),
        stored["distance"],
        stored["precision"],
        tuple(changes[name].after if name in changes else value for name, value in cells),
        layout,
        stored.get("score"),
        outcome,
    )


def summary_record(counterfactuals: Sequence[Counterfactual]) -> dict[str, Any]:
    """What a row's own line says of its counterfactuals."""
    first = str(counterfactuals[0]) if counterfactuals else ""
    return {"n_counterfactuals": len(counterfactuals), "counterfactual": first}


def change_records(counterfactuals: Sequence[Counterfactual]) -> list[dict[str, Any]]:
    return [
        {
            "counterfactual": number,
            "feature": feature,
            **change._asdict(),
            "prediction": c.prediction,
            "score": c.score,
            "confirmed": c.confirmed,
            "distance": c.distance,
        }
        for number, c in enumerate(counterfactuals, 1)
        for feature, change in c.changes.items()
    ]
