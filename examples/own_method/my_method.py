"""A rule explainer: the row's path through one tree that mimics the model."""

from my_paths import conditions_on_path
from sklearn.tree import DecisionTreeClassifier

from whybox import Rule


class Mine:
    def __init__(self, model, X, *, random_state, depth=3):
        self.model, self.numbers = model, list(X.select_dtypes("number"))
        tree = DecisionTreeClassifier(max_depth=depth, random_state=random_state)
        self.tree = tree.fit(X[self.numbers], model.predict(X))

    def explain(self, row):
        return Rule(conditions_on_path(self.tree, row[self.numbers]), self.model.predict(row)[0])
