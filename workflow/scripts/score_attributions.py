from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.attributions.run import attribution_records

log_to(snakemake.log[0])
params = snakemake.params
models = (trained for path in snakemake.input.models for trained in read_models([path]))
records = attribution_records(models, params.methods, seed=params.seed, **params.settings)
write_records(records, snakemake.output[0])
