# The LORE paper's study: its genetic neighborhood against others, its rivals and its parameters.

from itertools import product

from whybox.bench.baselines import NEIGHBORHOOD_BASELINES
from whybox.bench.studies.lore.names import DISTANCES_ON

LORE, LORE_SETTINGS = config["lore"], {"settings": lore_settings(config), "seed": SEED}
LORE_PAPER, DRAFT = ran_on("lore"), LORE["published"]
PAPER_CELLS = list(product(*LORE_PAPER.values()))
SHARDS = {
    (dataset, model): lore_shards(dataset, (dataset, model) in PAPER_CELLS)
    for dataset, model in product(usable(LORE), LORE["models"])
}
ANCHOR = LORE["anchor"] | pick(config["rules"]["anchor"], "max_queries")
# Our neighborhoods share a job. Each of the user's has its own.
NEIGHBORHOODS = {BUILT_IN: dict.fromkeys(["lore", *NEIGHBORHOOD_BASELINES, "global"])}
NEIGHBORHOODS |= {name: {name: plugin} for name, plugin in OWN["neighborhoods"].items()}
VARIANTS = {
    "distances": [{"distance": name} for name in ("cosine", "minmax", "neuclid")],
    "engines": [{"engine": name} for name in ("array", "deap")],
    "sweeps": [
        {"swept": k, k: value} for k in ("generations", "size") for value in LORE["sweeps"][k]
    ],
}
VARIED_MODELS = {name: among(LORE[name]["models"], LORE["models"]) for name in VARIANTS}


use rule make_records as explain_with_lore with:
    """Explain a shard of test rows with each neighborhood, and score the explanations."""
    input:
        trained=trained,
    output:
        "<results>/records/lore/neighborhoods/{dataset}/{model}{split}/{group}.{shard}.parquet",
    params:
        **LORE_SETTINGS,
        function="whybox.bench.studies.lore.run.neighborhood_records",
        methods=lambda wildcards: NEIGHBORHOODS[wildcards.group],
        rows=lambda wildcards: SHARDS[wildcards.dataset, wildcards.model][int(wildcards.shard)],


use rule make_records as repeat_lore with:
    """Explain the same rows under several seeds, and measure how stable their rules are."""
    input:
        trained=lambda wildcards: trained(wildcards, LORE["models"]),
    output:
        "<results>/records/lore/stability/{dataset}/{models}{split}.parquet",
    params:
        **LORE_SETTINGS | LORE["stability"],
        function="whybox.bench.studies.lore.run.stability_records",


use rule make_records as vary_lore with:
    """Explain the same rows under other distances, engines, or generations and sizes."""
    input:
        trained=lambda wildcards: trained(wildcards, VARIED_MODELS[wildcards.varied]),
    output:
        "<results>/records/lore/{varied}/{dataset}/{models}{split}.parquet",
    wildcard_constraints:
        varied="distances|engines|sweeps",
    params:
        **LORE_SETTINGS,
        function="whybox.bench.studies.lore.run.variant_records",
        variants=lambda wildcards: VARIANTS[wildcards.varied],
        rows=lambda wildcards: LORE[wildcards.varied]["rows"],


use rule make_records as explain_with_lime with:
    """Fit LIME and LORE to the same rows, and score each on its own sample and on fresh rows."""
    input:
        trained=trained,
    output:
        "<results>/records/lore/lime/{dataset}/{model}{split}.parquet",
    params:
        **LORE_SETTINGS,
        function="whybox.bench.studies.lore.rivals.lime_records",
        rows=LORE["lime"]["rows"],


use rule make_records as explain_with_anchor with:
    """Explain the same rows with Anchor and LORE, under several seeds."""
    input:
        trained=trained,
    output:
        "<results>/records/lore/anchor/{dataset}/{model}{split}.parquet",
    resources:
        mem_mb=3000,
    params:
        **LORE_SETTINGS | pick(ANCHOR, "rows_per_class", "seeds", "max_queries"),
        function="whybox.bench.studies.lore.rivals.anchor_records",


use rule make_records as explain_with_opt with:
    """Find counterfactuals with LORE, with the authors' `opt` and with ours."""
    input:
        trained=trained,
    output:
        "<results>/records/lore/opt/{dataset}/{model}{split}.parquet",
    params:
        **LORE_SETTINGS | pick(LORE["opt"], "rows"),
        function="whybox.bench.studies.lore.rivals.opt_records",


use rule make_records as follow_lore_protocol with:
    """Run the paper's experiments again, taking on one by one what the authors' code does."""
    input:
        trained=trained,
    output:
        "<results>/records/lore/protocol/{dataset}/{model}{split}.parquet",
    resources:
        mem_mb=3000,
    params:
        **LORE_SETTINGS,
        function="whybox.bench.studies.lore.protocol.protocol_records",
        sizes=pick(LORE["protocol"], "rows", "lime_rows", "slow_rows"),
        anchor=pick(ANCHOR | LORE["protocol"], "rows_per_class", "seeds", "max_queries"),
        experiments=lambda wildcards: ["opt"] * (wildcards.dataset in DRAFT["opt"])
        + ["distances"] * (wildcards.dataset == DISTANCES_ON),


use rule make_records as explain_formulas with:
    """Train each black box on a synthetic set, and explain its rows with each neighborhood."""
    output:
        "<results>/records/lore/synthetic/{dataset}/{models}.parquet",
    params:
        **LORE_SETTINGS | pick(LORE["synthetic"], "rows", "seeds"),
        function="whybox.bench.studies.lore.formulas.synthetic_records",
        dataset=lambda wildcards: data_entry(config, wildcards.dataset, "expected"),
        black_boxes=lambda wildcards: [
            model_entry(config, name) for name in models_of(wildcards, LORE["models"])
        ],


use rule make_records as sample_two_moons with:
    """Draw a random and a genetic neighborhood round one row of two moons."""
    output:
        "<results>/records/lore/neighborhood_2d.parquet",
    params:
        **LORE_SETTINGS,
        function="whybox.bench.studies.lore.run.neighborhood_points",


explained = [
    file
    for (dataset, model), shards in SHARDS.items()
    for file in per_model(
        rules.explain_with_lore.output,
        [dataset],
        [model],
        LORE["splits"],
        shard=range(len(shards)),
        group=list(NEIGHBORHOODS),
    )
]
distances, engines, sweeps = [of_experiment(rules.vary_lore, key, varied=key) for key in VARIANTS]
RIVALS = {
    "lime": of_experiment(rules.explain_with_lime, "lime"),
    "anchor": of_experiment(rules.explain_with_anchor, "anchor"),
    "opt": of_experiment(rules.explain_with_opt, "opt"),
}
protocol = per_model(
    rules.follow_lore_protocol.output,
    *(
        [name for name in LORE["protocol"][key] if name in LORE[key] and name in LORE_PAPER[key]]
        for key in ("datasets", "models")
    ),
    LORE["splits"],
)
trainable = [name for name in LORE["models"] if "file" not in config["models"][name]]
synthetic = extra(
    *(section["synthetic"]["datasets"] for section in (LORE, SHIPPED["lore"])),
    wanted=set(LORE["datasets"]) & set(LORE_PAPER["datasets"]),
)
formulas = per_model(rules.explain_formulas.output, synthetic, trainable)
every_model = usable(LORE), LORE["models"], LORE["splits"]
BESIDE_THE_DRAFT = {"paper": LORE_PAPER, "published": DRAFT}


use rule make_table as black_boxes with:
    input:
        quality=per_model(rules.train.output.quality, *every_model),
    output:
        table("black_boxes"),


use rule make_table as lore_neighborhoods with:
    input:
        records=explained,
    output:
        table("lore_neighborhoods"),
    params:
        **BESIDE_THE_DRAFT,


use rule make_table as lore_vs_global with:
    input:
        records=explained,
    output:
        table("lore_vs_global"),
    params:
        **BESIDE_THE_DRAFT,


use rule make_table as lore_distances with:
    input:
        records=distances,
    output:
        table("lore_distances"),
    params:
        **BESIDE_THE_DRAFT,


use rule make_table as lore_vs_lime with:
    input:
        "<results>/figures/lore_vs_lime.png",  # the target builds both
        records=RIVALS["lime"],
    output:
        table("lore_vs_lime"),
    params:
        **BESIDE_THE_DRAFT,


use rule make_table as lore_vs_anchor with:
    input:
        records=RIVALS["anchor"],
    output:
        table("lore_vs_anchor"),


use rule make_table as lore_vs_opt with:
    input:
        records=RIVALS["opt"],
    output:
        table("lore_vs_opt"),
    params:
        **BESIDE_THE_DRAFT,


use rule make_table as lore_protocol with:
    input:
        **RIVALS,
        records=protocol,
        distances=distances,
    output:
        table("lore_protocol"),
    params:
        **BESIDE_THE_DRAFT,
        function="whybox.bench.studies.lore.gaps.lore_protocol",


use rule make_table as lore_synthetic with:
    input:
        records=formulas,
    output:
        table("lore_synthetic"),


use rule make_table as lore_engines with:
    input:
        records=engines,
    output:
        table("lore_engines"),


use rule make_table as lore_stability with:
    input:
        records=per_model(rules.repeat_lore.output, *every_model),
    output:
        table("lore_stability"),


use rule draw_figure as lore_parameters with:
    input:
        records=sweeps,
    output:
        figure("lore_parameters"),


use rule draw_figure as lore_boxplots with:
    input:
        records=explained,
    output:
        figure("lore_boxplots"),
    params:
        own=list(OWN["neighborhoods"]),
        paper=LORE_PAPER,


use rule draw_figure as lore_vs_lime_figure with:
    input:
        records=RIVALS["lime"],
    output:
        figure("lore_vs_lime"),


use rule draw_figure as lore_neighborhood_2d with:
    input:
        points=rules.sample_two_moons.output,
    output:
        figure("lore_neighborhood_2d"),


use rule make_records as lore_claims with:
    input:
        **RIVALS,
        records=explained,
        distances=distances,
        sweeps=sweeps,
    output:
        "<results>/records/claims/lore.parquet",
    params:
        **BESIDE_THE_DRAFT,
        function="whybox.bench.studies.lore.claims.claims",


use rule make_records as compare_with_lore with:
    """Set each published figure beside ours."""
    input:
        **pick(RIVALS, "lime", "opt"),
        neighborhoods=explained,
        distances=distances,
    output:
        "<results>/records/published/lore.parquet",
    params:
        **BESIDE_THE_DRAFT,
        function="whybox.bench.studies.lore.draft.compared",


rule lore:
    """LORE

    After Guidotti et al., "Local Rule-Based Explanations of Black Box Decision Systems".
    """
    input:
        files_of("lore"),
    params:
        note=not_downloaded(LORE["datasets"]),
