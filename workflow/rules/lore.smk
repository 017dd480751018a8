# The LORE paper's study: its genetic neighborhood against others, and its parameters.

from whybox.bench.baselines import NEIGHBORHOOD_BASELINES
from whybox.bench.studies.lore import claims, figures, tables

LORE, LORE_SETTINGS = config["lore"], {"settings": lore_settings(config), "seed": SEED}
SHARDS = {dataset: lore_shards(dataset) for dataset in usable(LORE)}
# Our neighborhoods share a job. Each of the user's has its own.
NEIGHBORHOODS = {BUILT_IN: dict.fromkeys(["lore", *NEIGHBORHOOD_BASELINES, "global"])}
NEIGHBORHOODS |= {name: {name: plugin} for name, plugin in OWN["neighborhoods"].items()}
VARIANTS = {
    "distances": [{"distance": name} for name in ("cosine", "minmax", "neuclid")],
    "sweeps": [
        {"swept": k, k: value} for k in ("generations", "size") for value in LORE["sweeps"][k]
    ],
}
VARIED_MODELS = {name: among(LORE[name]["models"], LORE["models"]) for name in VARIANTS}


rule explain_with_lore:
    """Explain a shard of test rows with each neighborhood, and score the explanations."""
    input:
        models=trained,
    output:
        "<results>/records/lore/neighborhoods/{dataset}/{model}/{group}.{shard}.parquet",
    log:
        "<results>/logs/explain_with_lore/{dataset}/{model}/{group}.{shard}.log",
    benchmark:
        "<results>/benchmarks/explain_with_lore/{dataset}/{model}/{group}.{shard}.tsv"
    conda:
        "../envs/whybox.yaml"
    params:
        methods=lambda wildcards: NEIGHBORHOODS[wildcards.group],
        rows=lambda wildcards: SHARDS[wildcards.dataset][int(wildcards.shard)],
        settings=LORE_SETTINGS,
        code=lambda wildcards: code_of(
            "explain_with_lore", *NEIGHBORHOODS[wildcards.group].values()
        ),
    script:
        "../scripts/explain_with_lore.py"


rule repeat_lore:
    """Explain the same rows under several seeds, and measure how stable their rules are."""
    input:
        models=lambda wildcards: trained(wildcards, LORE["models"]),
    output:
        "<results>/records/lore/stability/{dataset}/{model}.parquet",
    log:
        "<results>/logs/repeat_lore/{dataset}/{model}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=LORE_SETTINGS | LORE["stability"],
        code=code_of("repeat_lore"),
    script:
        "../scripts/repeat_lore.py"


rule vary_lore:
    """Explain the same rows under other distances, or other generations and sizes."""
    input:
        models=lambda wildcards: trained(wildcards, VARIED_MODELS[wildcards.varied]),
    output:
        "<results>/records/lore/{varied}/{dataset}/{model}.parquet",
    log:
        "<results>/logs/vary_lore/{varied}/{dataset}/{model}.log",
    wildcard_constraints:
        varied="distances|sweeps",
    conda:
        "../envs/whybox.yaml"
    params:
        variants=lambda wildcards: VARIANTS[wildcards.varied],
        settings=lambda wildcards: LORE_SETTINGS | pick(LORE[wildcards.varied], "rows"),
        code=code_of("vary_lore"),
    script:
        "../scripts/vary_lore.py"


rule sample_two_moons:
    """Draw a random and a genetic neighborhood round one row of two moons."""
    output:
        "<results>/records/lore/neighborhood_2d.parquet",
    log:
        "<results>/logs/sample_two_moons.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=LORE_SETTINGS,
        code=code_of("sample_two_moons"),
    script:
        "../scripts/sample_two_moons.py"


explained = [
    file
    for dataset, shards in SHARDS.items()
    for shard in range(len(shards))
    for file in per_model(
        rules.explain_with_lore.output,
        [dataset],
        LORE["models"],
        group=list(NEIGHBORHOODS),
        shard=shard,
    )
]
distances, sweeps = [
    per_model(
        rules.vary_lore.output,
        among(LORE[name]["datasets"], usable(LORE)),
        sharing(models),
        varied=name,
    )
    for name, models in VARIED_MODELS.items()
]
quality = per_model(rules.train.output.quality, usable(LORE), LORE["models"])
repeats = per_model(rules.repeat_lore.output, usable(LORE), sharing(LORE["models"]))
note, paper = not_downloaded(LORE), LORE["published"]

STUDIES["lore"] = {
    "section": "LORE",
    "about": 'After Guidotti et al., "Local Rule-Based Explanations of Black Box Decision Systems".',
    "tables": [
        Recipe(tables.black_boxes, note, quality=quality),
        Recipe(
            tables.lore_neighborhoods, note, records=explained, published=paper["neighborhoods"]
        ),
        Recipe(tables.lore_vs_global, note, records=explained, published=paper["global"]),
        Recipe(tables.lore_distances, note, records=distances, published=paper["distances"]),
        Recipe(tables.lore_stability, note, records=repeats),
    ],
    "figures": [
        Recipe(figures.lore_parameters, note, records=sweeps),
        Recipe(figures.lore_boxplots, note, records=explained, own=list(OWN["neighborhoods"])),
        Recipe(figures.lore_neighborhood_2d, note, points=rules.sample_two_moons.output),
    ],
    "claims": Recipe(claims.claims, records=explained, distances=distances, sweeps=sweeps),
}
