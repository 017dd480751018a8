from whybox.bench.files import log_to, write_figure

log_to(snakemake.log[0])
write_figure(snakemake.params.recipe.make(snakemake.input), snakemake.output)
