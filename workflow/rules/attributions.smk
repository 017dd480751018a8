# Attribution methods on equal terms.

from whybox.bench.baselines.attributions import WOODELF_MISSING, has_woodelf
from whybox.bench.studies.attributions import claims, names, tables

SIGNED = config["attributions"]
SIGNED_BOARDS = {"suite": SIGNED | SIGNED["suite"], "selected": SIGNED}
wanted = [*names.NAMES, *OWN["attributions"]] if SIGNED["methods"] == "all" else SIGNED["methods"]
lacking = [names.WOODELF] * (names.WOODELF in wanted and not has_woodelf())
ours = {name: None for name in names.NAMES if name in wanted and name not in lacking}
SIGNED_GROUPS = ({BUILT_IN: ours} if ours else {}) | {
    name: {name: plugin} for name, plugin in OWN["attributions"].items() if name in wanted
}


rule score_attributions:
    """Explain the same rows with a group of methods. Datasets share a job: shap compiles in each."""
    input:
        models=lambda wildcards: per_model(
            rules.train.output.model,
            usable(SIGNED_BOARDS[wildcards.board]),
            SIGNED_BOARDS[wildcards.board]["models"],
        ),
    output:
        "<results>/records/attributions/{board}/{group}.parquet",
    log:
        "<results>/logs/score_attributions/{board}/{group}.log",
    benchmark:
        "<results>/benchmarks/score_attributions/{board}/{group}.tsv"
    wildcard_constraints:
        board="selected|suite",
    priority: 1  # a long job, which should not be the last
    conda:
        "../envs/whybox.yaml"
    resources:
        mem_mb=2500,
        runtime=120,
    params:
        methods=lambda wildcards: SIGNED_GROUPS[wildcards.group],
        settings=lambda wildcards: pick(
            SIGNED_BOARDS[wildcards.board],
            "rows",
            "reference_rows",
            "truth_columns",
            "max_queries",
        ),
        seed=SEED,
        code=lambda wildcards: code_of(
            "score_attributions", *SIGNED_GROUPS[wildcards.group].values()
        ),
    script:
        "../scripts/score_attributions.py"


scored = {
    board: expand(
        rules.score_attributions.output,
        board=board,
        group=list(SIGNED_GROUPS) if section["datasets"] and section["models"] else [],
    )
    for board, section in SIGNED_BOARDS.items()
}
note = f"Not run: {names.WOODELF}, since {WOODELF_MISSING}. " * bool(lacking)

STUDIES["attributions"] = {
    "section": "Signed reasons",
    "about": "Whether the columns that are said to count against a row truly do.",
    "tables": [Recipe(tables.attribution_leaderboard, note + not_downloaded(SIGNED), **scored)],
    "claims": Recipe(claims.claims, **scored),
}
