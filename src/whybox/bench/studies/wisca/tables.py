"""The study's tables, and the means and paired differences that they share."""

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.intervals import DATASETS, Sampling
from whybox.bench.statistics.summary import COUNTS, INTERVALS, cells, summarize, with_best
from whybox.bench.studies.wisca import names
from whybox.display.numbers import number, with_deviation
from whybox.display.table import Table

_ALL = "all"
_AGAINST_LINEAR = ["wisca", "wisca (signed)", "faithful"]


def wisca_models(cases: pd.DataFrame, absent: list[str]) -> Table:
    """The models that the explainers explain

    Held-out quality, as the mean and deviation over seeds. An explainer can only find the expected
    features as well as its model has learnt them, so read the other tables beside this.
    """
    if cases.empty:
        return _nothing(absent)
    quality = ["accuracy", "balanced_accuracy", "r2"]
    data = cases[[*names.CASE, *quality, "constant"]]
    views = {}
    for measure, heading in zip(quality, ["Accuracy", "Balanced accuracy", "R²"], strict=True):
        if len(part := data.dropna(subset=measure)):
            means = part.groupby(["dataset", "model"], sort=False)[measure].agg(["mean", "std"])
            text = [with_deviation(*row) for row in means.to_numpy()]
            views[heading] = spread_out(means.reset_index(), text, "dataset", "model")
    constant = data[data["constant"]].groupby(["dataset", "model"], sort=False).size()
    notes = [
        f"CONSTANT: {model} on {dataset} gives every held-out row one prediction, on {n} seed(s)."
        for (dataset, model), n in constant.items()
    ]
    return with_absent(Table(data, views, notes), absent)


def wisca_hit_rate(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """How well each method finds the expected features

    The hit rate is 1 when the k expected features take the top k ranks, and early ranks count most.
    Consensus functions come first, then single explainers. Signed is as the WISCA authors run a
    function; the others use magnitudes. Intervals are over seeds. Compare each consensus with the
    best single explainer, above all on the hard sets.
    """
    return _leaderboard(measures, shown, absent)


def wisca_separation(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """The gap between expected features and the rest

    The lowest score of an expected feature less the highest of any other, with scores scaled to [0,
    1]. Above 0, one threshold parts them. It tells apart methods whose hit rates are equal.
    """
    return _leaderboard(measures, shown, absent)


def _leaderboard(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
    """Every method on the first of the `shown` measures, and on the others by group alone."""
    if scored(measures).empty:
        return _nothing(absent, NO_EXPECTED, *case_notes(as_is(measures)))
    records, parts, views = as_is(scored(measures)), [], {}
    for measure in shown:
        by_group, by_dataset, by_model, cells = (
            estimates(records, ["method", "group", *keys], measure)
            for keys in ([], ["dataset"], ["model"], ["dataset", "model"])
        )
        parts += [by_group, by_dataset, by_model, cells]
        label = measure.replace("_", " ").capitalize()
        views[f"{label}, with 95% intervals"] = grid(
            by_group, "method", "group", intervals=True, best=True
        )
        for group in records["group"].unique() if measure == shown[0] else ():
            for key, summary in (("dataset", by_dataset), ("model", by_model)):
                own = summary[summary["group"] == group]
                views[f"{label} on the {group} sets, by {key}"] = grid(own, "method", key)
    keys = ["group", "dataset", "model", "method"]
    data = pd.concat(parts).fillna({"dataset": _ALL, "model": _ALL}).set_index(keys).reset_index()
    unscored = measures.loc[~measures["has_expected"], "dataset"].unique()
    notes = [f"{name} declares no expected features, so it is not scored." for name in unscored]
    if easy := _uninformative(records):
        data["uninformative"] = data["dataset"].isin(easy)
        notes.append(
            f"Uninformative: {', '.join(easy)}. On each, over half of the methods have a hit rate "
            "of 1 for every model and seed."
        )
    return with_absent(Table(data, views, [*case_notes(as_is(measures)), *notes]), absent)


def _uninformative(records: pd.DataFrame) -> list[str]:
    worst = records.groupby(["dataset", "method"], sort=False)["hit_rate"].min().dropna()
    perfect = (worst.round(12) == 1).groupby("dataset", sort=False).mean()
    return list(perfect.index[perfect > 0.5])


def wisca_real_quality(quality: pd.DataFrame, absent: list[str]) -> Table:
    """What each ranking's top columns do to the model, on the suite

    Removal is how far the output moves when the top columns are set to typical values, as a share
    of setting all of them so. Restoring is how much of that the top columns alone bring back.
    Stability is the overlap of the top columns between seeds. Higher is better, and 95% intervals
    are over datasets. No explainer saw these rows.
    """
    if quality.empty:
        return _nothing(absent)
    quality = quality.sort_values("kind", kind="stable").rename(columns={"measure": "of"})
    ours = quality[quality["method"] == "faithful"].set_index([*names.CASE, "of"])["value"]
    leads = quality[quality["method"] != "faithful"].join(ours.rename("ours"), [*names.CASE, "of"])
    leads["value"] = leads["ours"] - leads["value"]
    overall, lead, by_task, by_dataset = (
        estimates(records, ["method", "of", *keys], "value", DATASETS)
        for records, keys in (
            (quality, []),
            (leads, []),
            (quality, ["task"]),
            (quality, ["dataset"]),
        )
    )
    by_task_view = by_task[by_task["of"].isin(names.QUALITY)].assign(
        heading=lambda rows: rows["of"] + ", " + rows["task"].str[:5] + "."
    )
    views = {
        "All datasets": grid(overall, "method", "of", intervals=True, best=True),
        "faithful less each method, on the same cases": grid(lead, "method", "of", intervals=True),
        "By task": grid(by_task_view, "method", "heading"),
    }
    lead["method"] = "faithful less " + lead["method"]
    data = pd.concat([overall, lead, by_task, by_dataset]).fillna({"task": _ALL, "dataset": _ALL})
    data = (
        data.assign(measure=data.pop("of")).set_index(["task", "dataset", "method"]).reset_index()
    )
    return with_absent(Table(data, views, [COUNTS, *failure_notes(quality, "values")]), absent)


def wisca_agreement(agreement: pd.DataFrame, measures: pd.DataFrame, absent: list[str]) -> Table:
    """How closely each consensus follows each explainer

    Means over datasets, models and seeds. A Spearman correlation of 1, or a Jensen-Shannon
    divergence of 0, is full agreement. The last two parts show how faithful each explainer proved,
    and the weight that this earned it.
    """
    if agreement.empty:
        return _nothing(absent, *case_notes(as_is(measures)))
    headings = {"spearman": "Spearman correlation", "jensen_shannon": "Jensen-Shannon divergence"}
    parts, views = [], {}
    for measure, heading in headings.items():
        overall = estimates(agreement, ["method", "explainer"], measure)
        views[heading] = grid(overall, "method", "explainer")
        parts += [overall, estimates(agreement, ["method", "explainer", "dataset"], measure)]
    undefined = agreement[list(headings)].isna().any(axis=1).sum()
    notes = [f"{undefined} of {len(agreement)} pairs are undefined, as one side is constant."]
    notes = notes if undefined else []
    members = measures[measures["kind"] == names.EXPLAINER].rename(columns={"method": "explainer"})
    for measure, heading in {
        "faithfulness": "Faithfulness",
        "weight": "Weight in faithful",
    }.items():
        parts.append(estimates(members, ["explainer", "model"], measure).assign(method="faithful"))
        views[f"{heading}, by model"] = grid(parts[-1], "explainer", "model")
    keys = ["dataset", "model", "method", "explainer"]
    data = pd.concat(parts).fillna({"dataset": _ALL, "model": _ALL}).set_index(keys).reset_index()
    return with_absent(Table(data, views, [*notes, *case_notes(as_is(measures))]), absent)


def wisca_vs_linear(measures: pd.DataFrame, absent: list[str]) -> Table:
    """Consensus against the coefficients of a linear model

    The linear yardstick ranks features by their coefficients on standardized inputs. The other
    columns are paired differences from it, with 95% intervals over seeds. Above 0, explaining a
    black box told more than fitting a line.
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
        view = grid(gain, "dataset", "method", intervals=True)
        view.insert(1, names.LINEAR, own["mean"].map(number).tolist())
        views[measure.replace("_", " ").capitalize()] = view
        parts += [own, estimates(rivals, ["dataset", "method"], measure), gain]
    notes = case_notes(pd.concat([linear, rivals]))
    return with_absent(Table(pd.concat(parts), views, notes), absent)


def wisca_ablation(measures: pd.DataFrame, absent: list[str]) -> Table:
    """What a consensus owes to its parts, and what misleads it

    WISCA without its scaling or its confidence factor, and every function on a tampered panel: with
    a random explainer, with a duplicate of its least faithful one, and with SHAP removed or its
    columns scrambled. Two bad is SHAP scrambled and a random local explainer. Changes are paired,
    with 95% intervals. See whose hit rate moves.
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
    of_wisca = change[change["method"] == "wisca"]
    views = {"Change in WISCA's hit rate": grid(of_wisca, "variant", "group", intervals=True)}
    of_faithful = change[change["method"] == "faithful"]
    views["Change in faithful's hit rate"] = grid(of_faithful, "variant", "group", intervals=True)
    panels = level[~level["variant"].isin([names.NO_SCALING, names.NO_CONFIDENCE])]
    for group, own in panels.groupby("group", sort=False):
        views[f"Hit rate on the {group} sets, by panel"] = grid(own, "method", "variant")
    return with_absent(Table(pd.concat([level, change]), views, case_notes(records)), absent)


def _nothing(absent: list[str], *notes: str) -> Table:
    empty = pd.DataFrame(columns=["dataset"])
    return with_absent(Table(empty, {"": empty}, list(notes)), absent)


NO_EXPECTED = "No dataset here declares its `expected` features, so there is nothing to score."
# Datasets weigh the same. A seed draws the data and the split, which all the models then share.
DESIGN = Sampling(("dataset",), ("dataset", "seed"), "seeds")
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
    return data[[*keys, "measure", "mean", *parts]]


def grid(
    summary: pd.DataFrame, rows: str, columns: str, intervals: bool = False, best: bool = False
) -> pd.DataFrame:
    """A summary as a reader sees it, in the order of its rows. `best` marks the highest."""
    counted = summary.rename(columns={part: f"mean_{part}" for part in INTERVALS})
    text = cells(counted.assign(rows=summary["n"] + summary["undefined"]), "mean", spread=intervals)
    text = with_best(text, counted, "mean", [columns]) if best else text
    return spread_out(summary, text, rows, columns)


def spread_out(summary: pd.DataFrame, text: list[str], rows: str, columns: str) -> pd.DataFrame:
    """One text for each row of `summary`, laid out by two of its columns."""
    texts = pd.Series(text, dtype=object)  # which keeps a cell's mark
    wide = summary.reset_index(drop=True).assign(text=texts)
    wide = wide.pivot(index=rows, columns=columns, values="text")
    wide = wide.reindex(index=summary[rows].unique(), columns=summary[columns].unique())
    # A dataset may have the name of the first column.
    return wide.fillna("").rename_axis(columns=None).reset_index(allow_duplicates=True)


def scored(measures: pd.DataFrame) -> pd.DataFrame:
    """The records that have expected features to be scored against."""
    return measures[measures["has_expected"]] if len(measures) else measures


def as_is(measures: pd.DataFrame) -> pd.DataFrame:
    """Without the ablation, and with the consensus functions first."""
    if measures.empty:
        return measures
    kept = measures[measures["variant"] == names.AS_IS]
    return kept.sort_values("kind", kind="stable")


def less(first: pd.DataFrame, second: pd.DataFrame, measure: str) -> pd.DataFrame:
    """`first`, with the measure that `second` has on the same case taken from its own."""
    other = first[names.CASE].merge(second, on=names.CASE, how="left")[measure]
    return first.assign(**{measure: first[measure].to_numpy() - other.to_numpy()})


def with_absent(table: Table, absent: list[str]) -> Table:
    """The table, with a row for each dataset that was not run."""
    if absent:
        rows = pd.DataFrame({"dataset": absent, "status": "not run: run `snakemake download`"})
        counts = dict.fromkeys(table.data.select_dtypes("integer").columns, "Int64")
        table.data = pd.concat([table.data.astype(counts), rows], ignore_index=True)
        table.views["Not run"] = rows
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
