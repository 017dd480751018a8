"""Our claims for the geometric procedures. The paper itself makes no claim."""

import pandas as pd

from whybox.bench.statistics.claims import judge


def geometry_claims(records: pd.DataFrame) -> pd.DataFrame:
    values = dict(list(records.groupby("check")["value"]))
    claims = [
        judge(
            "geometry",
            "ours",
            f"After the mapping, one linear inequality agrees with the model {side} the ellipse",
            f"share of fresh points {side} it that the inequality places there",
            values[side],
            binary=True,
            above=0.99,
            strict=False,
        )
        for side in ("inside", "outside")
    ]
    claims.append(
        judge(
            "geometry",
            "ours",
            "A linear model's trace matches its closed form",
            "a row's largest error in a bound, as a share of the feature's range",
            values["linear"],
            below=1e-3,
        )
    )
    return pd.DataFrame(claims)
