"""A model that reads the raw columns, categories included."""

from sklearn.ensemble import HistGradientBoostingClassifier


class Booster(HistGradientBoostingClassifier):
    pass
