"""The LORE paper's tables, from the records."""

from typing import Any

import pandas as pd

from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.summary import (
    ALL,
    COUNTS,
    our_rows,
    published_rows,
    stacked,
    view_of,
)
from whybox.display.numbers import number
from whybox.display.table import Table

PUBLISHED = "published (draft)"
PAPER_MODELS = ["svm", "rf", "mlp"]
_METRICS = ["hit", "fidelity", "l_fidelity", "c_hit", "cl_fidelity"]
_OTHERS = ["precision", "coverage", "depth", "conditions", "nf"]
RATES = ["hit"]
_READING = f"Cells are mean ± deviation over explained rows. {COUNTS}"
DRAFT_NOTE = (
    "Published figures are from the authors' draft of February 2018, with C4.5 trees and other "
    "splits and encodings."
)


def _view(summary: pd.DataFrame, keys: list[str], measures: list[str]) -> pd.DataFrame:
    return view_of(summary, keys, {measure: measure.replace("_", "-") for measure in measures})


def _scopes(records: pd.DataFrame) -> pd.DataFrame:
    """The records once for the paper's three black boxes, and once for all of them."""
    paper = records[records["model"].isin(PAPER_MODELS)]
    return pd.concat([paper.assign(model="paper's three"), records.assign(model=ALL)])


def lore_neighborhoods(records: pd.DataFrame, published: dict[str, Any]) -> Table:
    """LORE against other neighborhoods

    Each tree is scored on its own neighborhood, as in the paper. Read c-hit closely: it is the
    share of counterfactuals that do change the decision.
    """
    local = counting_failures(records[records["method"] != "global"], RATES)
    measures, by = _METRICS + _OTHERS, ["dataset", "model", "method"]
    overall = our_rows(_scopes(local).assign(dataset=ALL), by, measures)
    theirs = published_rows(published, "method", PUBLISHED, dataset=ALL, model="paper's three")
    by_dataset = our_rows(local.assign(model=ALL), by, measures)
    by_model = our_rows(local.assign(dataset=ALL), by, measures)
    by_both = our_rows(local, by, measures)
    paper, everything = (overall[overall["model"] == scope] for scope in ("paper's three", ALL))
    views = {
        "The paper's three black boxes": _view(
            stacked(paper, theirs), ["method", "source"], _METRICS
        ),
        "All black boxes": _view(everything, ["method"], _METRICS),
        "All black boxes: precision, coverage and sizes": _view(everything, ["method"], _OTHERS),
        "By dataset": _view(by_dataset, ["dataset", "method"], _METRICS),
        "By black box": _view(by_model, ["model", "method"], _METRICS),
        "By dataset and black box": _view(by_both, by, _METRICS),
    }
    views = {heading: view for heading, view in views.items() if (view["rows"] != "").any()}
    data = stacked(overall, theirs, by_dataset, by_model, by_both)
    return Table(data, views, [_READING, DRAFT_NOTE, *failure_notes(local)])


def lore_vs_global(records: pd.DataFrame, published: dict[str, Any]) -> Table:
    """Local trees against one global tree

    The global tree is fitted to the whole test split. Compare fidelity and depth.
    """
    both = counting_failures(records[records["method"].isin(["lore", "global"])], RATES)
    measures = ["hit", "fidelity", "l_fidelity", "depth"]
    ours = our_rows(_scopes(both), ["model", "dataset", "method"], measures)
    theirs = [
        published_rows(figures, "method", PUBLISHED, dataset=dataset, model="paper's three")
        for dataset, figures in published.items()
        if dataset in set(both["dataset"])
    ]
    data = stacked(ours, *theirs).sort_values("dataset", kind="stable")
    views = {
        heading: _view(data[data["model"] == scope], ["dataset", "method", "source"], measures)
        for heading, scope in (
            ("The paper's three black boxes", "paper's three"),
            ("All black boxes", ALL),
        )
    }
    return Table(data, views, [_READING, DRAFT_NOTE, *failure_notes(both)])


def lore_distances(records: pd.DataFrame, published: dict[str, Any]) -> Table:
    """LORE with three distances

    The same rows under each numeric distance. Alike rows here mean that the choice is minor.
    """
    measures = ["hit", "fidelity", "l_fidelity", "depth", "conditions", "nf"]
    ours = our_rows(counting_failures(records, RATES), ["dataset", "distance"], measures)
    theirs = [published_rows(published, "distance", PUBLISHED, dataset="german")] * (
        "german" in set(ours["dataset"])
    )
    data = stacked(ours, *theirs)
    view = _view(data, ["dataset", "distance", "source"], measures)
    return Table(data, {"": view}, [_READING, DRAFT_NOTE, *failure_notes(records)])


def lore_stability(records: pd.DataFrame) -> Table:
    """Stability of LORE's rules

    The Jaccard index of the features that a row's rule uses under different seeds. At 1, the seed
    does not matter.
    """
    by = ["dataset", "model", "method"]
    data = our_rows(
        pd.concat([records.assign(dataset=ALL, model=ALL), records]),
        by,
        ["stability", "conditions"],
    )
    wide = data.pivot_table("stability", ["dataset", "model"], "method", sort=False).map(number)
    views = {
        "Overall": _view(data[data["dataset"] == ALL], ["method"], ["stability", "conditions"]),
        "By dataset and black box": wide.drop(ALL)
        .reset_index()
        .rename(columns={"model": "black box"}),
    }
    note = (
        f"Each row has {records['seeds'].max()} independent seeds. The paper's draft has no "
        "figures for this."
    )
    return Table(data, views, [_READING, note, *failure_notes(records)])


def black_boxes(quality: pd.DataFrame) -> Table:
    """The black boxes

    Held-out quality of each model that is explained. Any surrogate mimics a constant model
    perfectly, so one is flagged.
    """
    if quality.empty:
        return Table(quality)
    rows = []
    for (dataset, model), classes in quality.groupby(["dataset", "model"], sort=False):
        first = classes.iloc[0]
        shares = zip(classes["class"], classes["share_predicted"], strict=True)
        rows.append(
            {
                "dataset": dataset,
                "black box": model,
                "test rows": first["test_rows"],
                "accuracy": first["accuracy"],
                "balanced accuracy": first["balanced_accuracy"],
                "share predicted": ", ".join(f"{name}: {share:.1%}" for name, share in shares),
                "flag": "CONSTANT: predicts one class" if first["constant"] else "",
            }
        )
    return Table(quality, {"": pd.DataFrame(rows)})
