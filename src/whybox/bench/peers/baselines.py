"""LORE's variants and the empty rule, as leaderboard methods."""

from typing import Any

import pandas as pd

from whybox.bench.contracts.rules import Answer, as_answer
from whybox.bench.plugins import Plugin, load_plugin
from whybox.bench.scoring.surrogates import paper_measures
from whybox.data.rule import Rule
from whybox.rules.lore.explainer import NEIGHBORHOODS, Lore

BASELINES = ["crn", "rnd", "ris", "ros"]  # the neighborhoods that LORE is compared with


class LoreMethod:
    """`neighborhood` is a built-in name, or the user's own plugin."""

    def __init__(
        self,
        model: Any,
        X: pd.DataFrame,
        *,
        random_state: int,
        neighborhood: Plugin,
        **settings: Any,
    ) -> None:
        chosen: Any = neighborhood if neighborhood in NEIGHBORHOODS else load_plugin(neighborhood)
        self._lore = Lore(model, X, chosen, random_state=random_state, **settings)

    def explain(self, row: pd.DataFrame) -> Answer:
        return self.explain_many(row)[0]

    def explain_many(self, rows: pd.DataFrame) -> list[Answer]:
        return [
            as_answer(fit.explanation, rows)._replace(
                own_precision=paper_measures(fit)["precision"]
            )
            for fit in self._lore._fits(rows)
        ]


class EmptyRule:
    """Always the row's class: the floor that any rule should beat."""

    def __init__(self, model: Any, X: pd.DataFrame, *, random_state: int) -> None:
        self._model = model

    def explain(self, row: pd.DataFrame) -> Rule:
        return Rule((), self._model.predict(row)[0])
