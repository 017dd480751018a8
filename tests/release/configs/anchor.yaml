# Anchor's settings on development data, from which `rules.anchor.tuned` is chosen:
#   snakemake rule_leaderboard --cores 8 --configfile config/anchor.yaml
run: anchor
seed: 100
methods:
  rules:
    quartiles-2: {address: &anchor whybox.bench.peers.anchor.Anchor,
      params: {max_queries: 100000, beam_size: 2}}
    quartiles-4: {address: *anchor,
      params: {max_queries: 100000, beam_size: 4}}
    deciles-1: {address: *anchor,
      params: {max_queries: 100000, discretizer: decile}}
    deciles-2: {address: *anchor,
      params: {max_queries: 100000, discretizer: decile, beam_size: 2}}
    deciles-4: {address: *anchor,
      params: {max_queries: 100000, discretizer: decile, beam_size: 4}}
rules:
  methods: [anchor, quartiles-2, quartiles-4, deciles-1, deciles-2, deciles-4]
  models: [mlp]
  rows_per_class: 4
  stability_rows_per_class: 0
