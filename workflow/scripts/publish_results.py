from pathlib import Path

from whybox.bench.files import log_to
from whybox.bench.report.publishing import publish

log_to(snakemake.log[0])
publish(Path(snakemake.input[0]), snakemake.params.contents, **snakemake.params.folders)
