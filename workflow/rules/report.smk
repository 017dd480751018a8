# The report, and publishing and verifying a run.

import whybox
from whybox.studies.summary.selection import selected_datasets, shareable_config

REPORT = f"{RUN}/report.html"
PUBLISHED = "results/published"
REPORTED = ["summary", *config["studies"]]
DATASETS_IN_USE = selected_datasets(config)
CONTENTS = [
    {key: out[key] for key in ("name", "kind", "study")}
    | {key: out["params"][key] for key in ("title", "caption")}
    for out in OUTPUTS
]
# Timing takes long, so `publish` includes the speed table only where it was asked for.
HAS_SPEED = Path(output_files("speed")[0]).exists() or "speed" in sys.argv
SHARED = REPORTED + ["speed"] * HAS_SPEED


rule describe_run:
    input:
        code=source_files("whybox.studies.summary.provenance"),
        files=input_files(*(item["entry"] for item in DATASETS_IN_USE if not item["absent"])),
    output:
        f"{RUN}/run.json",
    log:
        f"{LOGS}/describe_run.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        call="whybox.studies.summary.provenance:describe_run",
        config=shareable_config(config),
        datasets=DATASETS_IN_USE,
    script:
        JOB


rule report:
    input:
        code=[
            *source_files("whybox.studies.summary.reporting"),
            str(Path(whybox.__file__).parent / "render/report.html.jinja"),
        ],
        files=[path for study in REPORTED for path in output_files(study)],
        run=f"{RUN}/run.json",
    output:
        REPORT,
    log:
        f"{LOGS}/report.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=1000,
        runtime=10,
    params:
        call="whybox.studies.summary.reporting:report",
        contents=[item for item in CONTENTS if item["study"] in REPORTED],
    script:
        JOB


# These two declare no output, so they run whenever they are asked to, whatever is committed.
for name, call, studies in [
    ("publish", "whybox.studies.summary.publishing:publish", SHARED),
    ("verify", "whybox.studies.summary.verifying:verify", REPORTED),
]:

    rule:
        name:
            name
        input:
            files=[path for study in studies for path in output_files(study)],
            run=f"{RUN}/run.json",
        log:
            f"{LOGS}/{name}.log",
        localrule: True
        conda:
            ENVIRONMENT
        resources:
            mem_mb=1000,
            runtime=10,
        params:
            call=call,
            contents=[item for item in CONTENTS if item["study"] in studies],
            published=PUBLISHED,
            data_dir=config["data_dir"],
        script:
            JOB
