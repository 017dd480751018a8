# The rule peers' settings on development data, narrow and wide. Choose by useful coverage:
#   snakemake rule_leaderboard --cores 2 --configfile config/anchor.yaml
run: anchor
seed: 100
methods:
  rules:
    quartiles-2: {address: &anchor whybox.bench.baselines.anchor.Anchor,
      params: {max_queries: 100000, beam_size: 2}}
    quartiles-4: {address: *anchor,
      params: {max_queries: 100000, beam_size: 4}}
    deciles-1: {address: *anchor,
      params: {max_queries: 100000, discretizer: decile}}
    deciles-2: {address: *anchor,
      params: {max_queries: 100000, discretizer: decile, beam_size: 2}}
    leaf-entropy: {address: &leaf whybox.bench.baselines.real_rows.CartLeaf, params: {criterion: entropy}}
    leaf-10-rows: {address: *leaf, params: {min_samples_leaf: 10}}
    leaf-bold: {address: *leaf, params: {caution: 0.75}}
    box-patient: {address: &box whybox.bench.baselines.real_rows.PrimBox, params: {haste: 0.005}}
    box-hasty: {address: *box, params: {haste: 0.2}}
    box-cautious: {address: *box, params: {caution: 0.3}}
rules:
  datasets: [adult, compas, german, tertiles, argmax, few_rows, cubic]
  methods: [anchor, anchor-tuned, quartiles-2, quartiles-4, deciles-1, deciles-2,
            cart-leaf, leaf-entropy, leaf-10-rows, leaf-bold, prim-box, box-patient, box-hasty, box-cautious]
  models: [xgb]
  rows_per_class: 4
  stability_rows_per_class: 0
