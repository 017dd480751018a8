# Every test row, as in the LORE paper. Meant for a cluster (docs/clusters.md).
run: exhaustive

lore:
  rows: all
  shard_rows: 500
