geometry:
  datasets: [wine]
  rows: 3
  features: [1, 3]
  sample_size: 4000
  boundary_points: 20000
