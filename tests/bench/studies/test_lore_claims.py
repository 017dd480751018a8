from itertools import product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from whybox.bench.baselines import NEIGHBORHOOD_BASELINES
from whybox.bench.studies.lore.claims import claims

GLOBAL_DEPTHS = {"svm": 6, "rf": 9, "mlp": 18}


def judged(rows):
    records = pd.DataFrame(
        product(["adult"], GLOBAL_DEPTHS, range(rows), ["lore", *NEIGHBORHOOD_BASELINES, "global"]),
        columns=["dataset", "model", "row", "method"],
    ).assign(fidelity=0.9, hit=1.0, c_hit=1.0, failure="")
    own = 4 + 2 * (records["row"] % 2)
    records["depth"] = own.mask(records["method"] == "global", records["model"].map(GLOBAL_DEPTHS))
    distances = records.assign(distance="neuclid")
    sweeps = records.assign(swept="generations", generations=10, fitness_same=1, fitness_diff=1)
    return claims(records, distances, sweeps).set_index("measure")


@pytest.mark.parametrize("rows", [10, 200])
def test_more_rows_tell_no_more_about_three_global_trees(rows):
    found = judged(rows)
    claim = found.loc["tree depth, lore minus global"]
    gaps = 5 - np.array([*GLOBAL_DEPTHS.values()])
    expected = stats.ttest_1samp(gaps, 0).confidence_interval()
    assert (claim["low"], claim["high"]) == pytest.approx(expected)
    assert claim["verdict"] == "inconclusive"
    assert ((found["unit"] == "black boxes") == found.index.str.endswith("global")).all()
