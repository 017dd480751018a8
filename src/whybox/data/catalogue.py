"""Load a dataset from its entry in the config's `datasets` catalogue."""

from typing import Any

from whybox.data.dataset import Dataset


def load_entry(entry: dict[str, Any], seed: int = 0) -> Dataset:
    """`entry` is the config's, plus its `name`. The seed matters to synthetic data alone."""
    if "bundled" in entry:
        from dataclasses import replace

        from whybox.data.bundled import load_dataset

        declared = {key: tuple(entry[key]) for key in ("immutable", "expected") if key in entry}
        return replace(load_dataset(entry["bundled"]), name=entry["name"], **declared)  # type: ignore[arg-type]
    if "synthetic" in entry:
        from whybox.data.synthetic import generate

        return generate(entry, seed)
    from whybox.data.from_file import dataset_from_file

    return dataset_from_file(entry)
