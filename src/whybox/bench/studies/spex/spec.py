"""Explainable clustering: SpEx and its baselines, one job a dataset."""

from whybox.bench.config import absent, dataset_entry, present
from whybox.bench.studies.spex import figures, tables
from whybox.bench.studies.spex.claims import spex_claims
from whybox.bench.studies.spex.run import run_dataset
from whybox.bench.studies.spex.speed import growth_records, spex_speed
from whybox.bench.study import (
    Config,
    Job,
    Step,
    Study,
    call,
    figure,
    records,
    speed_job,
    table,
)

_DATASET = Step(
    "spex_dataset",
    ("records/spex/scores/{dataset}.parquet", "records/spex/partitions/{dataset}.parquet"),
    megabytes=3000,
    minutes=120,
)
_GROWTH = Step("spex_growth", ("records/spex/growth.parquet",))


def study(config: Config) -> Study:
    section, seed = config["spex"], config["seed"]
    datasets, suite = (
        list(dict.fromkeys([*section["datasets"], *section["suite"]])),
        section["suite"],
    )
    jobs = [_dataset_job(config, name) for name in present(config, datasets)]
    scored, missing = records(jobs), absent(config, datasets)
    as_in_the_paper = records(
        job for job in jobs if job.wildcards["dataset"] in section["datasets"]
    )
    published, matched = section["published"], list(section["matched"]["kmeans"])
    exhibits = [
        table(
            "spex_quality",
            "Explainable clusterings, beside the SpEx paper's",
            "Trees with one leaf a class. ARI and AMI are against the true classes, and REF is the "
            "ARI against the reference; higher is better. See how much of its reference each tree "
            "keeps, and whether our figures are the paper's (its Tables 2 and 3).",
            call(tables.spex_quality, as_in_the_paper, missing, published["quality"], matched),
        ),
        table(
            "spex_summary",
            "Shortfall from the best reference clustering",
            "How far each method's ARI and AMI fall below those of the dataset's best reference: "
            "the median over datasets, with quartiles. Lower is better. See how much is lost by "
            "the choice of reference, and how much more by the tree.",
            call(tables.spex_summary, scored, missing),
        ),
        table(
            "spex_price",
            "The price of explainability",
            "The k-means or k-medians cost of a tree with k leaves, over the cost of its "
            "reference. At 1, explaining costs nothing. See which methods stay near it on every "
            "dataset.",
            call(tables.spex_price, scored, missing),
        ),
        table(
            "spex_leaves",
            "Trees with twice as many leaves as clusters",
            "With 2k leaves a cluster can be several boxes. See whether SpEx-Clique keeps up with "
            "ExKMC, which is built for this case (the paper's Table 6).",
            call(tables.spex_leaves, scored, missing, published["leaves"]),
        ),
        table(
            "spex_neighbors",
            "SpEx-kNN by number of neighbors",
            "SpEx-kNN uses no reference, only a neighbor graph. See how much its clusters depend "
            "on the number of neighbors (the paper's Table 5).",
            call(tables.spex_neighbors, as_in_the_paper, missing, published["neighbors"]),
        ),
        table(
            "spex_refine",
            "Refitting SpEx's cuts",
            "REF of SpEx-Clique as grown and with refine=True, at the same number of leaves. See "
            "how much of the gain on the fitted rows remains on held-out ones.",
            call(tables.spex_refine, scored, missing, suite),
        ),
        figure(
            "spex_partitions",
            "Trees on two-dimensional data",
            "Each reference is followed by trees with one leaf a class, whose cuts are the lines. "
            "ARI is against the true classes. See which shapes a few axis-aligned cuts can follow.",
            call(figures.spex_partitions, records(jobs, output=1), as_in_the_paper, missing, seed),
        ),
        figure(
            "spex_scores",
            "Agreement of explainable clusterings with the true classes",
            "The upright bar is the untuned reference, and the other marks are its trees, "
            "as means over seeds. See how far each tree falls below its reference (the paper's "
            "Figure 3).",
            call(figures.spex_scores, scored, missing),
        ),
    ]
    return Study(
        "spex",
        "SpEx and explainable clustering",
        'After Argov and Wagner, "SpEx: A Spectral Approach to Explainable Clustering".',
        exhibits,
        call(spex_claims, scored, records([_GROWTH.job(call(growth_records, seed))]), suite),
        [speed_job("spex", call(spex_speed, seed=seed, **section["speed"]), megabytes=4000)],
    )


def _dataset_job(config: Config, name: str) -> Job:
    section, entry = config["spex"], dataset_entry(config, name)
    work = call(
        run_dataset,
        entry,
        config["seed"],
        matched_kmeans=section["matched"]["kmeans"].get(name),
        gammas=section["matched"]["gammas"],
        beside_the_paper=name in section["datasets"],
        **{
            key: section[key]
            for key in ("max_rows", "neighbors", "neighbor_sweep", "seeds", "folds")
        },
    )
    return _DATASET.job(work, [entry], dataset=name)
