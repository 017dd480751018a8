"""Our claims for the geometric procedures. The paper itself makes no claim."""

import pandas as pd

from whybox.bench.statistics.claims import Judge
from whybox.bench.statistics.intervals import design_of

_ROW = ["dataset", "model", "row"]
_ours, _over_rows = Judge("geometry", "ours"), Judge("geometry", "ours", design_of)


def geometry_claims(records: pd.DataFrame, agreement: pd.DataFrame) -> pd.DataFrame:
    values = dict(list(records.groupby("check")["value"]))
    claims = [
        _ours.share(
            f"After the mapping, one linear inequality agrees with the model {side} the ellipse",
            f"share of fresh points {side} it that the inequality places there",
            values[side],
            above=0.99,
        )
        for side in ("inside", "outside")
    ]
    claims.append(
        _ours.every(
            "A linear model's trace matches its closed form",
            "share of rows whose every bound errs by under 0.001 of its feature's range",
            values["linear"] < 1e-3,
        )
    )
    claims.append(
        _ours.share(
            "In 100 columns, the boundary's points lie near a linear model's true boundary",
            "share of them that are among the tenth of the sample nearest to it",
            values["wide"],
            above=0.9,
        )
    )
    agreement = agreement.reindex(columns=[*_ROW, "method", "informative"])
    claims += [
        _over_rows.share(
            f"Most {method}s add to the base rate",
            "share whose agreement is clearly over a tenth of the way from the base rate to 1",
            agreement[agreement["method"] == method].set_index(_ROW)["informative"],
            above=0.5,
        )
        for method in ("trace", "approximation")
    ]
    return pd.DataFrame(claims)
