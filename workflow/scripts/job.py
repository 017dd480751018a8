from whybox.bench.runner import run_job

run_job(
    dict(snakemake.input.items()),
    dict(snakemake.params.items()),
    list(snakemake.output),
    snakemake.log[0],
)
