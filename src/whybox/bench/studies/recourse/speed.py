"""Our CPU time against DiCE's, from the study's own records."""

import pandas as pd

from whybox.bench.studies.recourse.estimates import boards
from whybox.bench.studies.recourse.measures import OURS
from whybox.bench.timing import speed_record


def measure(suite: pd.DataFrame, selected: pd.DataFrame) -> pd.DataFrame:
    """Both ran on the same rows, in one process, and both paid for their set-up."""
    found = []
    for name, records in boards(suite, selected).items():
        seconds = records.groupby("method")["cpu_seconds"].mean()
        if {OURS, "dice-random"} <= set(seconds.index):
            ours, dice = seconds[OURS], seconds["dice-random"]
            found.append(
                speed_record(
                    "DiCE random / CounterfactualExplainer.explain_many, CPU a row",
                    f"the {name} datasets",
                    dice / ours,
                    f"{dice:.2f} s against {ours * 1000:.0f} ms a row",
                    at_least=10,
                )
            )
    return pd.DataFrame(found)
