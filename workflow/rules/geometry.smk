# The geometry paper's five examples, and agreement against the number of features kept.

GEOMETRY = config["geometry"]
GEOMETRY_SAMPLE = {"sample_size": GEOMETRY["sample_size"], "seed": SEED}
GEOMETRY_RECORDS = f"{RECORDS}/geometry/{{dataset}}/{{model}}.parquet"


rule geometry_records:
    input:
        code=source_files("whybox.studies.geometry.agreement"),
        case=CASE,
    output:
        GEOMETRY_RECORDS,
    log:
        f"{LOGS}/geometry/{{dataset}}/{{model}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1500,
        runtime=20,
    params:
        **GEOMETRY_SAMPLE,
        call="whybox.studies.geometry.agreement:agreement_records",
        rows=GEOMETRY["rows"],
        features=GEOMETRY["features"],
    script:
        JOB


rule geometry_speed:
    input:
        code=source_files("whybox.studies.geometry.checks"),
    output:
        f"{RECORDS}/speed/geometry.parquet",
    log:
        f"{LOGS}/speed/geometry.log",
    conda:
        ENVIRONMENT
    threads: workflow.cores
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        call="whybox.studies.geometry.checks:geometry_speed",
        boundary_points=GEOMETRY["boundary_points"],
        seed=SEED,
    script:
        JOB


SPEED.append(f"{RECORDS}/speed/geometry.parquet")
CLAIMS["geometry"] = {
    "call": "whybox.studies.geometry.checks:geometry_claims",
    "inputs": {},
    "params": GEOMETRY_SAMPLE,
}

figure(
    "geometry",
    "geometry_boundary",
    "whybox.studies.geometry.moons:boundary_figure",
    "A decision boundary and a trace",
    "Half moons and a kNN classifier (the paper's example 1). In the last panel the red lines "
    "show how far the row can move in each feature alone: a bar is a boundary, and an arrow "
    "means none within the data. See how many inequalities x1 needs.",
    params=GEOMETRY_SAMPLE,
)
figure(
    "geometry",
    "geometry_approximation",
    "whybox.studies.geometry.clouds:approximation_figure",
    "An approximation in two of three features",
    "Two overlapping elliptic classes, colored by prediction (example 2). The left panel shows "
    "the feature that the approximation drops, and the right the two that it keeps. Compare "
    "their agreement with the model.",
    params=GEOMETRY_SAMPLE,
)
figure(
    "geometry",
    "geometry_ellipse",
    "whybox.studies.geometry.ellipse_figure:ellipse_figure",
    "An ellipse, before and after a mapping",
    "The model is the ellipse (x1 - 1)² / 4 + x2² <= 1 (examples 3 and 4). After the mapping to "
    "(x1², x1, x2²) its exact boundary is the plane x1² - 2 x1 + 4 x2² = 3. Compare the fitted "
    "plane, in grey, with that, and its agreement with the trace's.",
    params=GEOMETRY_SAMPLE,
)
figure(
    "geometry",
    "geometry_correlated",
    "whybox.studies.geometry.correlated:correlated_figure",
    "An interpretation in columns that the model never saw",
    "Six features in tightly correlated pairs, and a model of the even ones (example 5). Below, "
    "see how well one inequality in the odd features parts the model's two classes.",
    params=GEOMETRY_SAMPLE,
)
table(
    "geometry",
    "geometry_agreement",
    "whybox.studies.geometry.agreement_table:agreement_table",
    "Agreement with the model against features kept",
    "Every explanation of a test row is scored on the same fresh synthetic points. Coverage is "
    "the share that it covers, and agreement the share of those to which the model gives the "
    "row's class, with a 95% interval over rows. The base rate is the agreement of a rule with "
    "no condition. A row is undefined if its explanation failed or covers no point.",
    inputs={
        "records": expand(
            GEOMETRY_RECORDS, dataset=present(GEOMETRY["datasets"]), model=GEOMETRY["models"]
        )
    },
    params={"absent": absent(GEOMETRY["datasets"])},
)
