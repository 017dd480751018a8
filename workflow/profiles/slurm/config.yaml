# snakemake --profile workflow/profiles/slurm; docs/clusters.md explains it.
executor: slurm
jobs: 100          # the most jobs queued or running at once
local-cores: 1
cores: 100         # in all; the speed rules ask for this number
max-threads: 1     # every job uses one thread
latency-wait: 60   # seconds for a shared file system to show a job's output
retries: 1
keep-going: true
rerun-incomplete: true
# Rules declare their own memory and runtime. Add your site's partition and account here.
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_partition: compute
  # slurm_account: my_project
