from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.rules.run import recovery_records

log_to(snakemake.log[0])
params = snakemake.params
records = recovery_records(methods=params.methods, sizes=params.sizes, **params.settings)
write_records(records, snakemake.output[0])
