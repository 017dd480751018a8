run: loans  # results go to results/loans/
studies: [lore, rules, wisca, spex]

datasets:
  loans:
    path: examples/own_data/loans.csv
    target: outcome
    categorical: [branch]
    immutable: [age, region]
    expected: [income, amount, late payments, collateral]

# The empty lists leave out the bundled suite and the synthetic black boxes.
lore: {datasets: [loans], models: [rf]}
rules:
  datasets: [loans]
  models: [rf]
  suite: {datasets: []}
  recovery: {rule_sets: []}
  ablation: {synthetic: [], models: [rf]}
wisca: {datasets: [loans], models: [rf], suite: {datasets: []}}
spex: {datasets: [loans], suite: []}
