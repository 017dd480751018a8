# The WISCA study. Attributions are stored, so a change of consensus function recomputes none.

WISCA = config["wisca"]
WISCA_METHODS = config["methods"]["attributions"]
WISCA_DATASETS = present(WISCA["datasets"]) if WISCA["models"] else []
WISCA_GROUP = {
    name: "paper-style" if "synthetic" in config["datasets"][name] else "real"
    for name in WISCA["datasets"]
} | dict.fromkeys(WISCA["hard"], "hard")

WISCA_CASES = f"{RECORDS}/wisca/cases/{{dataset}}/{{model}}.parquet"
WISCA_MEMBERS = f"{RECORDS}/wisca/attributions/{{dataset}}/{{model}}.parquet"
WISCA_PLUGIN = f"{RECORDS}/wisca/attributions/{{dataset}}/{{model}}/{{method}}.parquet"
WISCA_SCORED = f"{RECORDS}/wisca/{{part}}/{{dataset}}.parquet"
WISCA_CASE = {
    "dataset": lambda w: dataset_entry(config, w.dataset),
    "model": lambda w: model_entry(config, w.model),
    "seeds": lambda w: list(range(SEED, SEED + WISCA["seeds"][WISCA_GROUP.get(w.dataset, "real")])),
    "rows": WISCA["rows"],
    "samples": WISCA["samples"],
}


rule wisca_attribute:
    input:
        code=source_files("whybox.studies.wisca.attribute"),
        files=lambda w: input_files(dataset_entry(config, w.dataset), model_entry(config, w.model)),
    output:
        WISCA_CASES,
        WISCA_MEMBERS,
    log:
        f"{LOGS}/wisca/attribute/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=20,
    params:
        **WISCA_CASE,
        call="whybox.studies.wisca.attribute:attribute",
        explainers=list(WISCA["panel"]),
    script:
        JOB


rule wisca_attribute_with_plugin:
    input:
        code=source_files("whybox.studies.wisca.attribute"),
        files=lambda w: input_files(
            dataset_entry(config, w.dataset), model_entry(config, w.model), WISCA_METHODS[w.method]
        ),
    output:
        WISCA_PLUGIN,
    log:
        f"{LOGS}/wisca/attribute/{{dataset}}/{{model}}/{{method}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        **WISCA_CASE,
        call="whybox.studies.wisca.attribute:attribute_with_plugin",
        name=lambda w: w.method,
        address=lambda w: WISCA_METHODS[w.method],
    script:
        JOB


rule wisca_score:
    input:
        code=source_files("whybox.studies.wisca.scoring"),
        files=input_files(*config["methods"]["consensus"].values()),
        cases=expand(WISCA_CASES, model=WISCA["models"], allow_missing=True),
        members=expand(WISCA_MEMBERS, model=WISCA["models"], allow_missing=True)
        + expand(
            WISCA_PLUGIN, model=WISCA["models"], method=list(WISCA_METHODS), allow_missing=True
        ),
    output:
        expand(WISCA_SCORED, part=["measures", "scores", "agreement"], allow_missing=True),
    log:
        f"{LOGS}/wisca/score/{{dataset}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        call="whybox.studies.wisca.scoring:score_dataset",
        group=lambda w: WISCA_GROUP[w.dataset],
        panel=[*WISCA["panel"], *(WISCA_METHODS if WISCA["plugins_join_panel"] else [])],
        plugins=plain_config(config["methods"]["consensus"]),
        alpha=WISCA["alpha"],
    script:
        JOB


rule wisca_speed:
    input:
        code=source_files("whybox.studies.wisca.speed"),
    output:
        f"{RECORDS}/speed/wisca.parquet",
    log:
        f"{LOGS}/speed/wisca.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        **plain_config(WISCA["speed"]),
        call="whybox.studies.wisca.speed:consensus_speed",
        seed=SEED,
    script:
        JOB


WISCA_MEASURES, WISCA_SCORES, WISCA_AGREEMENT = (
    {part: expand(WISCA_SCORED, part=part, dataset=WISCA_DATASETS)}
    for part in ["measures", "scores", "agreement"]
)
WISCA_ABSENT = {"absent": absent(WISCA["datasets"])}

SPEED.append(f"{RECORDS}/speed/wisca.parquet")
CLAIMS["wisca"] = {
    "call": "whybox.studies.wisca.claims:wisca_claims",
    "inputs": WISCA_MEASURES | WISCA_SCORES,
    "params": {"findings": plain_config(WISCA["published"]["findings"])},
}

table(
    "wisca",
    "wisca_models",
    "whybox.studies.wisca.tables:models_table",
    "The models that the explainers explain",
    "Held-out quality, as the mean and deviation over seeds. An explainer can only find the "
    "expected features as well as its model has learnt them, so read the other tables beside this.",
    inputs={"cases": expand(WISCA_CASES, dataset=WISCA_DATASETS, model=WISCA["models"])},
    params=WISCA_ABSENT,
)
table(
    "wisca",
    "wisca_hit_rate",
    "whybox.studies.wisca.tables:leaderboard",
    "How well each method finds the expected features",
    "The hit rate is 1 when the k expected features take the top k ranks, and early ranks count "
    "most. Consensus functions come first, then single explainers. Signed is as the WISCA authors "
    "run a function; the others use magnitudes. Intervals are over models and seeds. Compare each "
    "consensus with the best single explainer, above all on the hard sets.",
    inputs=WISCA_MEASURES,
    params={"shown": ["hit_rate", "precision_at_k"], **WISCA_ABSENT},
)
table(
    "wisca",
    "wisca_separation",
    "whybox.studies.wisca.tables:leaderboard",
    "The gap between expected features and the rest",
    "The lowest score of an expected feature less the highest of any other, with scores scaled to "
    "[0, 1]. Above 0, one threshold parts them. It tells apart methods whose hit rates are equal.",
    inputs=WISCA_MEASURES,
    params={"shown": ["separation"], **WISCA_ABSENT},
)
table(
    "wisca",
    "wisca_agreement",
    "whybox.studies.wisca.tables:agreement_table",
    "How closely each consensus follows each explainer",
    "Means over datasets, models and seeds. A Spearman correlation of 1, or a Jensen-Shannon "
    "divergence of 0, is full agreement. The last two parts show how faithful each explainer "
    "proved, and the weight that this earned it.",
    inputs=WISCA_AGREEMENT | WISCA_MEASURES,
    params=WISCA_ABSENT,
)
table(
    "wisca",
    "wisca_vs_linear",
    "whybox.studies.wisca.tables:linear_table",
    "Consensus against the coefficients of a linear model",
    "The linear yardstick ranks features by their coefficients on standardized inputs. The other "
    "columns are paired differences from it, with 95% intervals over models and seeds. Above 0, "
    "explaining a black box told more than fitting a line.",
    inputs=WISCA_MEASURES,
    params=WISCA_ABSENT,
)
table(
    "wisca",
    "wisca_ablation",
    "whybox.studies.wisca.tables:ablation_table",
    "What a consensus owes to its parts, and what misleads it",
    "WISCA without its scaling or its confidence factor, and every function on a tampered panel: "
    "with a random explainer, with a duplicate of its least faithful one, and with SHAP removed "
    "or its columns scrambled. Changes are paired, with 95% intervals. See whose hit rate moves.",
    inputs=WISCA_MEASURES,
    params=WISCA_ABSENT,
)
figure(
    "wisca",
    "wisca_rankings",
    "whybox.studies.wisca.rankings_figure:rankings_figure",
    "Every method's scores, with the expected features marked",
    "The expected features are starred, left of the red line, and the highest-scoring others "
    "follow. A good method is dark on the left and pale on the right. The first seed is shown.",
    inputs=WISCA_SCORES,
    params=WISCA_ABSENT,
)
figure(
    "wisca",
    "wisca_real",
    "whybox.studies.wisca.real_figure:real_figure",
    "The top features of the real datasets",
    "Bars are means over models and seeds, and dots are single models. A star marks an expected "
    "feature, such as the one that the paper reports. See whether it leads, and how far the "
    "models differ.",
    inputs=WISCA_SCORES,
    params=WISCA_ABSENT,
)
