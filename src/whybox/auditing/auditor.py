"""`audit`: measure each group's decisions, their causes and their remedies."""

import warnings
from collections.abc import Callable, Hashable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from whybox.auditing.estimates import ratios_to_best, share_of
from whybox.auditing.grouping import Grouping, grouping_of, parted
from whybox.auditing.proxies import MOST_COLUMNS, proxies_of
from whybox.auditing.refused import remedies
from whybox.auditing.result import MEASURES, Audit, GroupReport
from whybox.core.errors import InputError, Notice, check_count, unknown
from whybox.core.seeds import generator_from, resolve_seed
from whybox.core.shares import NOTABLE_EFFECT, Share, design_effect, records_of
from whybox.counterfactuals.constraints import Names
from whybox.counterfactuals.explainer import CounterfactualExplainer
from whybox.data.conditions import name_text
from whybox.data.frames import Value, as_frame, listed, plain
from whybox.rules.certified.explainer import RuleExplainer
from whybox.search.oracle import Oracle
from whybox.search.prepared import Prepared, prepare

_ROWS_MOVED = 10_000  # of a group, that are put in the other groups


def audit(
    model: Any,
    X: Any,
    groups: Any,
    favourable: Any,
    *,
    min_rows: int = 30,
    n_explained: int = 50,
    immutable: Names = None,
    increase_only: Names = None,
    decrease_only: Names = None,
    ordered: Mapping[Hashable, Iterable[Any]] | None = None,
    ranges: Mapping[Hashable, Any] | None = None,
    within: Mapping[Hashable, float | str] | None = None,
    steps: Mapping[Hashable, float] | None = None,
    costs: Mapping[Hashable, float] | None = None,
    feasible: Callable[[pd.DataFrame], Any] | None = None,
    max_changes: int | None = None,
    margin: float | Literal["auto"] = "auto",
    one_hot: Mapping[str, Iterable[Hashable]] | None = None,
    derived: Mapping[Hashable, Callable[[pd.DataFrame], Any]] | None = None,
    threshold: float | None = None,
    positive: Any = None,
    categorical: Names = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Measure how a model treats each group of rows. It draws no legal conclusion.

    Args:
        model: anything with `.predict`, or a function from rows to labels.
        X: the rows to audit, as raw columns.
        groups: a column's name, or one value for each row. The model need not take it.
        favourable: the decision that a person wants.
        min_rows: a smaller group is listed as too small, and is not measured.
        n_explained: the most unfavourable decisions of each group that get a reason and a search
            for a way out. 0 skips both, which take most of the time.

    The other arguments are those of `CounterfactualExplainer`. A way out never changes the group.
    """
    min_rows = check_count("min_rows", min_rows, least=10)
    n_explained, seed = check_count("n_explained", n_explained, least=0), resolve_seed(random_state)
    X, groups = parted(model, X, groups)
    shared: dict[str, Any] = {
        "categorical": categorical, "one_hot": one_hot, "derived": derived,
        "threshold": threshold, "positive": positive,
    }  # fmt: skip
    with _without_notices():
        prepared = prepare(model, X, whole=True, **shared)
    oracle, reference = prepared.oracle.itself, prepared.reference
    grouping, classes = grouping_of(groups, prepared), oracle.classes(reference.codes)
    wanted = _position_of(favourable, oracle)
    favoured, favourable = classes == wanted, oracle.labels[wanted]

    shared |= {"random_state": seed, "n_jobs": n_jobs}
    frozen = [*listed(immutable), *(reference.schema.names[j] for j in grouping.tied)]
    if grouping.name not in [*reference.schema.names, *oracle.space.source.names]:
        frozen = [name for name in frozen if name != grouping.name]  # the model does not get it
    finder = CounterfactualExplainer(
        model, X, n_counterfactuals=1, target=favourable, margin=margin, immutable=frozen,
        increase_only=increase_only, decrease_only=decrease_only, ordered=ordered, ranges=ranges,
        steps=steps, costs=costs, feasible=feasible, max_changes=max_changes, within=within,
        **shared,
    )  # fmt: skip

    def favours(codes: np.ndarray) -> np.ndarray:
        return oracle.classes(codes) == wanted

    # Each group's rows are shuffled, so that any head of them is a sample.
    order = generator_from(seed, "audit").permutation(len(reference))
    members = [order[grouping.of_row[order] == g] for g in range(len(grouping.labels))]
    records, columns = np.empty(len(reference), np.intp), prepared.record_columns()
    for rows in members:  # apart, since chance ties rows as their own group's values do
        records[rows] = rows[records_of(reference.codes[np.ix_(rows, columns)])]
    judged = [g for g, rows in enumerate(members) if len(rows) >= min_rows]
    unmeasured: dict[str, Any] = dict.fromkeys(MEASURES) | {"reasons": (), "proxies": ()}
    reports = [
        GroupReport(label, len(rows), len(rows) < min_rows, explained=0, **unmeasured)
        for label, rows in zip(grouping.labels, members, strict=True)
    ]
    ratios = ratios_to_best([Share.of(favoured[members[g]], records[members[g]]) for g in judged])
    rng = generator_from(seed, "proxies")
    proxies = proxies_of(reference, grouping, records, judged, favours, rng)
    for g, ratio in zip(judged, ratios, strict=True):
        rate = share_of(favoured[members[g]], records[members[g]])
        reports[g] = replace(reports[g], rate=rate, ratio=ratio, proxies=tuple(proxies[g]))
        if grouping.column is not None and len(judged) > 1:
            rows = members[g][:_ROWS_MOVED]
            moved, before = reference.codes[rows], favoured[rows]
            changed = np.zeros(len(rows), bool)
            for other in set(judged) - {g}:
                moved[:, grouping.column] = reference.codes[members[other][0], grouping.column]
                changed |= favours(moved) != before
            reports[g] = replace(
                reports[g],
                changed=share_of(changed, records[rows]),
                gained=share_of(changed & ~before, records[rows]),
                lost=share_of(changed & before, records[rows]),
            )

    notes = _notes(prepared, grouping, records)
    if n_explained:
        with _without_notices():
            rules = RuleExplainer(model, X, n_counterfactuals=0, **shared)
        frame, positions = as_frame(X), np.flatnonzero(prepared.accepted)
        for g in judged:
            refused = members[g][~favoured[members[g]]][:n_explained]
            if len(refused):
                found, failures = remedies(
                    frame.iloc[positions[refused]],
                    records[refused],
                    rules,
                    finder,
                    oracle.space,
                    costs or {},
                )
                reports[g] = replace(reports[g], **found)
                notes += [f"Left out of the reasons and ways out: {f}" for f in failures]
    gets = grouping.column is not None
    return Audit(
        grouping.name, favourable, tuple(reports), gets, min_rows, tuple(notes), oracle.outcome
    )


def _without_notices() -> AbstractContextManager[Any]:
    """The model and X are prepared three times, and once is enough to tell of them."""
    return warnings.catch_warnings(action="ignore", category=Notice)


def _position_of(favourable: Any, oracle: Oracle) -> int:
    if pd.api.types.is_list_like(favourable):
        raise InputError(
            f"favourable must be one decision; got {favourable!r}. To count several as one, pass "
            "a function that merges them."
        )
    listed_classes = getattr(oracle.black_box.model, "classes_", ())
    if oracle.outcome.is_own_label:  # it may be a class that no row of X gets
        oracle.labels += [c for c in map(plain, listed_classes) if c not in oracle.labels]
    label: Value = plain(favourable)
    if label not in oracle.labels:
        raise unknown("decision in favourable:", label, oracle.labels)
    return oracle.labels.index(label)


def _notes(prepared: Prepared, grouping: Grouping, records: np.ndarray) -> list[str]:
    notes = prepared.unnamed_causes()
    if left_out := int((~prepared.accepted).sum()):
        notes.append(f"Rows that the model refuses are left out: {left_out:,}.")
    if (effect := design_effect(records)) > NOTABLE_EFFECT:
        notes.append(
            f"Some rows repeat others, so the intervals take the {len(records):,} rows to be "
            f"worth {len(records) / effect:,.0f} independent ones."
        )
    if grouping.column is None and grouping.tied:
        tied = ", ".join(name_text(prepared.reference.schema.names[j]) for j in grouping.tied)
        notes.append(f"The groups go with {tied}, which the model gets and no way out changes.")
    columns = prepared.reference.schema.usable.sum() - (grouping.column is not None)
    if columns > MOST_COLUMNS:
        notes.append(
            f"Of {columns:,} columns, the {MOST_COLUMNS} that best separate the groups were tried "
            "as proxies."
        )
    return notes
