from whybox.bench.files import log_to, read_models
from whybox.bench.records import write_records
from whybox.bench.studies.rules.run import leaderboard_records

log_to(snakemake.log[0])
(trained,), params = read_models(snakemake.input.models), snakemake.params
records = leaderboard_records(trained, params.methods, params.sizes, params.seed)
write_records(records, snakemake.output[0])
