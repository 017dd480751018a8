"""The `black_boxes` table."""

import pandas as pd

from whybox.render.table import Table


def black_boxes(quality: pd.DataFrame) -> Table:
    if quality.empty:
        return Table(quality)
    rows = []
    for (dataset, model), classes in quality.groupby(["dataset", "model"], sort=False):
        first = classes.iloc[0]
        shares = zip(classes["class"], classes["share_predicted"], strict=True)
        rows.append(
            {
                "dataset": dataset,
                "black box": model,
                "test rows": first["test_rows"],
                "accuracy": first["accuracy"],
                "balanced accuracy": first["balanced_accuracy"],
                "share predicted": ", ".join(f"{name}: {share:.1%}" for name, share in shares),
                "flag": "CONSTANT: predicts one class" if first["constant"] else "",
            }
        )
    return Table(quality, {"": pd.DataFrame(rows)})
