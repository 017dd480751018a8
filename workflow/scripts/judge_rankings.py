from whybox.bench.files import log_to, read_models
from whybox.bench.records import read_records, write_records
from whybox.bench.studies.wisca.quality import quality_records

log_to(snakemake.log[0])
(trained,) = read_models(snakemake.input.models)
cases, members = read_records(snakemake.input.cases), read_records(snakemake.input.members)
records = quality_records(trained, cases, members, **snakemake.params.settings)
write_records(records, snakemake.output[0])
