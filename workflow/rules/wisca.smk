# The WISCA study. Attributions are stored, so a change of consensus function recomputes none.

from whybox.bench.studies.wisca import claims, figures, tables

WISCA, ATTRIBUTORS = config["wisca"], list(OWN["attributions"])
CONSENSUS = {
    "panel": WISCA["panel"] + (ATTRIBUTORS if WISCA["plugins_join_panel"] else []),
    "plugins": OWN["consensus"],
    "alpha": WISCA["alpha"],
}


rule attribute:
    """For each seed, train the models and store what the panel of explainers says of them."""
    input:
        unpack(wisca_inputs),
    output:
        cases="<results>/records/{board}/cases/{dataset}/{model}.parquet",
        members="<results>/records/{board}/attributions/{dataset}/{model}.parquet",
    log:
        "<results>/logs/attribute/{board}/{dataset}/{model}.log",
    benchmark:
        "<results>/benchmarks/attribute/{board}/{dataset}/{model}.tsv"
    wildcard_constraints:
        board="wisca|wisca/suite",
    conda:
        "../envs/whybox.yaml"
    resources:
        runtime=60,
    params:
        models=wisca_models,
        settings=wisca_settings,
        explainers=WISCA["panel"],
        code=lambda wildcards: code_of(
            "attribute_with_panel", *(model.get("estimator") for model in wisca_models(wildcards))
        ),
    script:
        "../scripts/attribute_with_panel.py"


rule attribute_with_own_method:
    """The same for a user's method, on the same models and rows."""
    input:
        unpack(wisca_inputs),
    output:
        "<results>/records/{board}/attributions/{dataset}/{model}/{name}.parquet",
    log:
        "<results>/logs/attribute_with_own_method/{board}/{dataset}/{model}/{name}.log",
    benchmark:
        "<results>/benchmarks/attribute_with_own_method/{board}/{dataset}/{model}/{name}.tsv"
    wildcard_constraints:
        board="wisca|wisca/suite",
    conda:
        "../envs/whybox.yaml"
    resources:
        runtime=120,
    params:
        models=wisca_models,
        settings=wisca_settings,
        address=lambda wildcards: OWN["attributions"][wildcards.name],
        code=lambda wildcards: code_of(
            "attribute_with_own_method",
            OWN["attributions"][wildcards.name],
            *(model.get("estimator") for model in wisca_models(wildcards)),
        ),
    script:
        "../scripts/attribute_with_own_method.py"


rule score_consensus:
    """Combine a dataset's attributions in every way, and score each against the expected features."""
    input:
        unpack(lambda wildcards: attributions("wisca", wildcards.dataset, sharing(WISCA["models"]))),
    output:
        measures="<results>/records/wisca/measures/{dataset}.parquet",
        scores="<results>/records/wisca/scores/{dataset}.parquet",
        agreement="<results>/records/wisca/agreement/{dataset}.parquet",
    log:
        "<results>/logs/score_consensus/{dataset}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        group=lambda wildcards: wisca_group(wildcards.dataset),
        settings=CONSENSUS,
        code=code_of("score_consensus", *OWN["consensus"].values()),
    script:
        "../scripts/score_consensus.py"


rule judge_rankings:
    """On the suite, where no features are expected, judge each ranking by what the model does."""
    input:
        unpack(lambda wildcards: attributions("wisca/suite", wildcards.dataset, wildcards.model)),
        models=trained,
    output:
        "<results>/records/wisca/suite/quality/{dataset}/{model}.parquet",
    log:
        "<results>/logs/judge_rankings/{dataset}/{model}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=CONSENSUS | {"metrics": OWN["ranking_metrics"]},
        code=code_of("judge_rankings", *OWN["consensus"].values(), *OWN["ranking_metrics"].values()),
    script:
        "../scripts/judge_rankings.py"


datasets, suite = present(config, WISCA["datasets"]) if WISCA["models"] else [], WISCA["suite"]
cases = per_model(rules.attribute.output.cases, datasets, sharing(WISCA["models"]), board="wisca")
measures, scores, agreement = [expand(f, dataset=datasets) for f in rules.score_consensus.output]
quality = per_model(
    rules.judge_rankings.output, present(config, suite["datasets"]), suite["models"]
)
missing = absent(config, WISCA["datasets"])

STUDIES["wisca"] = {
    "section": "WISCA and consensus",
    "about": 'After Banegas-Luna et al., "WISCA: A Consensus-Based Approach to Harmonizing '
    'Interpretability in Tabular Datasets".',
    "tables": [
        Recipe(tables.wisca_models, cases=cases, absent=missing),
        Recipe(
            tables.wisca_hit_rate,
            measures=measures,
            shown=["hit_rate", "precision_at_k"],
            absent=missing,
        ),
        Recipe(tables.wisca_separation, measures=measures, shown=["separation"], absent=missing),
        Recipe(tables.wisca_agreement, agreement=agreement, measures=measures, absent=missing),
        Recipe(tables.wisca_vs_linear, measures=measures, absent=missing),
        Recipe(tables.wisca_ablation, measures=measures, absent=missing),
        Recipe(
            tables.wisca_real_quality, quality=quality, absent=absent(config, suite["datasets"])
        ),
    ],
    "figures": [
        Recipe(figures.wisca_rankings, scores=scores, absent=missing),
        Recipe(figures.wisca_real, scores=scores, absent=missing),
    ],
    "claims": Recipe(
        claims.wisca_claims,
        measures=measures,
        scores=scores,
        findings=WISCA["published"]["findings"],
        quality=quality,
    ),
}
