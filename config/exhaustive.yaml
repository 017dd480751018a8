# LORE on every test row under all seven models, and larger samples. For a cluster (docs/clusters.md).
run: exhaustive

lore:
  rows: all
  shard_rows: 500

rules:
  splits: 5
  rows_per_class: 50
  slow_rows_per_class: 25
  stability_rows_per_class: 6
  seeds: 5
  anchor: {max_queries: 1000000, tuned: {beam_size: 4}}
  frontier_models: [svm, rf, mlp, xgb]
  suite:
    models: [svm, rf, mlp, xgb]
    splits: 3
    rows_per_class: 50
    slow_rows_per_class: 15
    stability_rows_per_class: 4
    seeds: 5

wisca:
  suite: {models: [rf, mlp]}
