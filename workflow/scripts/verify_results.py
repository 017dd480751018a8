from pathlib import Path

from whybox.bench.files import log_to
from whybox.bench.report.verifying import verify

log_to(snakemake.log[0])
params = snakemake.params
functions = {name: recipe.function for name, recipe in params.tables.items()}
verify(Path(snakemake.input[0]), params.contents, functions, **params.folders)
