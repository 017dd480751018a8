# Rule explainers on equal terms.

from whybox.bench.studies.rules.methods import Leaderboard

RULES, KNOWN = config["rules"], config["rules"]["recovery"]
LEADERBOARDS = {name: Leaderboard(config, name) for name in ("leaderboard", "suite")}
SELECTED, SUITE = LEADERBOARDS.values()
ABLATION = RULES | RULES["ablation"]
ABLATION_SETTINGS = {"sizes": pick(ABLATION, "precision", "rows_per_class", "seeds"), "seed": SEED}


use rule make_records as explain_with_rules with:
    """Explain the common test rows with a group of methods, and score the rules on fresh samples."""
    input:
        trained=trained,
    output:
        "<results>/records/rules/{board}/{dataset}/{model}{split}/{group}.parquet",
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        function="whybox.bench.studies.rules.run.leaderboard_records",
        methods=lambda wildcards: LEADERBOARDS[wildcards.board].groups[wildcards.group],
        sizes=lambda wildcards: LEADERBOARDS[wildcards.board].sizes,
        roles=immutable,
        seed=SEED,


use rule make_records as vary_precision with:
    """Explain the suite's rows again, asking each method for other precisions."""
    input:
        trained=trained,
    output:
        "<results>/records/rules/frontier/{dataset}/{model}{split}/{group}.parquet",
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        function="whybox.bench.studies.rules.run.frontier_records",
        methods=lambda wildcards: SUITE.adjustable[wildcards.group],
        precisions=SUITE.other_precisions,
        sizes=SUITE.sizes,
        roles=immutable,
        seed=SEED,


use rule make_records as score_with_own_metric with:
    """Take a user's measure of the stored explanations."""
    input:
        trained=trained,
        records=lambda wildcards: expand(
            rules.explain_with_rules.output,
            **wildcards,
            group=list(LEADERBOARDS[wildcards.board].groups),
        ),
    output:
        "<results>/records/rules/{board}_metrics/{dataset}/{model}{split}/{metric}.parquet",
    params:
        function="whybox.bench.studies.rules.run.metric_records",
        name=lambda wildcards: wildcards.metric,
        metric=lambda wildcards: OWN["metrics"][wildcards.metric],
        timeout=RULES["timeout"],


use rule make_records as recover_known_rules with:
    """Explain black boxes that are rule sets, whose true reasons are known."""
    output:
        "<results>/records/rules/recovery/{group}.parquet",
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        function="whybox.bench.studies.rules.run.recovery_records",
        boxes=KNOWN["rule_sets"],
        methods=lambda wildcards: SELECTED.groups[wildcards.group],
        sizes={key: KNOWN.get(key, size) for key, size in SELECTED.sizes.items()},
        seed=SEED,


use rule make_records as ablate_search with:
    """Explain the same rows with each stage of the certified search switched off."""
    input:
        trained=lambda wildcards: trained(wildcards, ABLATION["models"]),
    output:
        "<results>/records/rules/ablation/{dataset}/{models}.parquet",
    params:
        **ABLATION_SETTINGS,
        function="whybox.bench.studies.rules.ablation.ablation_records",
        roles=immutable,


use rule make_records as ablate_search_on_formulas with:
    """The same, on synthetic black boxes that are hard for a plain search."""
    output:
        "<results>/records/rules/ablation_synthetic.parquet",
    params:
        **ABLATION_SETTINGS,
        function="whybox.bench.studies.rules.ablation.synthetic_records",
        names=ABLATION["synthetic"],


selected_jobs = usable(RULES), SELECTED.models, RULES["splits"]
suite_jobs = usable(SUITE.section), SUITE.models, SUITE.section["splits"]
frontier_jobs = usable(SUITE.section), SUITE.frontier_models, SUITE.section["splits"]
rules_of = partial(per_model, rules.explain_with_rules.output)
metrics_of = partial(per_model, rules.score_with_own_metric.output, metric=list(OWN["metrics"]))
explained = rules_of(*selected_jobs, board="leaderboard", group=list(SELECTED.groups))
suite = rules_of(*suite_jobs, board="suite", group=list(SUITE.groups))
curves = rules_of(*frontier_jobs, board="suite", group=list(SUITE.groups))
curves += per_model(rules.vary_precision.output, *frontier_jobs, group=list(SUITE.adjustable))
metrics = metrics_of(*selected_jobs, board="leaderboard")
suite_metrics = metrics_of(*suite_jobs, board="suite")
recovered = expand(rules.recover_known_rules.output, group=list(SELECTED.groups))
lime = per_model(rules.explain_with_lime.output, usable(RULES), among(["rf"], RULES["models"]))
ablated = per_model(rules.ablate_search.output, usable(ABLATION), ABLATION["models"])
ablated += rules.ablate_search_on_formulas.output if ABLATION["synthetic"] else []
own = [*OWN["neighborhoods"], *OWN["rules"]]


use rule draw_figure as rule_frontier_figure with:
    input:
        records=curves,
    output:
        figure("rule_frontier"),
    params:
        own=own,


use rule draw_figure as rule_ranks with:
    input:
        records=suite,
    output:
        figure("rule_ranks"),
    params:
        own=own,


use rule draw_figure as rule_tradeoff with:
    input:
        records=explained,
    output:
        figure("rule_tradeoff"),
    params:
        precision=RULES["precision"],
        own=own,


use rule make_table as rule_suite with:
    input:
        records=suite,
        metrics=suite_metrics,
    output:
        table("rule_suite"),


use rule make_table as rule_frontier with:
    input:
        rules.rule_frontier_figure.output,  # the target builds both
        records=curves,
    output:
        table("rule_frontier"),


use rule make_table as rule_comparison with:
    input:
        selected=explained,
        metrics=metrics,
        suite=suite,
        suite_metrics=suite_metrics,
    output:
        table("rule_comparison"),
    params:
        empty=lacks_pairs(SELECTED.groups),


use rule make_table as rule_leaderboard with:
    input:
        records=explained,
        metrics=metrics,
    output:
        table("rule_leaderboard"),


use rule make_table as rule_recovery with:
    input:
        records=recovered if KNOWN["rule_sets"] else [],
    output:
        table("rule_recovery"),


use rule make_table as rule_ablation with:
    input:
        records=ablated if "certified" in SELECTED.groups else [],
    output:
        table("rule_ablation"),


use rule make_table as rule_examples with:
    input:
        records=explained,
        lime=lime,
    output:
        table("rule_examples"),


use rule make_records as rules_claims with:
    input:
        records=explained,
        suite=suite,
        curves=curves,
    output:
        "<results>/records/claims/rules.parquet",
    params:
        function="whybox.bench.studies.rules.claims.claims",


rule rules:
    """Certified rules

    Rule explainers, ours among them, scored on common ground.
    """
    input:
        files_of("rules"),
    params:
        note=not_downloaded(RULES["datasets"]),
