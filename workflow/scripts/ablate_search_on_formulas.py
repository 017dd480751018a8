from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.rules.ablation import synthetic_records

log_to(snakemake.log[0])
write_records(synthetic_records(**snakemake.params.settings), snakemake.output[0])
