"""A measure of any method's explanation."""


def training_coverage(explanation, model, X):
    return explanation.rule.covers(X).mean()
