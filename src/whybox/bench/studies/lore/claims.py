"""The LORE paper's claims about its own variants, on its three black boxes."""

from functools import partial

import pandas as pd

from whybox.bench.statistics.claims import judge, paired
from whybox.bench.studies.lore.tables import PAPER_MODELS

_ROW = ["dataset", "model", "row"]
_paper = partial(judge, "lore", "paper")


def claims(records: pd.DataFrame, distances: pd.DataFrame, sweeps: pd.DataFrame) -> pd.DataFrame:
    records = records[records["model"].isin(PAPER_MODELS)]
    found = []
    for other in ("crn", "rnd", "ris", "ros", "global"):
        difference = partial(paired, records, on=_ROW, by="method", first="lore", second=other)
        better = (
            "Local trees beat a global one"
            if other == "global"
            else f"The genetic neighborhood beats {other}"
        )
        for measure in ("fidelity",) if other == "global" else ("fidelity", "hit", "c_hit"):
            name = measure.replace("_", "-")
            found.append(
                _paper(
                    f"{better} on {name}",
                    f"{name}, lore minus {other}",
                    difference(measure),
                    above=0,
                )
            )
        smaller = f"LORE's trees are shallower than those of {other}"
        found.append(
            _paper(smaller, f"tree depth, lore minus {other}", difference("depth"), below=0)
        )
    for other in ("minmax", "cosine"):
        differences = paired(distances, "fidelity", _ROW, "distance", "neuclid", other)
        found.append(
            _paper(
                f"The distance hardly matters: {other}",
                f"fidelity, neuclid minus {other}",
                differences,
                above=-0.02,
                below=0.02,
            )
        )
    by_generations = sweeps[sweeps["swept"] == "generations"]
    by_generations = by_generations.assign(
        fitness=by_generations[["fitness_same", "fitness_diff"]].mean(axis=1)
    )
    last = max(20, by_generations["generations"].max())
    gains = paired(by_generations, "fitness", _ROW, "generations", last, 10)
    found.append(
        _paper(
            "Fitness levels off by G = 10",
            f"mean fitness, G = {last} minus G = 10",
            gains,
            below=0.05,
        )
    )
    return pd.DataFrame(found)
