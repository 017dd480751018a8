"""What a counterfactual method gets wrong, on a small table and a known model."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.contracts.counterfactuals import Constraints, proposals
from whybox.bench.models.zoo import train_model
from whybox.core.errors import describe
from whybox.data.schema import Schema

_ROWS, _COUNT, _TARGET = 3, 2, "yes"
_CONSTRAINTS = Constraints(["age"], increase_only=["income"], ranges={"debt": (-1, None)})


def counterfactual_problems(method: Any) -> list[str]:
    """One sentence for each way that `method` breaks the contract of `CounterfactualMethod`."""
    model, X, y = _small_case()
    untouched = X.copy()
    rows = X[model.predict(X) != _TARGET][:_ROWS].copy()

    def build() -> Any:
        return method(model, X, y, constraints=_CONSTRAINTS, random_state=0)

    try:
        explainer = build()
    except Exception as error:
        call = "method(model, X, y, constraints=..., random_state=0)"
        return [f"Calling it as {call} raised {describe(error)}"]
    if not hasattr(explainer, "explain"):
        return ["It has no explain(row, target, count) method."]
    schema = Schema.infer(X)
    try:
        first = [schema.encode(found) for found in proposals(explainer, rows, _TARGET, _COUNT)]
        again = build()
        alone = {
            i: schema.encode(again.explain(rows.iloc[[i]], _TARGET, _COUNT)[:_COUNT])
            for i in reversed(range(_ROWS))
        }
    except Exception as error:
        return [f"On a table with categories and missing values, it raised {describe(error)}"]
    problems = list(_answer_problems(first, schema.encode(rows), schema, model))
    if not all(np.array_equal(first[i], alone[i], equal_nan=True) for i in alone):
        problems.append(
            "With the same seed, a row's counterfactuals depend on chance or on the rows before it."
        )
    if not (X.equals(untouched) and rows.equals(untouched.loc[rows.index])):
        problems.append("It changes the data that it is given.")
    return list(dict.fromkeys(problems))


def _answer_problems(
    answers: list[np.ndarray], rows: np.ndarray, schema: Schema, model: Any
) -> Iterator[str]:
    for found, row in zip(answers, rows, strict=True):
        for j in np.flatnonzero(_CONSTRAINTS.broken(schema, row, found).any(axis=0)):
            yield f"A counterfactual breaks the constraint on {schema.names[j]!r}."
    everything = np.concatenate(answers)
    if not len(everything):
        yield "It finds no counterfactual for a linear model, where a higher income is enough."
    elif (model.predict(schema.decode(everything)) != _TARGET).all():
        yield "None of its counterfactuals gets the target from the model."


def _small_case() -> tuple[Any, pd.DataFrame, pd.Series]:
    """The frozen column is the one that would help most."""
    rng = np.random.default_rng(0)
    X = pd.DataFrame(
        {
            "age": rng.integers(18, 80, 300),
            "income": rng.normal(size=300).round(2),
            "debt": np.where(np.arange(300) % 4 == 1, np.nan, rng.normal(size=300).round(2)),
            "region": pd.Categorical(rng.choice(["north", "south", "west"], 300)),
        }
    )
    merit = (X["age"] - 45) / 15 + X["income"] - X["debt"].fillna(0) - (X["region"] == "west")
    y = (merit > 0).map({True: "yes", False: "no"})
    return train_model("lr", X, y, "classification"), X, y
