from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.lore.run import neighborhood_points

log_to(snakemake.log[0])
write_records(neighborhood_points(**snakemake.params.settings), snakemake.output[0])
