"""The `lime` package, scored as the LORE paper does, beside LORE on the same rows."""

from typing import Any

import pandas as pd

from whybox.bench.failures import Failure, each_or_failure
from whybox.bench.models.case import Case
from whybox.bench.peers.lime import Lime
from whybox.bench.studies.lore.run import neighborhood_records


def lime_records(case: Case, settings: dict[str, Any], rows: int, seed: int) -> pd.DataFrame:
    case = case.as_decisions()
    lime = Lime(case.model, case.X_train, seed)
    results = each_or_failure(
        lambda part: (lime.scores(part.iloc[[i]]) for i in range(len(part))), case.X_test[:rows]
    )
    records = [
        {**case.key, "method": "lime", "row": int(case.test[position]), **record}
        for position, result in enumerate(results)
        for record in (
            [{"features": 0, "rule": "", "failure": result.reason}]
            if isinstance(result, Failure)
            else result
        )
    ]
    columns = [
        "dataset",
        "model",
        "split",
        "method",
        "row",
        "features",
        "hit",
        "fidelity",
        "l_fidelity",
        "rule",
        "failure",
    ]
    lore = neighborhood_records(case, {"lore": None}, settings, [0, rows], seed).assign(features=0)
    return pd.concat([lore[columns], pd.DataFrame(records, columns=columns)])
