"""`CounterfactualExplainer`, on the same terms as its peers."""

from typing import Any

import pandas as pd

from whybox.bench.contracts.counterfactuals import Constraints
from whybox.counterfactuals.explainer import CounterfactualExplainer


class Whybox:
    """`options` are the explainer's own. As with the peers, one set-up serves every target."""

    def __init__(
        self, model: Any, X: pd.DataFrame, y: pd.Series, *, constraints: Constraints, **options: Any
    ) -> None:
        self._explainer = CounterfactualExplainer(model, X, **vars(constraints), **options)

    def explain(self, row: pd.DataFrame, target: Any, count: int) -> pd.DataFrame:
        return self.explain_many(row, target, count)[0]

    def explain_many(self, rows: pd.DataFrame, target: Any, count: int) -> list[pd.DataFrame]:
        self._explainer._finder = self._explainer._finder.towards(target, count)
        return [
            pd.DataFrame([c.values for c in r.counterfactuals], columns=rows.columns, dtype=object)
            for r in self._explainer.explain_many(rows)
        ]
