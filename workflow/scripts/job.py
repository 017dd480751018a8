from whybox.bench.runner import run_job

run_job(snakemake.params.task, list(snakemake.output), snakemake.log[0])
