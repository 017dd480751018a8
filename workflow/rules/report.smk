# From records to claims, tables, figures and the report; then publishing and verifying.

from whybox.bench.config import selected_datasets, shareable_config
from whybox.bench.report import tables
from whybox.bench.report.provenance import describe_code

CHOSEN, DATASETS = config["studies"], selected_datasets(config)
verdicts = expand(
    f"{RESULTS}/records/claims/{{name}}.parquet",
    name=[name for name in CHOSEN if "claims" in STUDIES[name]],
)
STUDIES["summary"] = {
    "section": "Verdicts",
    "about": "",
    "tables": [Recipe(tables.claims, claims=verdicts)],
}
TABLES, FIGURES = recipes("tables"), recipes("figures")
REPORTED = ["summary", *CHOSEN]


rule judge_claims:
    """Give each of a study's claims its interval and its verdict."""
    input:
        unpack(lambda wildcards: STUDIES[wildcards.name]["claims"].inputs),
    output:
        "<results>/records/claims/{name}.parquet",
    log:
        "<results>/logs/judge_claims/{name}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        recipe=lambda wildcards: STUDIES[wildcards.name]["claims"],
        code=lambda wildcards: fingerprint(STUDIES[wildcards.name]["claims"], "make_records"),
    script:
        "../scripts/make_records.py"


rule make_table:
    """Summarize records as a table, in CSV, Markdown and LaTeX."""
    input:
        unpack(lambda wildcards: TABLES[wildcards.name].inputs),
    output:
        report(
            "<results>/tables/{name}.csv",
            "../report/caption.rst",
            category=section_of,
            labels={"result": "{name}", "kind": "table"},
        ),
        multiext("<results>/tables/{name}", ".md", ".tex"),
    log:
        "<results>/logs/make_table/{name}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        recipe=lambda wildcards: TABLES[wildcards.name],
        code=lambda wildcards: fingerprint(TABLES[wildcards.name], "make_table"),
    script:
        "../scripts/make_table.py"


rule draw_figure:
    """Draw a figure, as PNG and PDF."""
    input:
        unpack(lambda wildcards: FIGURES[wildcards.name].inputs),
    output:
        report(
            "<results>/figures/{name}.png",
            "../report/caption.rst",
            category=section_of,
            labels={"result": "{name}", "kind": "figure"},
        ),
        "<results>/figures/{name}.pdf",
    log:
        "<results>/logs/draw_figure/{name}.log",
    conda:
        "../envs/whybox.yaml"
    params:
        recipe=lambda wildcards: FIGURES[wildcards.name],
        code=lambda wildcards: fingerprint(FIGURES[wildcards.name], "draw_figure"),
    script:
        "../scripts/draw_figure.py"


rule describe_run:
    """Record the config, the versions of code and packages, and the checksums of the data."""
    input:
        data_files(*(item["entry"] for item in DATASETS if not item["absent"])),
    output:
        "<results>/run.json",
    log:
        "<results>/logs/describe_run.log",
    conda:
        "../envs/whybox.yaml"
    params:
        config=shareable_config(config),
        datasets=DATASETS,
        sources=describe_code(config),
        code=code_of("describe_run"),
    script:
        "../scripts/describe_run.py"


rule report:
    """Gather the findings, tables and figures in one page."""
    input:
        files_of(*REPORTED),
    output:
        "<results>/report.html",
    log:
        "<results>/logs/report.log",
    conda:
        "../envs/whybox.yaml"
    params:
        contents=contents(*REPORTED),
        code=code_of("write_report"),
    script:
        "../scripts/write_report.py"


# The next three have no output, so they run whenever they are asked for.
rule publish:
    """Replace results/published/ with this run's tables, figures and records."""
    input:
        lambda _: files_of(*to_publish()),
    log:
        "<results>/logs/publish.log",
    localrule: True
    conda:
        "../envs/whybox.yaml"
    params:
        contents=lambda _: contents(*to_publish()),
        folders={"published": "results/published", "data_dir": config["data_dir"]},
    script:
        "../scripts/publish_results.py"


rule verify:
    """Compare this run's tables with the published ones."""
    input:
        files_of(*REPORTED),
    log:
        "<results>/logs/verify.log",
    localrule: True
    conda:
        "../envs/whybox.yaml"
    params:
        contents=contents(*REPORTED),
        tables=TABLES,
        folders=rules.publish.params.folders,
    script:
        "../scripts/verify_results.py"


rule rebuild:
    """Make every published table again, from the published records alone."""
    log:
        "<results>/logs/rebuild.log",
    localrule: True
    conda:
        "../envs/whybox.yaml"
    params:
        tables=TABLES,
        folders={"published": "results/published", "target": "results/rebuilt"},
    script:
        "../scripts/rebuild_tables.py"


# A target for each study, table and figure.
for target in dict.fromkeys([*STUDIES, *TABLES, *FIGURES]):
    if target != "summary":

        rule:
            name:
                target
            input:
                files_of(target) if target in STUDIES else files_of(*STUDIES, name=target),
