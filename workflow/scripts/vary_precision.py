from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.rules.run import frontier_records

log_to(snakemake.log[0])
(trained,), params = read_models(snakemake.input.models), snakemake.params
write_records(frontier_records(trained, params.methods, **params.settings), snakemake.output[0])
