"""`audit`: measure each group's decisions, their causes and their remedies."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Any, Literal

import numpy as np
import pandas as pd

from whybox.core.arguments import with_shared_arguments
from whybox.core.errors import InputError, check_count, unknown
from whybox.core.seeds import generator_from
from whybox.core.shares import ALPHA, row_hashes
from whybox.data.frames import Value, as_frame, listed, plain
from whybox.data.group import Group
from whybox.inspection.audit.direct import direct_effects
from whybox.inspection.audit.error_rates import error_rates, outcome_notes
from whybox.inspection.audit.estimates import Measurement, ratios_to_best
from whybox.inspection.audit.given import Given
from whybox.inspection.audit.grouping import Grouping, grouping_of
from whybox.inspection.audit.notes import false_alarm_note, notes_on
from whybox.inspection.audit.proxies import proxies_of
from whybox.inspection.audit.records import records_in
from whybox.inspection.audit.refused import Remedies, Search
from whybox.inspection.audit.result import MEASURES, Audit, GroupReport
from whybox.inspection.audit.sample import Sample, feared_weights
from whybox.inspection.audit.truth import Truth, truth_of
from whybox.problem.limits import Limits, Names
from whybox.problem.oracle import Oracle
from whybox.problem.problem import Problem, prepare


@with_shared_arguments
def audit(
    model: Any,
    X: Any,
    groups: Any,
    favourable: Any,
    *,
    outcomes: Any = None,
    sample_weight: Any = None,
    records: Any = None,
    min_rows: int = 30,
    n_explained: int = 50,
    immutable: Names = None,
    increase_only: Names = None,
    decrease_only: Names = None,
    ordered: Mapping[Hashable, Iterable[Any]] | None = None,
    ranges: Mapping[Hashable, Any] | None = None,
    within: Mapping[Hashable, float | str] | None = None,
    linked: Mapping[Hashable, Mapping[Hashable, float]] | None = None,
    plausible: bool = True,
    steps: Mapping[Hashable, float] | None = None,
    costs: Mapping[Hashable, float] | None = None,
    feasible: Callable[[pd.DataFrame], Any] | None = None,
    max_changes: int | None = None,
    margin: float | Literal["auto"] = "auto",
    one_hot: Mapping[str, Iterable[Hashable]] | None = None,
    derived: Mapping[Hashable, Callable[[pd.DataFrame], Any]] | None = None,
    threshold: float | None = None,
    positive: Any = None,
    between: tuple[float, float] | None = None,
    categorical: Names = None,
    random_state: Any = 0,
    n_jobs: int | None = None,
) -> Audit:
    """Measure how a model treats each group of rows. It draws no legal conclusion.

    The arguments from `immutable` to `margin` limit each refused person's way out, which never
    changes their group. A pandas Series or frame is matched to `X` by index.

    Args:
        X: The rows to audit, in the columns that the model takes.
        groups: The name of a column or of a `one_hot` group, or one value for each row. A list of
            names, a frame or a dict of columns makes a group of each combination. The model need
            not take them. There may be 50 groups at most, and missing values form one.
        favourable: The decision that a person wants. Every other one is unfavourable.
        outcomes: The decision that would have been right for each row, or a column's name. It adds
            error rates, with `favourable` as positive. A missing outcome leaves its row out of
            those. For a regressor, give the true numbers, and for a risk score the 0 or 1
            of the event that it predicts.
        sample_weight: How much each row counts in every measure, or a column's name. Only the
            proportions matter, and 0 leaves a row out of them. It stays among the rows that
            reasons and ways out refer to.
        records: Whom each row is about, such as a customer number, or a column's name. The rows of
            one record are one piece of evidence. By default, such a column is looked for in `X`.
        min_rows: A smaller group is listed as too small, and is neither measured nor ranked.
        n_explained: The most unfavourable decisions of each group that get a reason and a search
            for a way out. These take most of the time, and 0 skips them.

    Returns:
        Each group's measurements, and the differences that chance does not explain.

    Examples:
        >>> import whybox
        >>> X = whybox.load_dataset("german").X
        >>> def model(rows):
        ...     return (rows["amount"] > 5000).map({True: "refused", False: "approved"})
        >>> result = whybox.audit(model, X, "housing", "approved", n_explained=0)
        >>> sorted({(finding.kind, finding.column) for finding in result.findings})
        [('proxy', 'amount'), ('rate', 'housing')]
    """
    given = Given.of(model, X, groups, outcomes, sample_weight, records)
    problem = prepare(
        model, given.X, categorical, one_hot=one_hot, derived=derived, threshold=threshold,
        positive=positive, between=between, random_state=random_state, n_jobs=n_jobs, whole=True,
    )  # fmt: skip
    grouping = grouping_of(given.parts, problem)
    limits = Limits(
        problem.oracle.space, immutable=frozen(immutable, grouping, problem), ordered=ordered,
        increase_only=increase_only, decrease_only=decrease_only, ranges=ranges, within=within,
        linked=linked, plausible=plausible, steps=steps, costs=costs, feasible=feasible,
        max_changes=max_changes,
    )  # fmt: skip
    search = Search(problem, limits, margin, n_explained)
    return audit_of(problem, given, grouping, favourable, search, min_rows)


def audit_of(
    problem: Problem,
    given: Given,
    grouping: Grouping,
    favourable: Any,
    search: Search,
    min_rows: int,
) -> Audit:
    """The problem's reference is the rows to audit."""
    min_rows, seed = check_count("min_rows", min_rows, least=10), problem.seed
    n_explained = check_count("n_explained", search.most, least=0)
    oracle, accepted = problem.itself.oracle, problem.accepted
    classes = oracle.classes(problem.reference.codes)
    wanted = _position_of(favourable, oracle)
    favoured, favourable = classes == wanted, oracle.labels[wanted]
    truth = None
    if given.outcomes is not None:
        truth = truth_of(given.outcomes[accepted], oracle, favourable, favoured)
    remedies = Remedies(as_frame(given.X)[accepted], problem, favourable, favoured, search)

    weights = given.weights[accepted]
    order = _shuffled(problem, grouping, weights, truth, seed)
    rows = [order[grouping.of_row[order] == g] for g in range(len(grouping.labels))]
    key = None if given.records is None else given.records[accepted]
    copies = records_in(problem, rows, key, given.frame[accepted])
    feared = feared_weights(weights[order], grouping.of_row[order], favoured[order])
    everyone = Sample(order, copies.of_row[order], weights[order], feared)
    members = [everyone.where(grouping.of_row == g) for g in range(len(grouping.labels))]
    judged = {g: sample for g, sample in enumerate(members) if len(sample) >= min_rows}
    measured = _compared(problem, grouping, everyone, judged, wanted, favoured, truth, seed)
    notes = list(notes_on(problem, grouping, everyone))
    if truth:
        notes += outcome_notes(everyone, truth, favoured)
    if n_explained:
        refused = {g: own.where(~favoured)[:n_explained] for g, own in judged.items()}
        for g, sample in refused.items():
            measured[g] |= remedies.of(sample) if sample else {}
        if failed := sum(len(s) - measured[g].get("explained", 0) for g, s in refused.items()):
            # Only their count, since a row's label or its error may name a person.
            notes.append(f"Rows that could not be explained have no reason or way out: {failed:,}.")
    notes.append(false_alarm_note(copies.certain))

    blank: dict[str, Any] = {
        **dict.fromkeys(MEASURES),
        "explained": 0,
        "reasons": (),
        "proxies": (),
    }
    reports = tuple(
        GroupReport(label, len(members[g]), g not in judged, **blank | measured.get(g, {}))
        for g, label in enumerate(grouping.labels)
    )
    fitted = oracle.space.source.order  # the columns that the model gets, if not all of X
    gets = any(not fitted or isinstance(c, Group) or c in fitted for c in grouping.columns.values())
    return Audit(
        grouping.name, favourable, reports, gets, min_rows, tuple(notes),
        oracle.outcome, has_outcomes=truth is not None, weighted=given.weighted,
    )  # fmt: skip


def _shuffled(
    problem: Problem, grouping: Grouping, weights: np.ndarray, truth: Truth | None, seed: int
) -> np.ndarray:
    """The rows that count, so that any head is a sample. Their order in X makes no difference."""
    if not weights.any():
        raise InputError("sample_weight is 0 for every row that the model accepts.")
    reference, outcomes = problem.reference, (truth.known, truth.positive) if truth else ()
    hashes = row_hashes(reference.codes[:, reference.schema.usable])
    order = np.lexsort((*outcomes, weights, grouping.of_row, hashes))
    return generator_from(seed, "audit").permutation(order[weights[order] > 0])


def _compared(
    problem: Problem,
    grouping: Grouping,
    everyone: Sample,
    judged: dict[int, Sample],
    wanted: int,
    favoured: np.ndarray,
    truth: Truth | None,
    seed: int,
) -> dict[int, dict[str, Any]]:
    """The fields of each group's `GroupReport` that can make a finding."""
    oracle, reference = problem.oracle.itself, problem.reference

    def favours(codes: np.ndarray) -> np.ndarray:
        return oracle.classes(codes) == wanted

    # Rates, proxies and two error rates can each raise a false alarm, so they share the level.
    alpha = ALPHA / (4 if truth else 2)
    rates = [rate for s in judged.values() if (rate := s.share(favoured[s.rows]))]
    rng = generator_from(seed, "proxies")
    proxies = proxies_of(reference, grouping, everyone, list(judged), favours, alpha, rng)
    direct = direct_effects(reference.codes, grouping, judged, favours, favoured)
    errors = error_rates(judged, truth, favoured, alpha) if truth else {}
    return {
        g: {"rate": Measurement.of(rate), "ratio": ratio, "proxies": tuple(proxies[g])}
        | direct.get(g, {})
        | errors.get(g, {})
        for g, rate, ratio in zip(judged, rates, ratios_to_best(rates, alpha), strict=True)
    }


def frozen(immutable: Names, grouping: Grouping, problem: Problem) -> list[Hashable]:
    """The user may list a column of the groups that the model does not get."""
    names = problem.reference.schema.names
    seen = [*names, *problem.oracle.space.source.names]
    own = [name for name in listed(immutable) if name in seen or name not in listed(grouping.name)]
    return [*own, *(names[j] for j in grouping.tied)]


def _position_of(favourable: Any, oracle: Oracle) -> int:
    if pd.api.types.is_list_like(favourable):
        raise InputError(
            f"favourable must be one decision; got {favourable!r}. To count several as one, pass "
            "a function that merges them."
        )
    if oracle.outcome.is_own_label:  # it may be a class that no row of X gets
        oracle.labels += [c for c in oracle.black_box.classes if c not in oracle.labels]
    label: Value = plain(favourable)
    if label not in oracle.labels:
        raise unknown("decision in favourable:", label, oracle.labels)
    return oracle.labels.index(label)
