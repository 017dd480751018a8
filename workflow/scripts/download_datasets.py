from whybox.bench.files import log_to
from whybox.data.download import download_all

log_to(snakemake.log[0])
download_all(snakemake.params.datasets)
