"""The cost of `whybox.consensus` at its defaults."""

import pandas as pd
from sklearn.ensemble import RandomForestClassifier

from whybox.attributions.panel import consensus
from whybox.bench.timing import cpu_seconds, speed_record
from whybox.data.synthetic import generate


def consensus_speed(rows: int, trees: int, seed: int) -> pd.DataFrame:
    """On scikit-learn's own forest, in a fresh process, so loading shap and lime counts too."""
    data = generate({"name": "speed", "synthetic": "ratio", "rows": rows}, seed)
    forest = RandomForestClassifier(trees, random_state=seed).fit(data.X, data.y)
    seconds = cpu_seconds(lambda: consensus(forest, data.X, data.y, random_state=seed))
    setting = f"{trees}-tree forest, {rows:,} x {data.X.shape[1]}"
    detail = f"{seconds:.1f} s, with the imports of shap and lime"
    return pd.DataFrame(
        [speed_record("whybox.consensus, CPU seconds", setting, seconds, detail, at_most=30)]
    )
