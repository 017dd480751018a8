from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.audit.run import planted_records

log_to(snakemake.log[0])
write_records(planted_records(**snakemake.params.settings), snakemake.output[0])
