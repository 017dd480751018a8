# Rule explainers on equal terms, and the LORE paper's comparison with LIME and Anchor.

from whybox.bench.studies.rules import claims, figures, tables
from whybox.bench.studies.rules.methods import Leaderboard, plugins_of

RULES, KNOWN = config["rules"], config["rules"]["recovery"]
LEADERBOARDS = {name: Leaderboard(config, name) for name in ("leaderboard", "suite")}
SELECTED, SUITE = LEADERBOARDS.values()
ABLATION = RULES | RULES["ablation"]
ABLATION_SETTINGS = {"sizes": pick(ABLATION, "precision", "rows_per_class", "seeds"), "seed": SEED}


rule explain_with_rules:
    """Explain the common test rows with a group of methods, and score the rules on fresh samples."""
    input:
        models=trained,
    output:
        "<results>/records/rules/{board}/{dataset}/{model}/{group}.parquet",
    log:
        "<results>/logs/explain_with_rules/{board}/{dataset}/{model}/{group}.log",
    benchmark:
        "<results>/benchmarks/explain_with_rules/{board}/{dataset}/{model}/{group}.tsv"
    wildcard_constraints:
        board="leaderboard|suite",
    conda:
        "../envs/whybox.yaml"
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        methods=lambda wildcards: LEADERBOARDS[wildcards.board].groups[wildcards.group],
        sizes=lambda wildcards: LEADERBOARDS[wildcards.board].sizes,
        seed=SEED,
        code=lambda wildcards: code_of(
            "explain_with_rules",
            *plugins_of(LEADERBOARDS[wildcards.board].groups[wildcards.group]),
        ),
    script:
        "../scripts/explain_with_rules.py"


rule vary_precision:
    """Explain the suite's rows again, asking each method for other precisions."""
    input:
        models=trained,
    output:
        "<results>/records/rules/frontier/{dataset}/{model}/{group}.parquet",
    log:
        "<results>/logs/vary_precision/{dataset}/{model}/{group}.log",
    benchmark:
        "<results>/benchmarks/vary_precision/{dataset}/{model}/{group}.tsv"
    conda:
        "../envs/whybox.yaml"
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        methods=lambda wildcards: SUITE.adjustable[wildcards.group],
        settings={"precisions": SUITE.other_precisions, "sizes": SUITE.sizes, "seed": SEED},
        code=lambda wildcards: code_of(
            "vary_precision", *plugins_of(SUITE.adjustable[wildcards.group])
        ),
    script:
        "../scripts/vary_precision.py"


rule score_with_own_metric:
    """Take a user's measure of the stored explanations."""
    input:
        models=trained,
        explained=lambda wildcards: expand(
            rules.explain_with_rules.output,
            **wildcards,
            group=list(LEADERBOARDS[wildcards.board].groups),
        ),
    output:
        "<results>/records/rules/{board}_metrics/{dataset}/{model}/{name}.parquet",
    log:
        "<results>/logs/score_with_own_metric/{board}/{dataset}/{model}/{name}.log",
    wildcard_constraints:
        board="leaderboard|suite",
    conda:
        "../envs/whybox.yaml"
    params:
        metric=lambda wildcards: OWN["metrics"][wildcards.name],
        timeout=RULES["timeout"],
        code=lambda wildcards: code_of("score_with_own_metric", OWN["metrics"][wildcards.name]),
    script:
        "../scripts/score_with_own_metric.py"


rule recover_known_rules:
    """Explain black boxes that are rule sets, whose true reasons are known."""
    output:
        "<results>/records/rules/recovery/{group}.parquet",
    log:
        "<results>/logs/recover_known_rules/{group}.log",
    benchmark:
        "<results>/benchmarks/recover_known_rules/{group}.tsv"
    conda:
        "../envs/whybox.yaml"
    resources:
        mem_mb=anchor_memory,
        runtime=60,
    params:
        methods=lambda wildcards: SELECTED.groups[wildcards.group],
        sizes={key: KNOWN.get(key, size) for key, size in SELECTED.sizes.items()},
        settings={"boxes": KNOWN["rule_sets"], "seed": SEED},
        code=lambda wildcards: code_of(
            "recover_known_rules", *plugins_of(SELECTED.groups[wildcards.group])
        ),
    script:
        "../scripts/recover_known_rules.py"


rule explain_with_lime:
    """Fit LIME and LORE to the same rows, and score each on its own sample."""
    input:
        models=lambda wildcards: trained(wildcards, RULES["models"]),
    output:
        "<results>/records/rules/lime/{dataset}/{model}.parquet",
    log:
        "<results>/logs/explain_with_lime/{dataset}/{model}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=LORE_SETTINGS | {"rows": RULES["lime_rows"]},
        code=code_of("explain_with_lime"),
    script:
        "../scripts/explain_with_lime.py"


rule ablate_search:
    """Explain the same rows with each stage of the certified search switched off."""
    input:
        models=lambda wildcards: trained(wildcards, ABLATION["models"]),
    output:
        "<results>/records/rules/ablation/{dataset}/{model}.parquet",
    log:
        "<results>/logs/ablate_search/{dataset}/{model}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=ABLATION_SETTINGS,
        code=code_of("ablate_search"),
    script:
        "../scripts/ablate_search.py"


rule ablate_search_on_formulas:
    """The same, on synthetic black boxes that are hard for a plain search."""
    output:
        "<results>/records/rules/ablation_synthetic.parquet",
    log:
        "<results>/logs/ablate_search_on_formulas.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=ABLATION_SETTINGS | {"names": ABLATION["synthetic"]},
        code=code_of("ablate_search_on_formulas"),
    script:
        "../scripts/ablate_search_on_formulas.py"


selected_jobs = usable(RULES), SELECTED.models, RULES["splits"]
suite_jobs = usable(SUITE.section), SUITE.models, SUITE.section["splits"]
explained = per_model(
    rules.explain_with_rules.output,
    *selected_jobs,
    board="leaderboard",
    group=list(SELECTED.groups),
)
suite = per_model(
    rules.explain_with_rules.output, *suite_jobs, board="suite", group=list(SUITE.groups)
)
metrics, suite_metrics = [
    per_model(rules.score_with_own_metric.output, *jobs, board=board, name=list(OWN["metrics"]))
    for board, jobs in zip(LEADERBOARDS, (selected_jobs, suite_jobs))
]
frontier_jobs = usable(SUITE.section), SUITE.frontier_models, SUITE.section["splits"]
curves = per_model(
    rules.explain_with_rules.output, *frontier_jobs, board="suite", group=list(SUITE.groups)
)
curves += per_model(rules.vary_precision.output, *frontier_jobs, group=list(SUITE.adjustable))
recovered = expand(
    rules.recover_known_rules.output, group=list(SELECTED.groups) if KNOWN["rule_sets"] else []
)
lime = per_model(
    rules.explain_with_lime.output, usable(RULES), sharing(RULES["models"]), RULES["splits"]
)
ablated = per_model(rules.ablate_search.output, usable(ABLATION), sharing(ABLATION["models"]))
ablated += rules.ablate_search_on_formulas.output if ABLATION["synthetic"] else []
note, own = not_downloaded(RULES), [*OWN["neighborhoods"], *OWN["rules"]]

STUDIES["rules"] = {
    "section": "Certified rules",
    "about": "Rule explainers, ours among them, scored on common ground.",
    "tables": [
        Recipe(tables.rule_suite, note, records=suite, metrics=suite_metrics),
        Recipe(tables.rule_frontier, note, records=curves),
        Recipe(
            tables.rule_comparison,
            note,
            selected=explained,
            metrics=metrics,
            suite=suite,
            suite_metrics=suite_metrics,
        ),
        Recipe(tables.rule_leaderboard, note, records=explained, metrics=metrics),
        Recipe(tables.rule_recovery, note, records=recovered),
        Recipe(
            tables.rule_ablation, note, records=ablated if "certified" in SELECTED.groups else []
        ),
        Recipe(tables.rule_examples, note, records=explained, lime=lime),
        Recipe(tables.lore_vs_anchor, note, records=explained),
        Recipe(tables.lore_vs_lime, note, records=lime, published=RULES["published"]),
    ],
    "figures": [
        Recipe(figures.rule_frontier, note, records=curves, own=own),
        Recipe(figures.rule_ranks, note, records=suite, own=own),
        Recipe(
            figures.rule_tradeoff, note, records=explained, precision=RULES["precision"], own=own
        ),
        Recipe(figures.lore_vs_lime, note, records=lime),
    ],
    "claims": Recipe(claims.claims, records=explained, lime=lime, suite=suite, curves=curves),
}
