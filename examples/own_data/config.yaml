run: loans  # results go to results/loans/
studies: [lore, rules, wisca, spex]

datasets:
  loans:
    path: examples/own_data/loans.csv
    target: outcome
    categorical: [branch]
    immutable: [age, region]
    expected: [income, amount, late payments, collateral]

lore: {datasets: [loans], models: [rf]}
rules: {datasets: [loans], models: [rf], recovery: {rule_sets: []}}  # no synthetic black boxes
wisca: {datasets: [loans], models: [rf]}
spex: {datasets: [loans]}
