"""The leaderboard of attribution methods."""

import numpy as np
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
        undefined = sorted(set(records["undefined"]) - {""})
        told = failure_notes(records.drop(columns="undefined"))
        told += [f"Where a measure is undefined, {', or '.join(undefined)}."] * bool(undefined)
        notes.append(f"The {board} datasets. {' '.join(told)}")
        records = _in_order(counting_failures(records, [*names.STABILITY, *_FLIPS]))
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


def _in_order(records: pd.DataFrame) -> pd.DataFrame:
    """By model, and for each with a user's methods after ours."""
    methods = pd.Index(dict.fromkeys([*names.NAMES, *records["method"]]).keys())
    places = methods.get_indexer(pd.Index(records["method"])), pd.factorize(records["model"])[0]
    return records.iloc[np.lexsort(places)]
