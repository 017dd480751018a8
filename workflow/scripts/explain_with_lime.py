from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.lore.rivals import lime_records

log_to(snakemake.log[0])
models = read_models(snakemake.input.models)
records = [lime_records(trained, **snakemake.params.settings) for trained in models]
write_records(records, snakemake.output[0])
