"""The study's tables, and the means and paired differences that they share."""

from collections.abc import Container, Iterable, Mapping
from typing import Any

import pandas as pd

from whybox.bench.baselines import CONTROLS, shown
from whybox.bench.failures import counting_failures, failure_notes
from whybox.bench.statistics.comparisons import Pairing, best_method, paired_differences
from whybox.bench.statistics.intervals import DATASETS, FEWEST_DATASETS, Sampling
from whybox.bench.statistics.leaderboards import TESTS, Views, difference_view
from whybox.bench.statistics.summary import COUNTS, INTERVALS, cells, in_bold, summarize
from whybox.bench.studies.wisca import names
from whybox.display.numbers import number
from whybox.display.table import Table

_ALL, _FIRST = "all", "faithful"  # the method that others are set beside
_AGAINST_LINEAR = ["wisca", "wisca (signed)", "faithful"]
_MOST_INTERVALS = 4  # across a page
_WRITTEN_HERE = "We wrote WISCA and the other consensus functions ourselves."


def wisca_models(cases: pd.DataFrame, absent: list[str]) -> Table:
    """The models that the explainers explain

    Held-out balanced accuracy, or R² for a numeric target, as a mean over seeds. An explainer can
    only find the expected features as well as its model has learnt them, so read the other tables
    beside this.
    """
    if cases.empty:
        return _nothing(absent)
    data = cases[[*names.CASE, "accuracy", "balanced_accuracy", "r2", "constant"]]
    numeric = cases["task"] == "regression"
    quality = data["r2"].where(numeric, data["balanced_accuracy"]).rename("quality")
    labels = data["dataset"].mask(numeric, data["dataset"] + " (R²)")
    means = quality.groupby([labels, data["model"]], sort=False).mean().reset_index()
    views = {"": spread_out(means, means["quality"].map(number), "dataset", "model")}
    constant = data[data["constant"]].groupby(["dataset", "model"], sort=False).size()
    notes = [
        f"CONSTANT: {model} on {dataset} gives every held-out row one prediction, on {n} seed(s)."
        for (dataset, model), n in constant.items()
    ]
    return with_absent(Table(data, views, notes), absent)


def wisca_hit_rate(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """How well each method finds the expected features

    The hit rate is 1 when the k expected features take the top k ranks, and early ranks count most.
    A failure counts as 0. Consensus functions come first, then single explainers. Signed is as the
    WISCA authors run a function; the others use magnitudes. On the mismatched sets the model uses
    other features than the target's causes, and those are the expected ones. The control never
    calls the model.
    """
    return _leaderboard(measures, shown, absent)


def wisca_separation(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """The gap between expected features and the rest

    The lowest score of an expected feature less the highest of any other, with scores scaled to [0,
    1]. Above 0, one threshold parts them. It tells apart methods whose hit rates are equal.
    """
    return _leaderboard(measures, shown, absent)


def _leaderboard(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """Every method on the first of the `shown` measures. The CSV has the others too."""
    if scored(measures).empty:
        return _nothing(absent, NO_EXPECTED)
    records, parts = as_is(scored(measures)), []
    for measure in shown:
        means = estimates(records, ["method", "group"], measure)
        parts.append(_ranked(means, records, "group", measure))
        parts += [estimates(records, ["method", "group", k], measure) for k in ("dataset", "model")]
        parts.append(_means(records, ["method", "group", "dataset", "model"], measure))
    views = _standings(records, parts[0], "group", shown[0], records["group"].unique())
    keys = ["group", "dataset", "model", "method"]
    data = pd.concat(parts).fillna({"dataset": _ALL, "model": _ALL}).set_index(keys).reset_index()
    notes = [f"{_IN_THE_CSV} over seeds, and each dataset and model.", *case_notes(records)]
    if unscored := ", ".join(measures.loc[~measures["has_expected"], "dataset"].unique()):
        notes.append(f"Not scored, for lack of expected features: {unscored}.")
    if easy := _uninformative(records):
        data["uninformative"] = data["dataset"].isin(easy)
        notes.append(
            f"Uninformative: {', '.join(easy)}. On each, over half of the methods have a hit rate "
            "of 1 for every model and seed."
        )
    return with_absent(Table(data, views, notes, caption=_WRITTEN_HERE), absent)


_IN_THE_CSV = "The CSV has 95% intervals"


def _ranked(means: pd.DataFrame, records: pd.DataFrame, by: str, measure: str) -> pd.DataFrame:
    """The means by method and by one more column, with whether the method answered every case."""
    complete = {key: PAIRING.complete(own, measure) for key, own in records.groupby(by)}
    pairs = zip(means["method"], means[by], strict=True)
    return means.assign(ranked=[method in complete[key] for method, key in pairs])


def _standings(
    records: pd.DataFrame, means: pd.DataFrame, by: str, measure: str, contested: Container[str]
) -> Views:
    """The ranked methods, and under them the others. Only the `contested` columns have a best."""
    parts = dict(list(records.groupby(by, sort=False)))
    best = {
        key: best_method(own, measure, 1, PAIRING) for key, own in parts.items() if key in contested
    }
    ranked, others = means[means["ranked"]], means[~means["ranked"] & (means["n"] > 0)]
    views = {"": grid(ranked, "method", by, len(parts) <= _MOST_INTERVALS, best)}
    if len(others):
        texts = [
            _beside_first(parts[key], method, measure)
            for method, key in zip(others["method"], others[by], strict=True)
        ]
        heading = f"Not ranked, as they lack cases: each / {_FIRST} on the cases of both"
        views[heading] = spread_out(others, texts, "method", by)
    return views


def _beside_first(records: pd.DataFrame, method: str, measure: str) -> str:
    both = PAIRING.by_case(records, measure).reindex(columns=[method, _FIRST]).dropna()
    return f"{' / '.join(map(number, both.groupby('dataset').mean().mean()))} ({len(both):,})"


def _uninformative(records: pd.DataFrame) -> list[str]:
    worst = records.groupby(["dataset", "method"], sort=False)["hit_rate"].min().dropna()
    perfect = (worst.round(12) == 1).groupby("dataset", sort=False).mean()
    return list(perfect.index[perfect > 0.5])


def wisca_real_quality(
    quality: pd.DataFrame, absent: list[str], development: pd.DataFrame | None = None
) -> Table:
    """What each ranking's top columns do to the model, on the suite

    Removal is how far the output moves when the top columns are set to typical values, as a share
    of setting all of them so. Restoring is how much of that the top columns alone bring back.
    Stability is the overlap of the top columns between seeds. Higher is better, and 95% intervals
    are over datasets. No explainer saw these rows.
    """
    table = _nothing(absent) if quality.empty else _on_the_suite(quality, absent)
    if development is None or development.empty:
        return table
    records = _in_order(development).rename(columns={"measure": "of"})
    overall, each = (_quality(records, keys, DESIGN) for keys in ([], ["dataset"]))
    heading = f"Beside the suite: {', '.join(records['dataset'].unique())}, with their real targets"
    table.views[heading] = grid(overall, "method", "of")
    rows = pd.concat([overall.assign(dataset="development"), each]).assign(task=_ALL)
    table.data = pd.concat([table.data, rows.assign(measure=rows.pop("of"))], ignore_index=True)
    table.notes.append(f"Beside the suite: {' '.join(failure_notes(records, 'values'))}")
    return table


def _quality(records: pd.DataFrame, keys: list[str], design: Sampling) -> pd.DataFrame:
    """By method, measure and `keys`. Stability is a share, and the others have no bounds."""
    columns = records["of"].where(records["of"] == "stability", "value")
    return pd.concat(
        estimates(own.rename(columns={"value": name}), ["method", "of", *keys], str(name), design)
        for name, own in records.groupby(columns, sort=False)
    ).reset_index(drop=True)


def _on_the_suite(quality: pd.DataFrame, absent: list[str]) -> Table:
    quality = _in_order(quality).rename(columns={"measure": "of"})
    overall = _ranked(_quality(quality, [], DATASETS), quality, "of", "value")
    # Any fixed ranking is stable, and a user's metric may be better either way.
    views = _standings(quality, overall, "of", "value", ["removal", "restoring"])
    parts = [_quality(quality, [key], DATASETS) for key in ("task", "dataset")]
    data = pd.concat([overall, *parts]).fillna({"task": _ALL, "dataset": _ALL})
    data = data.assign(measure=data.pop("of")).set_index(["task", "dataset", "method"])
    notes = [
        f"{_IN_THE_CSV}, and each task and dataset. {COUNTS}",
        *failure_notes(quality, "values"),
    ]
    return with_absent(Table(data.reset_index(), views, notes, caption=_WRITTEN_HERE), absent)


def wisca_comparison(measures: pd.DataFrame, quality: pd.DataFrame, own: list[str]) -> Table:
    """Paired differences between consensus functions and explainers

    One method less another, on the cases where both have a value, with a 95% interval. Hit rate and
    separation are over all the sets with expected features, and removal and restoring on the suite.
    """
    leading, parts, notes = [*own, _FIRST, "wisca"], [], [TESTS]
    if len(records := as_is(scored(measures))):
        for group, part in [(_ALL, records), *records.groupby("group", sort=False)]:
            found = paired_differences(
                part, ["hit_rate", "separation"], _UNBOUNDED, PAIRING, leading
            )
            parts.append(found.assign(group=group))
        notes += failure_notes(records.drop(columns="undefined"), "cases")
    if len(quality):
        for measure, part in _in_order(quality).groupby("measure", sort=False):
            found = paired_differences(part, ["value"], _UNBOUNDED, PAIRING, leading)
            parts.append(found.assign(group="suite", measure=measure))
        notes += failure_notes(quality.drop(columns="undefined"), "values on the suite")
    if not parts:
        return _nothing([], NO_EXPECTED)
    data = pd.concat(parts).set_index("group").reset_index()
    headings = {m: m.replace("_", " ") for m in ("hit_rate", "separation", "removal", "restoring")}
    view = difference_view(data[data["group"].isin([_ALL, "suite"])], headings)
    return Table(data, {"": view}, notes, caption=_WRITTEN_HERE)


def wisca_agreement(agreement: pd.DataFrame, measures: pd.DataFrame, absent: list[str]) -> Table:
    """How closely each consensus follows each explainer

    Means over datasets, models and seeds. A Spearman correlation of 1, or a Jensen-Shannon
    divergence of 0, is full agreement. The CSV also has each explainer's faithfulness, and the
    weight in faithful that this earned it.
    """
    if agreement.empty:
        return _nothing(absent, *case_notes(as_is(measures)))
    headings = {"spearman": "Spearman correlation", "jensen_shannon": "Jensen-Shannon divergence"}
    parts, views = [], {}
    for measure, heading in headings.items():
        overall = estimates(agreement, ["method", "explainer"], measure)
        views[heading] = grid(overall, "method", "explainer")
        parts += [overall, _means(agreement, ["method", "explainer", "dataset"], measure)]
    undefined = agreement[list(headings)].isna().any(axis=1).sum()
    notes = [f"{undefined} of {len(agreement)} pairs are undefined, as one side is constant."]
    notes = notes if undefined else []
    members = measures[measures["kind"] == names.EXPLAINER].rename(columns={"method": "explainer"})
    for measure in ("faithfulness", "weight"):
        parts.append(estimates(members, ["explainer", "model"], measure).assign(method="faithful"))
    keys = ["dataset", "model", "method", "explainer"]
    data = pd.concat(parts).fillna({"dataset": _ALL, "model": _ALL}).set_index(keys).reset_index()
    compared = as_is(measures[measures["kind"].isin([names.CONSENSUS, names.EXPLAINER])])
    return with_absent(Table(data, views, [*notes, *case_notes(compared)]), absent)


def wisca_vs_linear(measures: pd.DataFrame, absent: list[str]) -> Table:
    """Consensus against the coefficients of a linear model

    The linear yardstick ranks features by their coefficients on standardized inputs. The other
    columns are paired differences from its hit rate, with 95% intervals over seeds. Above 0,
    explaining a black box told more than fitting a line. The CSV has separation too.
    """
    if scored(measures).empty:
        return _nothing(absent, NO_EXPECTED)
    records = as_is(scored(measures))
    linear = records[records["method"] == names.LINEAR]
    rivals = records[records["method"].isin(_AGAINST_LINEAR)]
    parts, views = [], {}
    for measure in ("hit_rate", "separation"):
        gains = less(rivals, linear, measure).assign(method=rivals["method"] + " less linear")
        own = estimates(linear, ["dataset", "method"], measure)
        gain = estimates(gains.rename(columns={measure: "gain"}), ["dataset", "method"], "gain")
        gain["measure"] = measure
        if measure == "hit_rate":
            views[""] = grid(gain, "dataset", "method", intervals=True)
            views[""].insert(1, names.LINEAR, own["mean"].map(number).tolist())
        parts += [own, estimates(rivals, ["dataset", "method"], measure), gain]
    notes = case_notes(pd.concat([linear, rivals]))
    return with_absent(Table(pd.concat(parts), views, notes), absent)


def wisca_ablation(measures: pd.DataFrame, absent: list[str]) -> Table:
    """What a consensus owes to its parts, and what misleads it

    WISCA without its scaling or its confidence factor, and every function on a tampered panel: with
    a random explainer, with a duplicate of its least faithful one, and with SHAP removed or its
    columns scrambled. Two bad is SHAP scrambled and a random local explainer. Changes are paired,
    with 95% intervals. See whose hit rate moves. The CSV has the other sets.
    """
    if scored(measures).empty:
        return _nothing(absent, NO_EXPECTED)
    records = scored(measures[measures["kind"] == names.CONSENSUS])
    changes = pd.concat(
        less(own, as_is(own), "hit_rate") for _, own in records.groupby("method", sort=False)
    )
    changes = changes[changes["variant"] != names.AS_IS].rename(columns={"hit_rate": "change"})
    keys = ["group", "method", "variant"]
    level, change = estimates(records, keys, "hit_rate"), estimates(changes, keys, "change")
    groups = records["group"].unique()
    group = names.HARD if names.HARD in groups else groups[0]
    unchanged = level["variant"].isin([names.NO_SCALING, names.NO_CONFIDENCE])
    panels = level[(level["group"] == group) & ~unchanged]
    moved = change[(change["group"] == group) & change["method"].isin(["wisca", _FIRST])]
    views = {
        f"Hit rate on the {group} sets, by panel": grid(panels, "method", "variant"),
        "Change in the hit rate": grid(moved, "variant", "method", intervals=True),
    }
    notes = case_notes(records[records["group"] == group])
    return with_absent(Table(pd.concat([level, change]), views, notes), absent)


def _nothing(absent: list[str], *notes: str) -> Table:
    empty = pd.DataFrame(columns=["dataset"])
    return with_absent(Table(empty, {"": empty}, list(notes)), absent)


NO_EXPECTED = "No dataset here declares its `expected` features, so there is nothing to score."
# Datasets weigh the same. A seed draws the data and the split, which all the models then share.
DESIGN = Sampling(("dataset",), ("dataset", "seed"), "seeds")
PAIRING = Pairing(
    names.CASE, lambda cases: DATASETS if cases["dataset"].nunique() >= FEWEST_DATASETS else DESIGN
)
_UNBOUNDED = dict.fromkeys(["separation", "spearman", "faithfulness", "change", "gain", "value"])


def estimates(
    records: pd.DataFrame, keys: list[str], measure: str, design: Sampling = DESIGN
) -> pd.DataFrame:
    """Means by `keys`, with 95% intervals."""
    parts = [*INTERVALS, "undefined"]
    data = summarize(records, keys, [measure], parts, lambda _: design, _UNBOUNDED).assign(
        measure=measure
    )
    data = data.rename(columns={measure: "mean"} | {f"{measure}_{part}": part for part in parts})
    return data[[*keys, "measure", "mean", *parts, "failed"]]


def _means(records: pd.DataFrame, keys: list[str], measure: str) -> pd.DataFrame:
    """For cells of too few seeds for an interval."""
    means = records.groupby(keys, sort=False)[measure].agg(mean="mean", n="count").reset_index()
    return means.assign(measure=measure)


def grid(
    summary: pd.DataFrame,
    rows: str,
    columns: str,
    intervals: bool = False,
    best: Mapping[Any, str | None] | None = None,
) -> pd.DataFrame:
    """A summary as a reader sees it, in the order of its rows. `best` names a row for a column."""
    counted = summary.rename(columns={part: f"mean_{part}" for part in INTERVALS})
    text = cells(counted.assign(rows=summary["n"] + summary["undefined"]), "mean", spread=intervals)
    marked = summary[columns].map(best or {}).astype(object) == summary[rows]
    return spread_out(summary, in_bold(text, marked), rows, columns)


def spread_out(summary: pd.DataFrame, text: Iterable[str], rows: str, columns: str) -> pd.DataFrame:
    """One text for each row of `summary`, laid out by two of its columns."""
    if rows == "method":
        summary = summary.assign(method=summary["method"].map(shown))
    texts = pd.Series(list(text), dtype=object)  # which keeps a cell's mark
    wide = summary.reset_index(drop=True).assign(text=texts)
    wide = wide.pivot(index=rows, columns=columns, values="text")
    wide = wide.reindex(index=summary[rows].unique(), columns=summary[columns].unique())
    # A dataset may have the name of the first column.
    return wide.fillna("").rename_axis(columns=None).reset_index(allow_duplicates=True)


def scored(measures: pd.DataFrame) -> pd.DataFrame:
    """The records that have expected features to be scored against. A failure finds none."""
    if measures.empty:
        return measures
    return counting_failures(measures[measures["has_expected"]], ["hit_rate", "precision_at_k"])


def as_is(measures: pd.DataFrame) -> pd.DataFrame:
    """Without the ablation, and with the consensus functions first."""
    return _in_order(measures[measures["variant"] == names.AS_IS]) if len(measures) else measures


def _in_order(records: pd.DataFrame) -> pd.DataFrame:
    by_kind = records.sort_values("kind", kind="stable")
    return by_kind.sort_values("method", key=lambda methods: methods.isin(CONTROLS), kind="stable")


def less(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`first`, with the measure that `second` has on the same case taken from its own."""
    other = first[names.CASE].merge(second, on=names.CASE, how="left")[measure]
    return first.assign(**{measure: first[measure].to_numpy() - other.to_numpy()})


def with_absent(table: Table, absent: list[str]) -> Table:
    """The table, with a note and in its CSV a row for each dataset that was not run."""
    if absent:
        rows = pd.DataFrame({"dataset": absent, "status": "not run: run `snakemake download`"})
        counts = dict.fromkeys(table.data.select_dtypes("integer").columns, "Int64")
        table.data = pd.concat([table.data.astype(counts), rows], ignore_index=True)
        table.notes.append(f"Not run: {', '.join(absent)}. `snakemake download` fetches them.")
    return table


def case_notes(records: pd.DataFrame) -> list[str]:
    """Why a method gave no result, or only a part of one."""
    if records.empty:
        return []
    variant = (" (" + records["variant"] + ")").where(records["variant"] != names.AS_IS, "")
    records = records.assign(method=records["method"] + variant)
    partly = records[records["missing"] > 0].groupby("method").size()
    return [COUNTS, *failure_notes(records, "cases")] + [
        f"{method}: some values missing, counted as 0, in {n} cases."
        for method, n in partly.items()
    ]
