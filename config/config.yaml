# The full reproduction. Any other config file is merged over this one: mappings merge, and lists
# replace. So `datasets` and `models` are catalogues, and each study selects from them by name.
version: 1
run: full            # results go to results/<run>/
seed: 0
data_dir: downloads  # where `snakemake download` keeps its files
studies: [lore, rules, wisca, spex, geometry]  # what the default target builds

datasets:
  adult: {bundled: adult}
  compas: {bundled: compas}
  german: {bundled: german}
  ecoli: {bundled: ecoli}
  iris: {bundled: iris}
  wine: {bundled: wine}
  cancer: {bundled: cancer}
  digits: {bundled: digits}
  cervical:
    path: risk_factors_cervical_cancer.csv
    url: https://raw.githubusercontent.com/Franco-611/Lab1_DataScience/20faa3f1f7346dd42a04e89e304b93a0089f318a/risk_factors_cervical_cancer.csv
    sha256: 8df193ad5c9ff4288fb4c401eef70dcd2cbda404ce7f82ac74c68cfc960ab063
    target: Biopsy
    expected: [Schiller]
  bike: &bike
    path: day.csv
    url: https://raw.githubusercontent.com/udacity/deep-learning/6d8bdf6596a1243cf95981ccc815e4ab49bf5cc8/first-neural-network/Bike-Sharing-Dataset/day.csv
    sha256: a6bcf826782d3c0fbfdcbeead17cd0884185a0dafe8ff10cd48a874ee7ba18be
    target: cnt
    task: regression
    categorical: [season, mnth, weekday, weathersit]
    drop: [instant, dteday]
    expected: [registered]
  bike_no_counts:  # cnt = casual + registered, so this one goes without both
    <<: *bike
    drop: [instant, dteday, casual, registered]
    expected: []
  r15:
    path: R15.arff
    url: https://raw.githubusercontent.com/deric/clustering-benchmark/fc7aba73c873b0e017dd3a6d7113b1cb2ede118a/src/main/resources/datasets/artificial/R15.arff
    sha256: 074099b26c9fa2c46530a897faadd3349cc4a458d9cfc010c245780c922d14bf
    target: class
    task: classification
  pathbased:
    path: pathbased.arff
    url: https://raw.githubusercontent.com/deric/clustering-benchmark/fc7aba73c873b0e017dd3a6d7113b1cb2ede118a/src/main/resources/datasets/artificial/pathbased.arff
    sha256: 11dde937254998ed0e83bdb17f914705574f238814122c1430bd2fca6a1e576b
    target: class
    task: classification
  beans:
    path: Dry_Bean_Dataset.csv
    url: https://raw.githubusercontent.com/sergiogarciag/datasets/695a838b36cdcdffbe9819fea30829db4331a0c1/Dry_Bean_Dataset.csv
    sha256: a4a2e0f0f5c5181dffa7b0c08cd6791d416921531bd19b6a616b50a2e3d5fd51
    target: Class

# `kind` is one of the seven, or `estimator` an import path. `params` go to its constructor.
models:
  svm: {kind: svm}
  rf: {kind: rf}
  mlp: {kind: mlp}
  lr: {kind: lr}
  knn: {kind: knn}
  xgb: {kind: xgb}
  ann: {kind: ann}

# Your own methods, as `name: file.py:object`. Each joins its leaderboard (docs/extending.md).
methods:
  rules: {}
  neighborhoods: {}
  attributions: {}
  consensus: {}

lore:
  datasets: [adult, compas, german]
  models: [svm, rf, mlp, lr, knn, xgb, ann]
  rows: 200         # test rows explained for each dataset and model, or `all`
  shard_rows: 200   # rows in one job; results don't depend on it
  size: 1000        # N, the rows in a neighborhood
  generations: 10   # G
  distance: neuclid # or minmax, cosine
  engine: array     # or deap, which is plain and slow
  stability: {methods: [lore, rnd], rows: 20, seeds: 5}
  # These two use those of their datasets and models that are selected above, or else the first.
  distances: {datasets: [german], models: [svm, rf, mlp], rows: 200}
  sweeps:
    datasets: [german]
    models: [svm, rf, mlp]
    rows: 50
    generations: [1, 2, 5, 10, 15, 20, 30]
    size: [100, 250, 500, 1000, 2000]
  speed: {datasets: [german, adult], rows: 200, peer_rows: 6}  # peer_rows are given to lore-sa
  published:  # [mean, deviation] in the authors' draft of February 2018, shown only for comparison
    neighborhoods:
      lore: {hit: [.962, .19], fidelity: [.993, .04], l_fidelity: [.959, .19], c_hit: [.588, .42], cl_fidelity: [.756, .40]}
      crn: {hit: [.924, .26], fidelity: [.855, .23], l_fidelity: [.894, .25], c_hit: [.349, .26], cl_fidelity: [.583, .48]}
      rnd: {hit: [.946, .22], fidelity: [.904, .15], l_fidelity: [.920, .22], c_hit: [.494, .24], cl_fidelity: [.712, .40]}
      ris: {hit: [.916, .27], fidelity: [.869, .05], l_fidelity: [.870, .26], c_hit: [.501, .22], cl_fidelity: [.708, .39]}
      ros: {hit: [.968, .17], fidelity: [.965, .03], l_fidelity: [.953, .17], c_hit: [.491, .22], cl_fidelity: [.733, .34]}
    global:
      adult:
        lore: {hit: [.912, .29], fidelity: [.959, .17], l_fidelity: [.892, .29], depth: [4.16, 0.21]}
        global: {hit: [.901, .28], fidelity: [.750, .00], l_fidelity: [.873, .27], depth: [12, 0]}
      compas:
        lore: {hit: [.942, .23], fidelity: [.992, .03], l_fidelity: [.937, .23], depth: [4.72, 2.15]}
        global: {hit: [.902, .29], fidelity: [.935, .00], l_fidelity: [.857, .29], depth: [12, 0]}
      german:
        lore: {hit: [.925, .26], fidelity: [.988, .07], l_fidelity: [.920, .26], depth: [4.95, 2.54]}
        global: {hit: [.880, .32], fidelity: [.571, .00], l_fidelity: [.824, .31], depth: [6, 0]}
    distances:
      cosine: {hit: [.938, .24], fidelity: [.976, .11], l_fidelity: [.936, .24], depth: [4.4, 2.5], conditions: [2.1, 1.8], nf: [1.9, 1.0]}
      minmax: {hit: [.958, .19], fidelity: [.965, .15], l_fidelity: [.956, .17], depth: [4.5, 2.7], conditions: [2.3, 2.3], nf: [1.8, 0.9]}
      neuclid: {hit: [.966, .17], fidelity: [.967, .15], l_fidelity: [.963, .19], depth: [4.3, 2.6], conditions: [2.2, 2.1], nf: [1.8, 1.0]}

rules:  # LORE runs here with the settings above
  datasets: [adult, compas, german]
  models: [svm, rf, mlp]
  precision: 0.95              # asked of the certified explainer and of Anchor
  rows_per_class: 25           # test rows of each predicted class, for every method
  stability_rows_per_class: 6  # the first of those, explained again with other seeds
  seeds: 5
  samples: 2000                # fresh rows that measure a rule's perturbation precision
  audit_samples: 10000         # the same, for a rule that claims a certificate
  lime_rows: 40                # the first test rows, for LIME and LORE
  recovery:
    rule_sets: [threshold, conjunction, disjunction, xor, band, three_classes]
    rows_per_class: 15
    stability_rows_per_class: 5
  speed: {datasets: [german, adult], rows_per_class: 20, scale: {rows: 1000000, columns: 1000}}
  published:  # hit in the authors' draft of February 2018, shown only for comparison
    german: {rf: {lore: .925, lime: .880}, mlp: {lore: .980, lime: 1.00}, svm: {lore: 1.00, lime: .966}}
    compas: {rf: {lore: .941, lime: .826}, mlp: {lore: .987, lime: .902}, svm: {lore: .997, lime: .900}}
    adult: {rf: {lore: .901, lime: .824}, mlp: {lore: .918, lime: .998}, svm: {lore: .985, lime: .987}}
