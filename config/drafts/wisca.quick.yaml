datasets:
  powers: {rows: 300}
  xor: {rows: 300}

wisca:
  datasets: [powers, xor, wine]
  models: [lr, rf]
  seeds: {paper-style: 1, hard: 2, real: 1}
  rows: 8
  samples: 500
  speed: {rows: 200, trees: 5}
