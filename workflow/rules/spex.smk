# Explainable clustering: SpEx and its baselines, one job a dataset.

SPEX = config["spex"]
SPEX_RECORDS = f"{RECORDS}/spex/scores/{{dataset}}.parquet"
SPEX_PARTITIONS = f"{RECORDS}/spex/partitions/{{dataset}}.parquet"
SPEX_SPEED = f"{RECORDS}/speed/spex.parquet"

SPEX_INPUTS = {"records": expand(SPEX_RECORDS, dataset=present(SPEX["datasets"]))}
SPEX_ABSENT = {"absent": absent(SPEX["datasets"])}


rule spex_dataset:
    input:
        code=source_files("whybox.studies.spex.records"),
        files=lambda w: input_files(dataset_entry(config, w.dataset)),
    output:
        SPEX_RECORDS,
        SPEX_PARTITIONS,
    log:
        f"{LOGS}/spex/{{dataset}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=3000,
        runtime=120,
    params:
        call="whybox.studies.spex.records:run_dataset",
        dataset=lambda w: dataset_entry(config, w.dataset),
        seed=SEED,
        max_rows=SPEX["max_rows"],
        neighbors=SPEX["neighbors"],
        neighbor_sweep=SPEX["neighbor_sweep"],
        seeds=SPEX["seeds"],
        folds=SPEX["folds"],
        matched_kmeans=lambda w: plain_config(SPEX["matched"]["kmeans"].get(w.dataset)),
        gammas=SPEX["matched"]["gammas"],
    script:
        JOB


rule spex_speed:
    input:
        code=source_files("whybox.studies.spex.speed"),
    output:
        SPEX_SPEED,
    log:
        f"{LOGS}/speed/spex.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=4000,
        runtime=20,
    params:
        **SPEX["speed"],
        call="whybox.studies.spex.speed:spex_speed",
        seed=SEED,
    script:
        JOB


SPEED.append(SPEX_SPEED)
CLAIMS["spex"] = {
    "call": "whybox.studies.spex.claims:spex_claims",
    "inputs": SPEX_INPUTS,
    "params": {"seed": SEED},
}

table(
    "spex",
    "spex_quality",
    "whybox.studies.spex.tables:spex_quality",
    "Explainable clusterings, beside the SpEx paper's",
    "Trees with one leaf a class. ARI and AMI are against the true classes, and REF is the ARI "
    "against the reference; higher is better. See how much of its reference each tree keeps, and "
    "whether our figures are the paper's (its Tables 2 and 3).",
    SPEX_INPUTS,
    {
        **SPEX_ABSENT,
        "published": SPEX["published"]["quality"],
        "matched": list(SPEX["matched"]["kmeans"]),
    },
)
table(
    "spex",
    "spex_summary",
    "whybox.studies.spex.tables:spex_summary",
    "Shortfall from the best reference clustering",
    "How far each method's ARI and AMI fall below those of the dataset's best reference: the "
    "median over datasets, with quartiles. Lower is better. See how much is lost by the choice "
    "of reference, and how much more by the tree.",
    SPEX_INPUTS,
    SPEX_ABSENT,
)
table(
    "spex",
    "spex_price",
    "whybox.studies.spex.tables:spex_price",
    "The price of explainability",
    "The k-means or k-medians cost of a tree with k leaves, over the cost of its reference. "
    "At 1, explaining costs nothing. See which methods stay near it on every dataset.",
    SPEX_INPUTS,
    SPEX_ABSENT,
)
table(
    "spex",
    "spex_leaves",
    "whybox.studies.spex.tables:spex_leaves",
    "Trees with twice as many leaves as clusters",
    "With 2k leaves a cluster can be several boxes. See whether SpEx-Clique keeps up with ExKMC, "
    "which is built for this case (the paper's Table 6).",
    SPEX_INPUTS,
    {**SPEX_ABSENT, "published": SPEX["published"]["leaves"]},
)
table(
    "spex",
    "spex_neighbors",
    "whybox.studies.spex.tables:spex_neighbors",
    "SpEx-kNN by number of neighbors",
    "SpEx-kNN uses no reference, only a neighbor graph. See how much its clusters depend on the "
    "number of neighbors (the paper's Table 5).",
    SPEX_INPUTS,
    {**SPEX_ABSENT, "published": SPEX["published"]["neighbors"]},
)
table(
    "spex",
    "spex_refine",
    "whybox.studies.spex.tables:spex_refine",
    "Refitting SpEx's cuts",
    "REF of SpEx-Clique as grown and with refine=True, at the same number of leaves. See how much "
    "of the gain on the fitted rows remains on held-out ones.",
    SPEX_INPUTS,
    SPEX_ABSENT,
)
figure(
    "spex",
    "spex_partitions",
    "whybox.studies.spex.partitions_figure:spex_partitions",
    "Trees on two-dimensional data",
    "Each reference is followed by trees with one leaf a class, whose cuts are the lines. ARI is "
    "against the true classes. See which shapes a few axis-aligned cuts can follow.",
    {**SPEX_INPUTS, "partitions": expand(SPEX_PARTITIONS, dataset=present(SPEX["datasets"]))},
    {**SPEX_ABSENT, "seed": SEED},
)
figure(
    "spex",
    "spex_scores",
    "whybox.studies.spex.scores_figure:spex_scores",
    "Agreement of explainable clusterings with the true classes",
    "The first bar of each group is the untuned reference, and the others are its trees, as means "
    "over seeds. See how far each tree falls below its reference (the paper's Figure 3).",
    SPEX_INPUTS,
    SPEX_ABSENT,
)
