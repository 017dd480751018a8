"""A ranking metric: how much of the scores the first three columns hold."""


def top_share(scores, model, reference, X, y):
    return scores.abs().nlargest(3).sum() / scores.abs().sum()
