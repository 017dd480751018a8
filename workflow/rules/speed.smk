# Speed and memory. This is outside the default target.

from whybox.bench.report import tables
from whybox.bench.studies.speed import batches, others
from whybox.bench.studies.speed.attributions import attribution_speed
from whybox.bench.studies.speed.growth import growth_speed
from whybox.bench.studies.speed.lore import lore_speed
from whybox.bench.studies.speed.proofs import proof_speed
from whybox.bench.studies.speed.rules import rules_speed
from whybox.bench.studies.speed.spex import spex_speed

fast = [model_entry(config, name) for name in ("svm", "rf", "knn")]
timed = timed_on(RULES["speed"])
TIMINGS = {
    "lore": Recipe(lore_speed, models=fast, **timed_on(LORE["speed"]), **LORE_SETTINGS),
    "rules": Recipe(rules_speed, **pick(timed, "datasets", "rows_per_class", "scale"), seed=SEED),
    "batches": Recipe(
        batches.batch_speed, entry=timed["datasets"][-1], **pick(timed, "rows", "trees"), seed=SEED
    ),
    "recourse": Recipe(others.recourse_speed, **COUNTERFACTUALS),
    "proofs": Recipe(proof_speed, **timed_on(RECOURSE["speed"]), seed=SEED),
    "attributions": Recipe(attribution_speed, **timed_on(SIGNED["speed"]), seed=SEED),
    "wisca": Recipe(others.consensus_speed, **WISCA["speed"], seed=SEED),
    "spex": Recipe(spex_speed, **SPEX["speed"], seed=SEED),
    "geometry": Recipe(others.geometry_speed, **pick(GEOMETRY, "boundary_points"), seed=SEED),
    "whole": Recipe(
        others.rulebook_speed,
        **pick(timed_on(WHOLE["speed"]), "datasets", "explained", "rows"),
        seed=SEED,
    ),
    "growth": Recipe(growth_speed, **WHOLE["speed"]["growth"], seed=SEED),
}


rule measure_speed:
    """Time a study's methods. The job takes every core, so that nothing runs beside it."""
    input:
        unpack(lambda wildcards: TIMINGS[wildcards.name].inputs),
        data=data_files(
            *(
                item
                for part in (LORE, RULES, SIGNED, WHOLE)
                for item in timed_on(part["speed"])["datasets"]
            )
        ),
    output:
        "<results>/records/speed/{name}.parquet",
    log:
        "<results>/logs/measure_speed/{name}.log",
    conda:
        "../envs/whybox.yaml"
    threads: lambda _: workflow.cores
    resources:
        mem_mb=4000,
    params:
        recipe=lambda wildcards: TIMINGS[wildcards.name],
        code=lambda wildcards: fingerprint(TIMINGS[wildcards.name], "make_records"),
    script:
        "../scripts/make_records.py"


timings = expand(rules.measure_speed.output, name=list(TIMINGS))
STUDIES["speed"] = {
    "section": "Speed",
    "about": "",
    "tables": [Recipe(tables.speed, records=timings)],
}
