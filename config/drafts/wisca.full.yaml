datasets:
  # Known formulas, listed in docs/wisca.md. `rows` and `features` change a set's size.
  ratio: {synthetic: ratio, rows: 2000, features: 20}
  cubic: {synthetic: cubic, rows: 1500, features: 75}
  tertiles: {synthetic: tertiles, rows: 2000, features: 10}
  argmax: {synthetic: argmax, rows: 2000, features: 30}
  waves: {synthetic: waves, rows: 2500, features: 60}
  powers: {synthetic: powers, rows: 2000, features: 30}
  proxy: {synthetic: proxy, rows: 1000, features: 20}
  xor: {synthetic: xor, rows: 1000, features: 20}
  cardinality: {synthetic: cardinality, rows: 1000, features: 20}

wisca:
  datasets: [ratio, cubic, tertiles, argmax, waves, powers, proxy, xor, cardinality,
             wine, cervical, bike, bike_no_counts]
  hard: [proxy, xor, cardinality]  # the other synthetic sets are paper-style, and the rest real
  models: [lr, knn, rf, svm, xgb, ann, mlp]
  seeds: {paper-style: 1, hard: 5, real: 3}  # each draws new data or a new split, and a new model
  rows: 40       # explained for each dataset, model and seed
  samples: 3000  # about how many queries SHAP and LIME each spend on a row
  panel: [permutation, mdi, shap, lime, integrated_gradients, counterfactual]
  plugins_join_panel: false  # true: your methods.attributions also get a say in each consensus
  alpha: 0.5     # how fast WISCA's confidence falls with the error, in regression
  speed: {rows: 2000, trees: 100}  # the forest that whybox.consensus is timed on
  published:
    findings: {wine: proline, cervical: Schiller, bike: registered}  # the paper's top features
