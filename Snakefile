# The whybox benchmark. `snakemake --cores 8` builds everything; docs/targets.md lists the parts.

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/plan.smk"
include: "workflow/rules/jobs.smk"
include: "workflow/rules/console.smk"


rule all:
    default_target: True
    input:
        rules.report.output,
