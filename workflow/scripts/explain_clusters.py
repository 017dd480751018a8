from whybox.bench.files import log_to
from whybox.bench.records import write_records
from whybox.bench.studies.spex.run import run_dataset

log_to(snakemake.log[0])
params = snakemake.params
scores, partitions = run_dataset(
    params.dataset,
    matched_kmeans=params.kmeans,
    beside_the_paper=params.in_paper,
    **params.settings,
)
write_records(scores, snakemake.output.scores)
write_records(partitions, snakemake.output.partitions)
