# Audits by group. With rulebook.smk, this is the study `whole`.

from whybox.bench.studies.audit.tables import audit_groups

WHOLE = config["whole"]
AUDITS = {str(number): asked for number, asked in enumerate(WHOLE["audits"], 1)}


rule audit_model:
    """Audit how a trained model treats the groups of one column."""
    input:
        models=trained,
    output:
        "<results>/records/whole/audits/{dataset}/{model}/{name}.parquet",
    log:
        "<results>/logs/audit_model/{dataset}/{model}/{name}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=lambda wildcards: pick(AUDITS[wildcards.name], "groups", "favourable")
        | {"explained": WHOLE["explained"], "seed": SEED},
        code=code_of("audit_model"),
    script:
        "../scripts/audit_model.py"


rule audit_planted_effects:
    """Audit models whose treatment of groups is known, on many fresh samples."""
    output:
        "<results>/records/whole/planted.parquet",
    log:
        "<results>/logs/audit_planted_effects.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=WHOLE["planted"] | {"seed": SEED},
        code=code_of("audit_planted_effects"),
    script:
        "../scripts/audit_planted_effects.py"


audited = [
    rules.audit_model.output[0].format(**asked, name=name)
    for name, asked in AUDITS.items()
    if present(config, [asked["dataset"]])
]
audit_note = not_downloaded({"datasets": [asked["dataset"] for asked in AUDITS.values()]})
AUDIT_TABLE = Recipe(audit_groups, audit_note, records=audited)
