# Rule explainers on common ground, and the LORE paper's comparison with LIME and Anchor.

from whybox.studies.rules import plan as rules_plan

RULES = config["rules"]
RULE_GROUPS = rules_plan.method_groups(config)
RULE_SIZES = rules_plan.sizes(RULES)
RULE_CODE = {
    group: sorted(
        {
            path
            for address in ["whybox.studies.rules.run", *rules_plan.addresses(methods)]
            for path in source_files(address) + input_files(address)
        }
    )
    for group, methods in RULE_GROUPS.items()
}


rule rule_records:
    input:
        code=lambda w: RULE_CODE[w.group],
        case=CASE,
    output:
        f"{RECORDS}/rules/leaderboard/{{dataset}}/{{model}}/{{group}}.parquet",
    log:
        f"{LOGS}/rules/leaderboard/{{dataset}}/{{model}}/{{group}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        call="whybox.studies.rules.run:leaderboard_records",
        methods=lambda w: RULE_GROUPS[w.group],
        sizes=RULE_SIZES,
        seed=SEED,
    script:
        JOB


rule recovery_records:
    input:
        code=lambda w: RULE_CODE[w.group],
    output:
        f"{RECORDS}/rules/recovery/{{group}}.parquet",
    log:
        f"{LOGS}/rules/recovery/{{group}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=60,
    params:
        call="whybox.studies.rules.run:recovery_records",
        boxes=RULES["recovery"]["rule_sets"],
        methods=lambda w: RULE_GROUPS[w.group],
        sizes=rules_plan.sizes(RULES | RULES["recovery"]),
        seed=SEED,
    script:
        JOB


rule lime_records:
    input:
        code=source_files("whybox.studies.rules.lime_run"),
        case=CASE,
    output:
        f"{RECORDS}/rules/lime/{{dataset}}/{{model}}.parquet",
    log:
        f"{LOGS}/rules/lime/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=30,
    params:
        call="whybox.studies.rules.lime_run:lime_records",
        settings=LORE_SETTINGS,
        rows=RULES["lime_rows"],
        seed=SEED,
    script:
        JOB


RULE_CASES = {"dataset": present(RULES["datasets"]) or RULES["datasets"], "model": RULES["models"]}
RULE_RECORDS = expand(rules.rule_records.output, **RULE_CASES, group=RULE_GROUPS)
LIME_RECORDS = expand(rules.lime_records.output, **RULE_CASES)

table(
    "rules",
    "rule_leaderboard",
    "whybox.studies.rules.tables:leaderboard",
    "Rule explainers on common ground",
    "Every method explains the same rows, and is scored on samples that it never saw. Read "
    "precision and coverage together: the empty rule covers everything, and is the floor.",
    {"records": RULE_RECORDS},
)
figure(
    "rules",
    "rule_tradeoff",
    "whybox.studies.rules.tradeoff_figure:draw",
    "Precision against coverage",
    "Up and to the right is better. Bars are 95% intervals, and the dotted line is the precision "
    "asked of the certified explainer and of Anchor.",
    {"records": RULE_RECORDS},
    {"precision": RULES["precision"]},
)
table(
    "rules",
    "rule_recovery",
    "whybox.studies.rules.tables:recovery",
    "Recovering known rules",
    "The black boxes are rule sets, so the true reasons are known. Feature precision falls when a "
    "rule names idle features, and recall when it leaves out one that matters.",
    {
        "records": expand(
            rules.recovery_records.output,
            group=RULE_GROUPS if RULES["recovery"]["rule_sets"] else [],
        )
    },
)
table(
    "rules",
    "rule_examples",
    "whybox.studies.rules.tables:examples",
    "The same rows, explained by each method",
    "The first test row of each predicted class; none was picked by eye.",
    {"records": RULE_RECORDS, "lime": LIME_RECORDS},
)
table(
    "rules",
    "lore_vs_anchor",
    "whybox.studies.rules.tables:versus_anchor",
    "LORE against Anchor",
    "Compare each method's precision on its own samples with that on a fresh one.",
    {"records": RULE_RECORDS},
)
table(
    "rules",
    "lore_vs_lime",
    "whybox.studies.rules.tables:versus_lime",
    "LORE against LIME",
    "How often each surrogate gives the row the model's label, and its F1 on its own sample.",
    {"records": LIME_RECORDS},
    {"published": RULES["published"]},
)
figure(
    "rules",
    "lore_vs_lime",
    "whybox.studies.rules.lime_figure:draw",
    "Fidelity of LORE and LIME",
    "Higher and tighter is better. Boxes span the quartiles, whiskers 5% to 95%, and a diamond "
    "is the mean.",
    {"records": LIME_RECORDS},
)

CLAIMS["rules"] = {
    "call": "whybox.studies.rules.claims:claims",
    "inputs": {"records": RULE_RECORDS, "lime": LIME_RECORDS},
}


rule rules_speed:
    input:
        code=source_files("whybox.studies.rules.speed"),
    output:
        f"{RECORDS}/speed/rules.parquet",
    log:
        f"{LOGS}/speed/rules.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores  # so that nothing else runs while it times
    resources:
        mem_mb=2000,
        runtime=30,
    params:
        call="whybox.studies.rules.speed:measure",
        datasets=[dataset_entry(config, name) for name in RULES["speed"]["datasets"]],
        rows_per_class=RULES["speed"]["rows_per_class"],
        scale=plain_config(RULES["speed"]["scale"]),
        seed=SEED,
    script:
        JOB


SPEED += rules.rules_speed.output
