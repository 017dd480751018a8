# The LORE paper's study.

from whybox.studies.lore import plan as lore_plan

LORE = config["lore"]
LORE_DATASETS = present(LORE["datasets"]) or LORE["datasets"]
LORE_SETTINGS = lore_plan.lore_settings(config)
LORE_GROUPS = lore_plan.method_groups(config)
LORE_CODE = source_files("whybox.studies.lore.run")


rule lore_records:
    input:
        code=LORE_CODE,
        files=lambda w: input_files(*filter(None, LORE_GROUPS[w.group].values())),
        case=CASE,
    output:
        f"{RECORDS}/lore/neighborhoods/{{dataset}}/{{model}}/{{group}}.{{shard}}.parquet",
    log:
        f"{LOGS}/lore/neighborhoods/{{dataset}}/{{model}}/{{group}}.{{shard}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        call="whybox.studies.lore.run:neighborhood_records",
        methods=lambda w: LORE_GROUPS[w.group],
        settings=LORE_SETTINGS,
        rows=lambda w: lore_plan.shard_rows(LORE, int(w.shard)),
        seed=SEED,
    script:
        JOB


rule lore_stability_records:
    input:
        code=LORE_CODE,
        case=CASE,
    output:
        f"{RECORDS}/lore/stability/{{dataset}}/{{model}}.parquet",
    log:
        f"{LOGS}/lore/stability/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        call="whybox.studies.lore.run:stability_records",
        methods=LORE["stability"]["methods"],
        settings=LORE_SETTINGS,
        rows=LORE["stability"]["rows"],
        seeds=LORE["stability"]["seeds"],
        seed=SEED,
    script:
        JOB


rule lore_variant_records:
    input:
        code=LORE_CODE,
        case=CASE,
    output:
        f"{RECORDS}/lore/{{experiment,distances|sweeps}}/{{dataset}}/{{model}}.parquet",
    log:
        f"{LOGS}/lore/{{experiment}}/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        call="whybox.studies.lore.run:variant_records",
        variants=lambda w: lore_plan.variants(LORE, w.experiment),
        settings=LORE_SETTINGS,
        rows=lambda w: LORE[w.experiment]["rows"],
        seed=SEED,
    script:
        JOB


rule lore_2d_records:
    input:
        code=source_files("whybox.studies.lore.neighborhood_2d"),
    output:
        f"{RECORDS}/lore/neighborhood_2d.parquet",
    log:
        f"{LOGS}/lore/neighborhood_2d.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=5,
    params:
        call="whybox.studies.lore.neighborhood_2d:neighborhood_points",
        settings=LORE_SETTINGS,
        seed=SEED,
    script:
        JOB


LORE_RECORDS = [
    f"{RECORDS}/lore/neighborhoods/{dataset}/{model}/{group}.{shard}.parquet"
    for dataset in LORE_DATASETS
    for shard in lore_plan.shards(LORE, dataset_entry(config, dataset), SEED)
    for model in LORE["models"]
    for group in LORE_GROUPS
]
LORE_DISTANCES, LORE_SWEEPS = (
    expand(
        rules.lore_variant_records.output,
        experiment=experiment,
        dataset=lore_plan.focus(LORE | {"datasets": LORE_DATASETS}, experiment, "datasets"),
        model=lore_plan.focus(LORE, experiment, "models"),
    )
    for experiment in ("distances", "sweeps")
)

table(
    "lore",
    "black_boxes",
    "whybox.studies.black_boxes:black_boxes",
    "The black boxes",
    "Held-out quality of each model that is explained. Any surrogate mimics a constant model "
    "perfectly, so one is flagged.",
    {"quality": expand(QUALITY, dataset=LORE_DATASETS, model=LORE["models"])},
)
table(
    "lore",
    "lore_neighborhoods",
    "whybox.studies.lore.tables:neighborhoods",
    "LORE against other neighborhoods",
    "Each tree is scored on its own neighborhood, as in the paper. Read c-hit closely: it is the "
    "share of counterfactuals that do change the decision.",
    {"records": LORE_RECORDS},
    {"published": LORE["published"]["neighborhoods"]},
)
table(
    "lore",
    "lore_vs_global",
    "whybox.studies.lore.tables:versus_global",
    "Local trees against one global tree",
    "The global tree is fitted to the whole test split. Compare fidelity and depth.",
    {"records": LORE_RECORDS},
    {"published": LORE["published"]["global"]},
)
table(
    "lore",
    "lore_distances",
    "whybox.studies.lore.tables:distances",
    "LORE with three distances",
    "The same rows under each numeric distance. Alike rows here mean that the choice is minor.",
    {"records": LORE_DISTANCES},
    {"published": LORE["published"]["distances"]},
)
table(
    "lore",
    "lore_stability",
    "whybox.studies.lore.tables:stability",
    "Stability of LORE's rules",
    "The Jaccard index of the features that a row's rule uses under different seeds. At 1, the "
    "seed does not matter.",
    {
        "records": expand(
            rules.lore_stability_records.output, dataset=LORE_DATASETS, model=LORE["models"]
        )
    },
)
figure(
    "lore",
    "lore_parameters",
    "whybox.studies.lore.parameters_figure:draw",
    "Generations and neighborhood size",
    "Look for where fitness stops rising with G while the cost goes on.",
    {"records": LORE_SWEEPS},
)
figure(
    "lore",
    "lore_boxplots",
    "whybox.studies.lore.boxplots_figure:draw",
    "The spread behind the means",
    "Each neighborhood over all explained rows. Boxes span the quartiles, whiskers 5% to 95%, and "
    "a diamond is the mean.",
    {"records": LORE_RECORDS},
)
figure(
    "lore",
    "lore_neighborhood_2d",
    "whybox.studies.lore.neighborhood_figure:draw",
    "A random and a genetic neighborhood",
    "One row of two moons, and an SVM's boundary. See where each neighborhood spends its rows; a "
    "larger dot is a row that occurs more often.",
    {"points": rules.lore_2d_records.output},
)

CLAIMS["lore"] = {
    "call": "whybox.studies.lore.claims:claims",
    "inputs": {"records": LORE_RECORDS, "distances": LORE_DISTANCES, "sweeps": LORE_SWEEPS},
    "params": {},
}


rule lore_speed:
    input:
        code=source_files("whybox.studies.lore.speed"),
        cases=expand(CASE, dataset=LORE["speed"]["datasets"][-1:], model=["svm", "rf", "knn"]),
    output:
        f"{RECORDS}/speed/lore.parquet",
    log:
        f"{LOGS}/speed/lore.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores  # so that nothing else runs while it times
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        call="whybox.studies.lore.speed:measure",
        datasets=[dataset_entry(config, name) for name in LORE["speed"]["datasets"]],
        settings=LORE_SETTINGS,
        rows=LORE["speed"]["rows"],
        peer_rows=LORE["speed"]["peer_rows"],
        seed=SEED,
    script:
        JOB


SPEED += rules.lore_speed.output
