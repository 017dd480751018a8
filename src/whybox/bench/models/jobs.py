"""The job that trains a black box once, for every study that explains it."""

from whybox.bench.config import dataset_entry, model_entry
from whybox.bench.models.training import train_and_score
from whybox.bench.study import Config, Job, Step, call

QUALITY = 1  # which output holds its held-out quality
_TRAIN = Step(
    "train", ("models/{dataset}/{model}.pickle", "records/black_boxes/{dataset}/{model}.parquet")
)


def trained(config: Config, dataset: str, model: str) -> Job:
    entries = dataset_entry(config, dataset), model_entry(config, model)
    return _TRAIN.job(
        call(train_and_score, *entries, config["seed"]), entries, dataset=dataset, model=model
    )
