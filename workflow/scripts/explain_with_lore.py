from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.lore.run import neighborhood_records

log_to(snakemake.log[0])
(trained,), params = read_models(snakemake.input.models), snakemake.params
records = neighborhood_records(trained, params.methods, rows=params.rows, **params.settings)
write_records(records, snakemake.output[0])
