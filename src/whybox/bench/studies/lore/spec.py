"""The LORE paper's study."""

from itertools import product
from typing import Any

from whybox.bench.config import absent, dataset_entry, present
from whybox.bench.models.case import split_rows
from whybox.bench.models.jobs import QUALITY, cases_of, trained
from whybox.bench.peers.baselines import BASELINES
from whybox.bench.studies.lore import figures, run, tables
from whybox.bench.studies.lore.claims import claims
from whybox.bench.studies.lore.speed import measure
from whybox.bench.study import (
    Config,
    Job,
    Step,
    Study,
    call,
    figure,
    noting_absent,
    records,
    result_of,
    results_of,
    speed_job,
    table,
)
from whybox.data.catalogue import load_entry

BUILT_IN = "built_in"
_NEIGHBORHOODS = Step(
    "lore_records", ("records/lore/neighborhoods/{dataset}/{model}/{group}.{shard}.parquet",)
)
_STABILITY = Step("lore_stability_records", ("records/lore/stability/{dataset}/{model}.parquet",))
_POINTS = Step("lore_2d_records", ("records/lore/neighborhood_2d.parquet",))


def study(config: Config) -> Study:
    section, seed, settings = config["lore"], config["seed"], lore_settings(config)
    datasets = present(config, section["datasets"]) or section["datasets"]
    cases = cases_of(config, datasets, section["models"])
    scored, published = records(_neighborhood_jobs(config, datasets)), section["published"]
    distances, sweeps = (
        records(_variant_jobs(config, datasets, name)) for name in ("distances", "sweeps")
    )
    repeats = records(
        _STABILITY.job(
            call(
                run.stability_records,
                result_of(case),
                settings=settings,
                seed=seed,
                **section["stability"],
            ),
            **case.wildcards,
        )
        for case in cases
    )
    points = records([_POINTS.job(call(run.neighborhood_points, settings, seed))])
    exhibits = [
        table(
            "black_boxes",
            "The black boxes",
            "Held-out quality of each model that is explained. Any surrogate mimics a constant "
            "model perfectly, so one is flagged.",
            call(tables.black_boxes, records(cases, QUALITY)),
        ),
        table(
            "lore_neighborhoods",
            "LORE against other neighborhoods",
            "Each tree is scored on its own neighborhood, as in the paper. Read c-hit closely: it "
            "is the share of counterfactuals that do change the decision.",
            call(tables.neighborhoods, scored, published["neighborhoods"]),
        ),
        table(
            "lore_vs_global",
            "Local trees against one global tree",
            "The global tree is fitted to the whole test split. Compare fidelity and depth.",
            call(tables.versus_global, scored, published["global"]),
        ),
        table(
            "lore_distances",
            "LORE with three distances",
            "The same rows under each numeric distance. Alike rows here mean that the choice is "
            "minor.",
            call(tables.distances, distances, published["distances"]),
        ),
        table(
            "lore_stability",
            "Stability of LORE's rules",
            "The Jaccard index of the features that a row's rule uses under different seeds. At 1, "
            "the seed does not matter.",
            call(tables.stability, repeats),
        ),
        figure(
            "lore_parameters",
            "Generations and neighborhood size",
            "Look for where fitness stops rising with G while the cost goes on.",
            call(figures.parameters, sweeps),
        ),
        figure(
            "lore_boxplots",
            "The spread behind the means",
            "Each neighborhood over all explained rows. Boxes span the quartiles, whiskers 5% to "
            "95%, and a diamond is the mean.",
            call(figures.boxplots, scored, list(config["methods"]["neighborhoods"])),
        ),
        figure(
            "lore_neighborhood_2d",
            "A random and a genetic neighborhood",
            "One row of two moons, and an SVM's boundary. See where each neighborhood spends its "
            "rows; a larger dot is a row that occurs more often.",
            call(figures.neighborhood_2d, points),
        ),
    ]
    return Study(
        "lore",
        "LORE",
        'After Guidotti et al., "Local Rule-Based Explanations of Black Box Decision Systems".',
        noting_absent(exhibits, absent(config, section["datasets"])),
        call(claims, scored, distances, sweeps),
        [_speed_job(config)],
    )


def lore_settings(config: Config) -> dict[str, Any]:
    return {key: config["lore"][key] for key in ("size", "generations", "distance", "engine")}


def _neighborhood_jobs(config: Config, datasets: list[str]) -> list[Job]:
    """The built-in neighborhoods share a job. Each of the user's has its own."""
    own, settings = config["methods"]["neighborhoods"], lore_settings(config)
    groups = {BUILT_IN: dict.fromkeys(["lore", *BASELINES, "global"])} | {
        n: {n: own[n]} for n in own
    }
    jobs = []
    for dataset in datasets:
        shards = enumerate(_shards(config, dataset))
        for (shard, rows), model, group in product(shards, config["lore"]["models"], groups):
            case, methods = trained(config, dataset, model), groups[group]
            work = call(
                run.neighborhood_records, result_of(case), methods, settings, rows, config["seed"]
            )
            jobs.append(
                _NEIGHBORHOODS.job(
                    work, methods.values(), **case.wildcards, group=group, shard=shard
                )
            )
    return jobs


def _shards(config: Config, dataset: str) -> list[list[int]]:
    """The first test position of each, and the one past its last."""
    rows, size, seed = config["lore"]["rows"], config["lore"]["shard_rows"], config["seed"]
    if rows == "all":
        rows = len(split_rows(load_entry(dataset_entry(config, dataset), seed), seed)[1])
    return [[start, min(start + size, rows)] for start in range(0, rows, size)]


def _variant_jobs(config: Config, datasets: list[str], experiment: str) -> list[Job]:
    """A smaller experiment runs on those of its own cases that are selected, or else the first."""
    section, own = config["lore"], config["lore"][experiment]
    variants: list[dict[str, Any]] = (
        [{"distance": name} for name in ("cosine", "minmax", "neuclid")]
        if experiment == "distances"
        else [{"swept": key, key: value} for key in ("generations", "size") for value in own[key]]
    )
    chosen_datasets, chosen_models = (
        [name for name in own[kind] if name in selected] or selected[:1]
        for kind, selected in (("datasets", datasets), ("models", section["models"]))
    )
    step = Step(
        f"lore_{experiment}_records", (f"records/lore/{experiment}/{{dataset}}/{{model}}.parquet",)
    )
    settings, seed = lore_settings(config), config["seed"]
    return [
        step.job(
            call(run.variant_records, result_of(case), variants, settings, own["rows"], seed),
            **case.wildcards,
        )
        for case in cases_of(config, chosen_datasets, chosen_models)
    ]


def _speed_job(config: Config) -> Job:
    own = config["lore"]["speed"]
    cases = cases_of(config, own["datasets"][-1:], ["svm", "rf", "knn"])
    entries = [dataset_entry(config, name) for name in own["datasets"]]
    sizes = own["rows"], own["peer_rows"]
    return speed_job(
        "lore",
        call(measure, results_of(cases), entries, lore_settings(config), *sizes, config["seed"]),
    )
