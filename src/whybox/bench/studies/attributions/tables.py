"""The leaderboard of attribution methods, and their paired differences."""

from collections.abc import Sequence

import pandas as pd

from whybox.bench.baselines import CONTROLS
from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.comparisons import Pairing, paired_differences
from whybox.bench.statistics.intervals import AMOUNT, design_of
from whybox.bench.statistics.leaderboards import TESTS, Headline, difference_view
from whybox.bench.statistics.summary import ALL, COUNTS, INTERVALS, summarize
from whybox.bench.studies.attributions import names
from whybox.display.table import Table

_HEADINGS = {
    "error": "error, brute force",
    "wide_error": "error, our values",
    "same_order": "same four",
    "flip_1": "flip rate at 1",
    "flip_4": "flip at 4",
    "queries": "queries",
}
_COMPARED = {measure: _HEADINGS[measure] for measure in ("error", "same_order", "flip_1", "flip_4")}
_BOUNDS = dict.fromkeys(["error", "wide_error", *names.COSTS], AMOUNT)
_PAIRING = Pairing(names.CASE, design_of)
_SHAP = (
    "shap is the explainer that shap.Explainer chooses, on its default 100 reference rows. "
    "shap-all has every reference row."
)


def _estimates(records: pd.DataFrame, measures: list[str], by: Sequence[str] = ()) -> pd.DataFrame:
    return summarize(records, [*by, "method"], measures, INTERVALS, design_of, _BOUNDS)


_HEADLINE = Headline(
    _HEADINGS,
    _estimates,
    best={"error": -1, "flip_1": 1, "flip_4": 1},  # a control would win stability
    digits={"queries": 0},
    spread=["flip_1"],
    pairing=_PAIRING,
)


def attribution_leaderboard(suite: pd.DataFrame, selected: pd.DataFrame) -> Table:
    """The truth, stability and cost of reasons

    Methods explain the same rows against the same reference rows, with 95% intervals. Error is the
    largest difference from the true contributions, over the largest of those. On narrow tables the
    truth is brute force. On wide ones it is our exact values, so whybox has no error there.
    The same four reasons come in the same order after a new seed and after a shuffle. The flip rate
    is how often a row that no method saw changes the decision by lending its values of the first 1
    or 4 reasons.
    """
    boards, notes = _boards(suite, selected)
    if not boards:
        return Table(pd.DataFrame())
    pooled = {name: _as_one_shap(records) for name, records in boards.items()}
    data = pd.concat(
        part.assign(board=name)
        for name, records in boards.items()
        for part in (
            _estimates(pooled[name], names.MEASURES).assign(dataset=ALL, model=ALL),
            _estimates(records, names.MEASURES, ["model"]).assign(dataset=ALL),
            summarize(records, ["dataset", "model", "method"], names.MEASURES, ["n"]),
        )
    )
    data = data.set_index(["board", "dataset", "model"]).reset_index()
    reading = f"{_SHAP} LIME's weights have no error, since they are no Shapley values. {COUNTS}"
    more = "The CSV has each dataset and model, every measure with its interval, and CPU times."
    return Table(data, _HEADLINE.boards(pooled), [f"{reading} {more}", *notes])


def attribution_comparison(suite: pd.DataFrame, selected: pd.DataFrame) -> Table:
    """Paired differences between attribution methods

    One method less another, on the rows where both have a value, with a 95% interval.
    """
    (boards, notes), parts, views = _boards(suite, selected), [], {}
    measures = [*_COMPARED, "wide_error", "wrong_way"]
    for name, records in boards.items():
        found = paired_differences(_as_one_shap(records), measures, _BOUNDS, _PAIRING)
        parts.append(found.assign(board=name).set_index("board").reset_index())
        views[f"The {name} datasets"] = difference_view(found, _COMPARED)
    return Table(pd.concat(parts) if parts else pd.DataFrame(), views, [TESTS, _SHAP, *notes])


def _boards(
    suite: pd.DataFrame, selected: pd.DataFrame
) -> tuple[dict[str, pd.DataFrame], list[str]]:
    """The records of each board that has some, with its failures counted, and what to note."""
    named = {"suite": suite, "selected": selected}
    boards = {name: counting_failures(own, names.RATES) for name, own in named.items() if len(own)}
    notes = [
        f"The {name} datasets are {', '.join(own['dataset'].unique())}. "
        + " ".join(failure_notes(own.drop(columns="undefined")))
        for name, own in boards.items()
    ]
    if any(
        ((own["exact"] == 1) & (own["error"] > names.ROUNDING)).any() for own in boards.values()
    ):
        notes.append("Brute force refutes whybox's exact values, so wide tables have no truth.")
        unknown = dict.fromkeys(names.WIDE, float("nan"))
        boards = {name: own.assign(**unknown) for name, own in boards.items()}
    return boards, notes


def _as_one_shap(records: pd.DataFrame) -> pd.DataFrame:
    """Also with the controls last."""
    joined = records.assign(method=records["method"].replace(names.SHAP))
    joined = joined.drop_duplicates([*names.CASE, "method"])  # where a whole model failed
    return joined.sort_values("method", key=lambda methods: methods.isin(CONTROLS), kind="stable")
