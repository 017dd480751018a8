"""Simulations of copied and of naturally tied rows, against known truth.

`python tests/repeated_rows.py` prints the figures of docs/audit.md and docs/rulebook.md.
"""

from functools import cache

import numpy as np
import pandas as pd

import whybox

RECORDS = 300


@cache
def _compas():
    X = whybox.load_dataset("compas").X
    return X[["age", "priors_count", "sex", "race", "charge_degree"]].set_axis(
        list("abcde"), axis=1
    )


def _continuous(rng, count):
    return pd.DataFrame(rng.normal(size=(count, 4)), columns=list("abcd"))


def _flags(rng, count):
    a, b, c = (rng.random((count, 3)) < [0.5, 0.3, 0.2]).T
    return pd.DataFrame({"a": a, "b": b, "c": c ^ a})


# How rows are drawn, and the model.
TABLES = {
    "continuous": (_continuous, lambda X: X.sum(axis=1) > 0),
    "compas": (
        lambda rng, count: _compas().sample(count, replace=True, random_state=rng),
        lambda X: X["a"] - 3 * X["b"] > 22,
    ),
    "three flags": (_flags, lambda X: X["a"] & ~X["b"]),
    "three flags and a key": (
        lambda rng, count: _flags(rng, count).assign(customer=rng.permutation(count)),
        lambda X: X["a"] & ~X["b"],
    ),
}
# How often each record appears.
COPIES = {
    "none": lambda rng: 1,
    "12 each": lambda rng: 12,
    "uneven": lambda rng: rng.geometric(0.2, RECORDS),
    "one 300 times": lambda rng: np.r_[300, np.ones(RECORDS - 1, int)],
}


def sample(table, copies, seed):
    """With a group that nothing depends on."""
    rng = np.random.default_rng(seed)
    X = TABLES[table][0](rng, RECORDS).assign(group=rng.choice(["p", "q"], RECORDS))
    X = X.iloc[np.arange(RECORDS).repeat(COPIES[copies](rng))].reset_index(drop=True)
    return X, X.pop("group")


@cache
def population(table):
    return TABLES[table][0](np.random.default_rng(10**6), 100_000)


def audits(table, copies, repeats):
    """The share of false alarms, and the coverage and mean width of a rate's interval."""
    model, records = TABLES[table][1], []
    truth = model(population(table)).mean()
    for seed in range(repeats):
        result = whybox.audit(model, *sample(table, copies, seed), True, n_explained=0)
        _, low, high = result.groups[0].rate
        records.append((bool(result.findings), low <= truth <= high, high - low))
    return np.mean(records, axis=0)


def rulebooks(table, copies, repeats):
    """How often the fidelity's bound holds, the mean bound, and the mean true fidelity."""
    model, fresh, records = TABLES[table][1], population(table), []
    for seed in range(repeats):
        book = whybox.Rulebook(model, 3, random_state=seed).fit(sample(table, copies, seed)[0])
        truth = np.mean(book.predict(fresh) == model(fresh))
        records.append((book.fidelity_lower_ <= truth, book.fidelity_lower_, truth))
    return np.mean(records, axis=0)


if __name__ == "__main__":
    for simulate, repeats in ((audits, 200), (rulebooks, 40)):
        print(simulate.__doc__)
        for table in TABLES:
            for copies in COPIES:
                print(
                    table, copies, simulate(table, copies, repeats).round(3), sep="\t", flush=True
                )
