"""A LORE neighborhood in one file: reference rows that keep half of the row's own values.

Join the LORE study and the leaderboard with this config entry:

    methods: {neighborhoods: {blend: examples/methods/blend.py:blend}}
"""


def blend(row, X, predict, size, rng):
    others = X.iloc[rng.integers(len(X), size=size)].reset_index(drop=True)
    own = row.iloc[[0] * size].reset_index(drop=True)
    return own.where(rng.random(own.shape) < 0.5, others)
