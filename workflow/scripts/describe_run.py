from whybox.bench.files import log_to
from whybox.bench.report.provenance import describe_run
from whybox.core.atomic import write_text

log_to(snakemake.log[0])
params = snakemake.params
write_text(snakemake.output[0], describe_run(params.config, params.datasets, params.sources))
