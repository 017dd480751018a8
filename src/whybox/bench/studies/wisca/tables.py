"""The study's tables."""

import pandas as pd

from whybox.bench.failures import failure_notes
from whybox.bench.statistics.intervals import DATASETS
from whybox.bench.statistics.summary import COUNTS
from whybox.bench.studies.wisca import names
from whybox.bench.studies.wisca.views import (
    NO_EXPECTED,
    as_is,
    case_notes,
    estimates,
    grid,
    less,
    scored,
    spread_out,
    with_absent,
)
from whybox.display.numbers import number, with_deviation
from whybox.display.table import Table

_ALL = "all"
_AGAINST_LINEAR = ["wisca", "wisca (signed)", "faithful"]


def models_table(cases: pd.DataFrame, absent: list[str]) -> Table:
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


def leaderboard(measures: pd.DataFrame, shown: list[str], absent: list[str]) -> Table:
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


def quality_table(quality: pd.DataFrame, absent: list[str]) -> Table:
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


def agreement_table(agreement: pd.DataFrame, measures: pd.DataFrame, absent: list[str]) -> Table:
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


def linear_table(measures: pd.DataFrame, absent: list[str]) -> Table:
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


def ablation_table(measures: pd.DataFrame, absent: list[str]) -> Table:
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
