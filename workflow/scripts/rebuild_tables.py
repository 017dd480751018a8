from whybox.bench.files import log_to
from whybox.bench.report.rebuilding import rebuild

log_to(snakemake.log[0])
functions = {name: recipe.function for name, recipe in snakemake.params.tables.items()}
rebuild(functions, **snakemake.params.folders)
