# The geometry paper's five examples, and agreement against the number of features kept.

from whybox.bench.studies.geometry import claims, figures, tables

GEOMETRY = config["geometry"]
SAMPLE = {"sample_size": GEOMETRY["sample_size"], "seed": SEED}


rule approximate_decisions:
    """Explain test rows by traces, approximations and rules, and score all on the same points."""
    input:
        models=trained,
    output:
        "<results>/records/geometry/{dataset}/{model}.parquet",
    log:
        "<results>/logs/approximate_decisions/{dataset}/{model}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=SAMPLE | pick(GEOMETRY, "rows", "features"),
        code=code_of("approximate_decisions"),
    script:
        "../scripts/approximate_decisions.py"


rule check_closed_forms:
    """Run the geometric procedures on models whose exact boundary is known."""
    output:
        "<results>/records/geometry_closed_forms.parquet",
    log:
        "<results>/logs/check_closed_forms.log",
    conda:
        "../envs/whybox.yaml"
    params:
        settings=SAMPLE,
        code=code_of("check_closed_forms"),
    script:
        "../scripts/check_closed_forms.py"


agreement = per_model(
    rules.approximate_decisions.output, present(config, GEOMETRY["datasets"]), GEOMETRY["models"]
)

STUDIES["geometry"] = {
    "section": "The geometry of a decision",
    "about": 'After "Towards the Linear Algebra Based Taxonomy of XAI Explanations".',
    "tables": [
        Recipe(
            tables.geometry_agreement,
            records=agreement,
            absent=absent(config, GEOMETRY["datasets"]),
        )
    ],
    "figures": [
        Recipe(figures.geometry_boundary, **SAMPLE),
        Recipe(figures.geometry_approximation, **SAMPLE),
        Recipe(figures.geometry_ellipse, **SAMPLE),
        Recipe(figures.geometry_correlated, **SAMPLE),
    ],
    "claims": Recipe(claims.geometry_claims, records=rules.check_closed_forms.output),
}
