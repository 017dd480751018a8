from whybox.bench.files import log_to, write_table

log_to(snakemake.log[0])
recipe = snakemake.params.recipe
write_table(recipe.make(snakemake.input), snakemake.output, recipe.title, recipe.caption)
