"""The LORE paper's claims about its own variants, on its three black boxes."""

from functools import partial

import pandas as pd

from whybox.bench.baselines import NEIGHBORHOOD_BASELINES
from whybox.bench.failures import counting_failures
from whybox.bench.statistics.claims import Judge, values_of
from whybox.bench.statistics.intervals import Sampling, design_of
from whybox.bench.studies.lore.tables import PAPER_MODELS, RATES

_ROW = ["dataset", "model", "row"]
_paper = Judge("lore", "paper", design_of)
# A black box has one global tree for all its rows, so they are one observation of it.
_by_black_box = Judge("lore", "paper", Sampling(("dataset",), ("dataset", "model"), "black boxes"))


def claims(records: pd.DataFrame, distances: pd.DataFrame, sweeps: pd.DataFrame) -> pd.DataFrame:
    of = partial(
        values_of, counting_failures(records[records["model"].isin(PAPER_MODELS)], RATES), on=_ROW
    )
    found = []
    for other in (*NEIGHBORHOOD_BASELINES, "global"):
        judge = _by_black_box if other == "global" else _paper
        better = (
            "Local trees beat a global one"
            if other == "global"
            else f"The genetic neighborhood beats {other}"
        )
        for measure in ("fidelity",) if other == "global" else ("fidelity", "hit", "c_hit"):
            name, sides = (
                measure.replace("_", "-"),
                (of(measure, method="lore"), of(measure, method=other)),
            )
            found.append(judge.beats(f"{better} on {name}", f"{name}, lore minus {other}", *sides))
        found.append(
            judge.beats(
                f"LORE's trees are shallower than those of {other}",
                f"tree depth, lore minus {other}",
                of("depth", method="lore"),
                of("depth", method=other),
                lower_wins=True,
                bounds=None,
            )
        )
    fidelity = partial(values_of, distances, "fidelity", _ROW)
    found += [
        _paper.same(
            f"The distance hardly matters: {other}",
            f"fidelity, neuclid minus {other}",
            fidelity(distance="neuclid"),
            fidelity(distance=other),
            margin=0.02,
        )
        for other in ("minmax", "cosine")
    ]
    sweeps = sweeps.assign(fitness=sweeps[["fitness_same", "fitness_diff"]].mean(axis=1))
    fitness = partial(values_of, sweeps, "fitness", _ROW, swept="generations")
    last = max(20, sweeps["generations"].max())
    found.append(
        _paper.at_least_as_good(
            "Fitness levels off by G = 10",
            f"mean fitness, G = 10 minus G = {last}",
            fitness(generations=10),
            fitness(generations=last),
            margin=0.05,
            bounds=None,
        )
    )
    return pd.DataFrame(found)
