# What scripts/slurm_check.sh runs, over config/quick.yaml: one model, in two shards.
lore:
  datasets: [german]
  models: [lr]
  rows: 6
  shard_rows: 3
