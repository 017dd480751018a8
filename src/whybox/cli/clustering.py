"""`whybox cluster`."""

from typing import Any

import numpy as np

from whybox.cli.loading import Table
from whybox.cli.terminal import progress
from whybox.clustering.spex import SpEx
from whybox.data.frames import plain
from whybox.data.from_file import features_of, target_of
from whybox.errors import InputError, check_count

FORMAT, VERSION = "whybox.clustering", 1


def describe_clusters(
    table: Table,
    labels: str | None,
    clusters: int | None,
    leaves: int | None,
    refine: bool,
    as_json: bool,
) -> str | dict[str, Any]:
    column = table.column(labels)
    if (clusters is None and column is None) or (clusters is not None and labels is not None):
        raise InputError("Give either --labels COLUMN, to explain it, or --clusters K, to find K.")
    if clusters is not None and (leaves is not None or refine):
        raise InputError("--leaves and --refine go with --labels, not with --clusters.")
    for flag, count in (("--clusters", clusters), ("--leaves", leaves)):
        if count is not None and check_count(flag, count) > len(table.frame):
            raise InputError(f"{flag} is {count}, but the data has {len(table.frame)} rows.")
    X = features_of(table.without(column))
    with progress("Growing the tree"):
        if clusters is None and column is not None:
            y, _ = target_of(table.frame, column, "classification")
            tree = SpEx(leaves, refine=refine).fit(X.loc[y.index], y)
        else:
            tree = SpEx(clusters, graph="knn").fit(X)
    return _to_dict(tree, tree.predict(X)) if as_json else str(tree)


def _to_dict(tree: SpEx, assigned: np.ndarray) -> dict[str, Any]:
    sizes = np.bincount(tree.labels_)
    return {
        "format": FORMAT,
        "version": VERSION,
        "agreement": tree.agreement_,
        "clusters": [
            {
                "cluster": leaf,
                "rows": int(sizes[leaf]),
                "label": None if tree.leaf_labels_ is None else plain(tree.leaf_labels_[leaf]),
                "rule": rule.to_dict(),
            }
            for leaf, rule in enumerate(tree.rules_)
        ],
        "labels": assigned.tolist(),
    }
