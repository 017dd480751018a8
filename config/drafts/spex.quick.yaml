spex:
  datasets: [iris, ecoli, cancer, pathbased]
  neighbor_sweep: [5, 20]
  seeds: 2
  folds: 3
  speed: {rows: 5000, repeats: 2}
