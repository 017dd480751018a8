# Explainable clustering: SpEx and its baselines.

from whybox.bench.studies.spex import claims, figures, tables

SPEX = config["spex"]


rule explain_clusters:
    """Cluster a dataset in several ways, grow each method's tree, and score the trees."""
    input:
        lambda wildcards: data_files(dataset_entry(config, wildcards.dataset)),
    output:
        scores="<results>/records/spex/scores/{dataset}.parquet",
        partitions="<results>/records/spex/partitions/{dataset}.parquet",
    log:
        "<results>/logs/explain_clusters/{dataset}.log",
    benchmark:
        "<results>/benchmarks/explain_clusters/{dataset}.tsv"
    conda:
        "../envs/whybox.yaml"
    resources:
        mem_mb=3000,
        runtime=120,
    params:
        dataset=lambda wildcards: dataset_entry(config, wildcards.dataset),
        kmeans=lambda wildcards: SPEX["matched"]["kmeans"].get(wildcards.dataset),
        in_paper=lambda wildcards: wildcards.dataset in SPEX["datasets"],
        settings=pick(SPEX, "max_rows", "neighbors", "neighbor_sweep", "seeds", "folds")
        | {"gammas": SPEX["matched"]["gammas"], "seed": SEED},
        code=code_of("explain_clusters"),
    script:
        "../scripts/explain_clusters.py"


rule measure_spex_growth:
    """Measure how SpEx's CPU time grows with the rows."""
    output:
        "<results>/records/spex/growth.parquet",
    log:
        "<results>/logs/measure_spex_growth.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings={"seed": SEED},
        code=code_of("measure_spex_growth"),
    script:
        "../scripts/measure_spex_growth.py"


datasets = list(dict.fromkeys([*SPEX["datasets"], *SPEX["suite"]]))
scores, partitions = [
    expand(f, dataset=present(config, datasets)) for f in rules.explain_clusters.output
]
in_paper = expand(rules.explain_clusters.output.scores, dataset=present(config, SPEX["datasets"]))
missing, paper, matched = (
    absent(config, datasets),
    SPEX["published"],
    list(SPEX["matched"]["kmeans"]),
)

STUDIES["spex"] = {
    "section": "SpEx and explainable clustering",
    "about": 'After Argov and Wagner, "SpEx: A Spectral Approach to Explainable Clustering".',
    "tables": [
        Recipe(
            tables.spex_quality,
            records=in_paper,
            absent=missing,
            published=paper["quality"],
            matched=matched,
        ),
        Recipe(tables.spex_summary, records=scores, absent=missing),
        Recipe(tables.spex_price, records=scores, absent=missing),
        Recipe(tables.spex_leaves, records=scores, absent=missing, published=paper["leaves"]),
        Recipe(
            tables.spex_neighbors, records=in_paper, absent=missing, published=paper["neighbors"]
        ),
        Recipe(tables.spex_refine, records=scores, absent=missing, suite=SPEX["suite"]),
    ],
    "figures": [
        Recipe(
            figures.spex_partitions,
            partitions=partitions,
            records=in_paper,
            absent=missing,
            seed=SEED,
        ),
        Recipe(figures.spex_scores, records=scores, absent=missing),
    ],
    "claims": Recipe(claims.spex_claims, records=scores, growth=rules.measure_spex_growth.output),
}
