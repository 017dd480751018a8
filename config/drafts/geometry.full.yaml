geometry:
  datasets: [wine, cancer]   # for geometry_agreement; the figures draw their own data
  models: [svm]
  rows: 20                   # test rows explained in each dataset
  features: [1, 2, 3, 5, 8]  # how many features an approximation keeps
  sample_size: 10000         # synthetic points behind each boundary, plane and score
  boundary_points: 100000    # for the speed table
