"""A rule explainer in one file: the one condition that best keeps the row's class on X.

Join the leaderboard with this config entry:

    methods: {rules: {stump: examples/methods/stump.py:Stump}}
"""

import pandas as pd

from whybox import Categories, Interval, Rule


class Stump:
    def __init__(self, model, X, *, random_state):
        self.model, self.X, self.labels = model, X, model.predict(X)

    def explain(self, row):
        label = self.model.predict(row)[0]

        def precision(condition):
            inside = condition.covers(self.X)
            return (self.labels[inside] == label).sum() / (inside.sum() + 10)

        return Rule((max(self.conditions(row), key=precision),), label)

    def conditions(self, row):
        for name, value in row.to_dict("records")[0].items():
            if pd.isna(value):
                yield Categories(name, (), missing=True)
            elif isinstance(self.X[name].dtype, pd.CategoricalDtype):
                yield Categories(name, (value,))
            else:
                yield Interval(name, low=value)
                yield Interval(name, high=value)
