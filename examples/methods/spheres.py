"""A counterfactual method in one file: random steps, ever longer, until some get the target.

Join the leaderboard with this config entry:

    methods: {counterfactuals: {spheres: examples/methods/spheres.py:Spheres}}
"""

import numpy as np


class Spheres:
    def __init__(self, model, X, y, *, constraints, random_state):
        self.model, self.constraints, self.seed = model, constraints, random_state
        self.numbers = X.select_dtypes("number").drop(
            columns=list(constraints.immutable), errors="ignore"
        )

    def explain(self, row, target, count):
        rng = np.random.default_rng(self.seed)
        for radius in (0.25, 0.5, 1, 2, 4):
            tries = row.loc[row.index.repeat(200)].reset_index(drop=True)
            for name, values in self.numbers.items():
                own = row[name].item()
                low, high = self.limits(name, own, values)
                if low <= high and not np.isnan(own):
                    moved = own + radius * values.std() * rng.normal(size=len(tries))
                    moved = moved.round() if values.dtype.kind == "i" else moved
                    tries[name] = moved.clip(low, high).astype(values.dtype)
            if len(found := tries[self.model.predict(tries) == target]):
                break
        return found[:count]

    def limits(self, name, own, values):
        low, high = self.constraints.ranges.get(name, (None, None))
        low, high = values.min() if low is None else low, values.max() if high is None else high
        return (
            max(low, own) if name in self.constraints.increase_only else low,
            min(high, own) if name in self.constraints.decrease_only else high,
        )
