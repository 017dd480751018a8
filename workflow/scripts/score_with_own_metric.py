from whybox.bench.files import log_to, read_models
from whybox.bench.records import read_records, write_records
from whybox.bench.studies.rules.run import metric_records

log_to(snakemake.log[0])
(trained,), params = read_models(snakemake.input.models), snakemake.params
explained, name = read_records(snakemake.input.explained), snakemake.wildcards.name
records = metric_records(trained, explained, name, params.metric, params.timeout)
write_records(records, snakemake.output[0])
