"""Our claims for the geometric procedures. The paper itself makes no claim."""

import pandas as pd

from whybox.bench.statistics.claims import Judge

_ours = Judge("geometry", "ours")


def geometry_claims(records: pd.DataFrame) -> pd.DataFrame:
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
    return pd.DataFrame(claims)
