"""The leaderboard of attribution methods."""

import pandas as pd

from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.intervals import AMOUNT, design_of
from whybox.bench.statistics.summary import ALL, COUNTS, INTERVALS, summarize, view_of
from whybox.bench.studies.attributions import names
from whybox.display.table import Table

_TRUTH = {
    "error": "error",
    "wrong_way": "wrong way",
    "same_after_seed": "same four, new seed",
    "same_after_shuffle": "same four, shuffled",
    "same_order": "and in order",
}
_FLIPS = {measure: f"flip rate, k = {k}" for k, measure in names.FLIPS.items()}
_COSTS = {"setup_cpu_seconds": "set-up, s", "cpu_seconds": "a row, s", "queries": "queries"}
_DIGITS = {"queries": 0, "cpu_seconds": 4}
_BEST = dict.fromkeys([*names.STABILITY, *_FLIPS], 1) | {"error": -1, "wrong_way": -1}
_BOUNDS = dict.fromkeys(["error", *_COSTS], AMOUNT)


def attribution_leaderboard(suite: pd.DataFrame, selected: pd.DataFrame) -> Table:
    """Are the reasons true, stable and cheap?

    Each method explains the same rows against the same reference rows, with 95% intervals. Error is
    the largest difference from brute force, as a share of the largest true contribution. Wrong way
    is the share of rows with a false reason among the first four. Both need a narrow table. The
    flip rate is how often a reference row's values, in place of the first k reasons, change the
    decision. Stability alone proves nothing: a control has it.
    """
    parts, views, notes = [], {}, [COUNTS]
    for board, records in {"suite": suite, "selected": selected}.items():
        if records.empty:
            continue
        notes += [f"On the {board} datasets: {note}" for note in failure_notes(records)]
        records = with_failures_counted(records)
        overall, by_dataset = (
            summarize(
                rows, ["dataset_", "model", "method"], names.MEASURES, INTERVALS, design_of, _BOUNDS
            )
            for rows in (records.assign(dataset_=ALL), records.assign(dataset_=records["dataset"]))
        )
        parts += [part.assign(board=board) for part in (overall, by_dataset)]
        for title, headings in {
            "truth and stability": _TRUTH,
            "flips": _FLIPS,
            "CPU": _COSTS,
        }.items():
            views[f"The {board} datasets: {title}"] = view_of(
                overall, ["model", "method"], headings, _DIGITS.get, headings != _COSTS, _BEST
            )
    if not parts:
        return Table(pd.DataFrame())
    data = pd.concat(parts).rename(columns={"dataset_": "dataset"})
    return Table(data.set_index("board").reset_index(), views, notes)


def with_failures_counted(records: pd.DataFrame) -> pd.DataFrame:
    """In the order of the models, and for each in that of the methods."""
    counted = counting_failures(records, [*names.STABILITY, *names.FLIPS.values()])
    places = [pd.factorize(counted[key])[0] for key in ("model", "method")]
    return counted.assign(first=places[0], second=places[1]).sort_values(
        ["first", "second"], kind="stable"
    )
