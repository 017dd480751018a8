"""The job that trains a black box once, for every study that explains it."""

from whybox.bench.config import dataset_entry, model_entry
from whybox.bench.models.training import train_and_score
from whybox.bench.study import Config, Job, Step, call

QUALITY = 1  # which output holds its held-out quality
_TRAIN = Step(
    "train", ("models/{dataset}/{model}.pickle", "records/black_boxes/{dataset}/{model}.parquet")
)


def trained(config: Config, dataset: str, model: str, split: int = 0) -> Job:
    entries = dataset_entry(config, dataset), model_entry(config, model)
    work = call(train_and_score, *entries, config["seed"], split)
    return _TRAIN.job(work, entries, dataset=dataset, model=f"{model}+{split}" if split else model)


def cases_of(config: Config, datasets: list[str], models: list[str], splits: int = 1) -> list[Job]:
    """A fixed split cannot be drawn again, so it is used once."""
    return [
        trained(config, dataset, model, split)
        for dataset in datasets
        for split in range(1 if "test_path" in config["datasets"][dataset] else splits)
        for model in models
    ]
