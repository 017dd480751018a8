from whybox.bench.files import log_to
from whybox.bench.records import write_records

log_to(snakemake.log[0])
write_records(snakemake.params.recipe.make(snakemake.input), snakemake.output[0])
