"""Audits of groups that are treated alike, with true outcomes and weights.

`python tests/audit_intervals.py` prints the figures of docs/audit.md.
"""

import numpy as np
import pandas as pd

import whybox

# The weight of a row, from whether it is favoured. In the last two, that bears on the rates.
WEIGHTS = {
    "equal": lambda favoured, rng: np.ones(len(favoured)),
    "log-normal": lambda favoured, rng: rng.lognormal(size=len(favoured)),
    "favoured rows 5 times": lambda favoured, rng: np.where(favoured, 5.0, 1.0),
    "favoured rows 20 times": lambda favoured, rng: np.where(favoured, 20.0, 1.0),
}
TRUTH = {"rate": 0.3, "true_positive_rate": 0.24 / 0.38, "false_positive_rate": 0.06 / 0.62}


def model(X):
    return X["score"] > 0.7


def sample(weighing, seed, rows=600):
    """Weighted, 30% are favoured, and 80% of decisions are right. A tenth lack an outcome."""
    rng = np.random.default_rng(seed)
    weigh = WEIGHTS[weighing]
    heavier = weigh(np.array([True, False]), rng) if "favoured" in weighing else (1, 1)
    favoured = rng.random(rows) < 0.3 / (0.3 + 0.7 * heavier[0] / heavier[1])
    X = pd.DataFrame(
        {
            "score": np.where(favoured, rng.uniform(0.7, 1, rows), rng.uniform(0, 0.7, rows)),
            "sex": rng.choice(["f", "m"], rows),
            "race": rng.choice(["a", "b"], rows, p=[0.7, 0.3]),
        }
    )
    outcomes = pd.Series(favoured ^ (rng.random(rows) < 0.2)).mask(rng.random(rows) < 0.1)
    return X, {"outcomes": outcomes, "sample_weight": weigh(favoured, rng)}


def audits(weighing, repeats):
    """The share of audits with a false alarm, and the coverage of each rate's interval."""
    alarms, covered = [], {name: [] for name in TRUTH}
    for seed in range(repeats):
        X, given = sample(weighing, seed)
        result = whybox.audit(model, X, ["sex", "race"], True, n_explained=0, **given)
        alarms.append(bool(result.findings))
        for name, truth in TRUTH.items():
            found = filter(None, (getattr(group, name) for group in result.groups))
            covered[name] += [rate.low <= truth <= rate.high for rate in found]
    return np.mean(alarms), {name: np.mean(held) for name, held in covered.items()}


if __name__ == "__main__":
    for weighing in WEIGHTS:
        alarms, coverage = audits(weighing, 200)
        print(weighing, *(f"{share:.1%}" for share in [alarms, *coverage.values()]), sep=" | ")
