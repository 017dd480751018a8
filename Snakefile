# The whybox benchmark. `snakemake --cores 8` builds everything; docs/targets.md lists the parts.

from snakemake.utils import min_version

min_version("9.0")


include: "workflow/rules/common.smk"
include: "workflow/rules/black_boxes.smk"
include: "workflow/rules/download.smk"
include: "workflow/rules/lore.smk"
include: "workflow/rules/rules.smk"
include: "workflow/rules/wisca.smk"
include: "workflow/rules/spex.smk"
include: "workflow/rules/geometry.smk"
include: "workflow/rules/summary.smk"
include: "workflow/rules/outputs.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/notices.smk"


rule all:
    default_target: True
    input:
        REPORT,
