"""The geometry paper's five examples, and agreement against the number of features kept."""

from whybox.bench.config import absent, present
from whybox.bench.models.jobs import cases_of
from whybox.bench.studies.geometry import figures, run, tables
from whybox.bench.studies.geometry.claims import geometry_claims
from whybox.bench.studies.geometry.closed_forms import closed_form_records
from whybox.bench.studies.geometry.speed import geometry_speed
from whybox.bench.study import (
    Config,
    Step,
    Study,
    call,
    figure,
    records,
    result_of,
    speed_job,
    table,
)

_AGREEMENT = Step("geometry_records", ("records/geometry/{dataset}/{model}.parquet",))
_CLOSED_FORMS = Step("geometry_closed_forms", ("records/geometry_closed_forms.parquet",))


def study(config: Config) -> Study:
    section, seed = config["geometry"], config["seed"]
    size, rows, features = section["sample_size"], section["rows"], section["features"]
    scored = records(
        _AGREEMENT.job(
            call(run.agreement_records, result_of(case), rows, features, size, seed),
            **case.wildcards,
        )
        for case in cases_of(config, present(config, section["datasets"]), section["models"])
    )
    exhibits = [
        figure(
            "geometry_boundary",
            "A decision boundary and a trace",
            "Half moons and a kNN classifier (the paper's example 1). In the last panel the lines "
            "from the star show how far the row can move in each feature alone: a bar is a "
            "boundary, and an arrow means none within the data. See how many inequalities x1 "
            "needs.",
            call(figures.boundary_figure, size, seed),
        ),
        figure(
            "geometry_approximation",
            "An approximation in two of three features",
            "Two overlapping elliptic classes, marked by prediction (example 2). The left panel "
            "shows the feature that the approximation drops, and the right the two that it keeps. "
            "Compare their agreement with the model.",
            call(figures.approximation_figure, size, seed),
        ),
        figure(
            "geometry_ellipse",
            "An ellipse, before and after a mapping",
            "The model is the ellipse (x1 - 1)² / 4 + x2² <= 1 (examples 3 and 4). After the "
            "mapping to (x1², x1, x2²) its exact boundary is the plane x1² - 2 x1 + 4 x2² = 3. "
            "Compare the fitted plane, in grey, with that, and its agreement with the trace's.",
            call(figures.ellipse_figure, size, seed),
        ),
        figure(
            "geometry_correlated",
            "An interpretation in columns that the model never saw",
            "Six features in tightly correlated pairs, and a model of the even ones (example 5). "
            "Below, see how well one inequality in the odd features parts the model's two classes.",
            call(figures.correlated_figure, size, seed),
        ),
        table(
            "geometry_agreement",
            "Agreement with the model against features kept",
            "Every explanation of a test row is scored on the same fresh synthetic points. "
            "Coverage is the share that it covers, and agreement the share of those to which the "
            "model gives the row's class, with a 95% interval over rows. The base rate is the "
            "agreement of a rule with no condition. Informative is the share of rows whose "
            "agreement is clearly over a tenth of the way from the base rate to 1; the others add "
            "little or nothing. A row has no agreement if its explanation failed or covers no "
            "point.",
            call(tables.agreement_table, scored, absent(config, section["datasets"])),
        ),
    ]
    return Study(
        "geometry",
        "The geometry of a decision",
        'After "Towards the Linear Algebra Based Taxonomy of XAI Explanations".',
        exhibits,
        call(
            geometry_claims,
            records([_CLOSED_FORMS.job(call(closed_form_records, size, seed))]),
            scored,
        ),
        [speed_job("geometry", call(geometry_speed, section["boundary_points"], seed))],
    )
