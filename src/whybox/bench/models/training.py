"""Split a dataset and train a black box on it."""

from typing import Any

import pandas as pd

from whybox.bench.models.case import Case, split_rows
from whybox.bench.models.raw import RawModel
from whybox.bench.models.zoo import train_model
from whybox.core.errors import notify
from whybox.core.seeds import seed_from
from whybox.data.catalogue import load_entry


def train_case(dataset: dict[str, Any], model: dict[str, Any], seed: int, split: int = 0) -> Case:
    """`dataset` and `model` are config entries, each with its `name`."""
    data = load_entry(dataset, seed)
    seed = seed_from(seed, "split", split) if split else seed
    train, test = split_rows(data, seed)
    if "file" in model:
        trained = RawModel.load(model["file"], data)
        if not data.test_rows:
            notify(
                f"{model['file']} was fitted elsewhere, perhaps on the rows of {data.name} that "
                "are held out here. Name the rows that it never saw in `test_path`."
            )
    else:
        model_seed = seed_from(seed, data.name, model["name"]) // 2  # XGBoost takes 31 bits
        trained = train_model(model, data.X.iloc[train], data.y.iloc[train], data.task, model_seed)
    return Case(data, train, test, model["name"], trained, split, model)


def train_and_score(
    dataset: dict[str, Any], model: dict[str, Any], seed: int, split: int = 0
) -> tuple[Case, pd.DataFrame]:
    case = train_case(dataset, model, seed, split)
    return case, pd.DataFrame(case.quality())
