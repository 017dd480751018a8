# The rulebook against other short descriptions of a model. With audit.smk, the study `whole`.

from whybox.bench.studies.rulebook import claims, tables


rule describe_model:
    """Build rulebooks, surrogate trees and covers of each size, and score them on the test rows."""
    input:
        models=lambda wildcards: trained(wildcards, WHOLE["models"]),
    output:
        "<results>/records/whole/rulebooks/{dataset}/{model}.parquet",
    log:
        "<results>/logs/describe_model/{dataset}/{model}.log",
    benchmark:
        "<results>/benchmarks/describe_model/{dataset}/{model}.tsv"
    conda:
        "../envs/whybox.yaml"
    params:
        settings=pick(WHOLE, "sizes", "covers") | {"seed": SEED},
        code=code_of("describe_model"),
    script:
        "../scripts/describe_model.py"


suite, development = [
    per_model(rules.describe_model.output, present(config, WHOLE[key]), sharing(WHOLE["models"]))
    for key in ("datasets", "development")
]
size = min(WHOLE["sizes"], key=lambda size: abs(size - 10))  # claims are about the default size
note = not_downloaded({"datasets": WHOLE["datasets"] + WHOLE["development"]})

STUDIES["whole"] = {
    "section": "The whole model",
    "about": "A rulebook against a surrogate tree and covers by local rules, and audits by group.",
    "tables": [
        Recipe(tables.rulebook_leaderboard, note, suite=suite, development=development, size=size),
        AUDIT_TABLE,
    ],
    "claims": Recipe(
        claims.claims, suite=suite, planted=rules.audit_planted_effects.output, size=size
    ),
}
