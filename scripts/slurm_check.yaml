# What scripts/slurm_check.sh runs, over config/quick.yaml.
geometry:
  datasets: [iris]
  rows: 2
