# The full reproduction. Any other config file is merged over this one: mappings merge, and lists
# replace. So `datasets` and `models` are catalogues, and each study selects from them by name.
version: 1
run: full            # results go to results/<run>/
seed: 0
data_dir: downloads  # where `snakemake download` keeps its files
studies: [lore, rules, recourse, attributions, wisca, spex, geometry, whole, inspection]  # the default target

datasets:
  adult: {bundled: adult}
  compas: {bundled: compas}
  german: {bundled: german}
  ecoli: {bundled: ecoli}
  iris: {bundled: iris}
  wine: {bundled: wine}
  cancer: {bundled: cancer}
  digits: {bundled: digits}
  # The suite: test data, on which nothing may be tuned.
  airfoil: {bundled: airfoil}
  concrete: {bundled: concrete}
  contraceptive: {bundled: contraceptive}
  dermatology: {bundled: dermatology}
  grid: {bundled: grid}
  hypothyroid: {bundled: hypothyroid}
  ionosphere: {bundled: ionosphere}
  mammographic: {bundled: mammographic}
  maternal: {bundled: maternal}
  nursery: {bundled: nursery}
  satellite: {bundled: satellite}
  segment: {bundled: segment}
  # These are downloaded.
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
  # Known formulas, listed in docs/benchmark/wisca.md. `rows` and `features` change a set's size, and
  # `noise` is the share of its rows whose targets are shuffled.
  ratio: {synthetic: ratio, rows: 2000, features: 20}
  cubic: {synthetic: cubic, rows: 1500, features: 75}
  tertiles: {synthetic: tertiles, rows: 2000, features: 10}
  argmax: {synthetic: argmax, rows: 2000, features: 30}
  waves: {synthetic: waves, rows: 2500, features: 60}
  powers: {synthetic: powers, rows: 2000, features: 30}
  noisy_ratio: {synthetic: ratio, rows: 500, noise: 0.6}
  noisy_cubic: {synthetic: cubic, rows: 500, noise: 0.6}
  noisy_tertiles: {synthetic: tertiles, rows: 500, noise: 0.6}
  noisy_argmax: {synthetic: argmax, rows: 500, noise: 0.6}
  noisy_waves: {synthetic: waves, rows: 500, noise: 0.6}
  noisy_powers: {synthetic: powers, rows: 500, noise: 0.6}
  proxy: {synthetic: proxy, rows: 1000, features: 20}
  xor: {synthetic: xor, rows: 1000, features: 20}
  cardinality: {synthetic: cardinality, rows: 1000, features: 20}
  redundant: {synthetic: redundant, rows: 1000, features: 20}
  products: {synthetic: products, rows: 1000, features: 20}
  weak: {synthetic: weak, rows: 1000, features: 20}
  few_rows: {synthetic: logistic, rows: 150, features: 30}
  planted_adult: {synthetic: adult, rows: 1000}
  planted_compas: {synthetic: compas, rows: 1000}
  planted_german: {synthetic: german, rows: 1000}
  # Training misleads the model, so it uses other features than the target's causes.
  withheld_logistic: {synthetic: logistic, rows: 1000, features: 12, mismatch: withheld}
  withheld_powers: {synthetic: powers, rows: 1000, features: 26, mismatch: withheld}
  shortcut_logistic: {synthetic: logistic, rows: 1000, features: 12, mismatch: shortcut}
  shortcut_weak: {synthetic: weak, rows: 1000, features: 12, mismatch: shortcut}

# `kind` is one of the seven, or `estimator` an import path, or `file` a model that is fitted.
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
  metrics: {}
  counterfactuals: {}
  attributions: {}
  consensus: {}
  ranking_metrics: {}

lore:  # docs/benchmark/papers.md gives the reason for each size
  datasets: [adult, compas, german]
  models: [svm, rf, mlp, lr, knn, xgb, ann]
  splits: 1         # lore_synthetic has the first alone
  # Test rows explained for each dataset and model: a number, `all`, or `paper`. That is all of them
  # on the paper's datasets under its three black boxes, and else `rows_elsewhere`.
  rows: paper
  rows_elsewhere: 50
  shard_rows: 1700  # rows in one job; results don't depend on it
  size: 1000        # N, the rows in a neighborhood
  generations: 10   # G
  distance: neuclid # or minmax, cosine
  engine: array     # or deap, which is plain and slow
  stability: {methods: [lore, rnd], rows: 10, seeds: 3}
  synthetic:
    datasets: [ratio, cubic, tertiles, argmax, xor, cardinality, redundant, few_rows]
    rows: 6
    seeds: 2
  protocol:  # on those of these that are selected above
    datasets: [adult, compas, german]
    models: [svm, rf, mlp]
    rows: 40
    lime_rows: 15
    slow_rows: 5       # for the authors' `opt` with the mixed distance, which is slow
    rows_per_class: 2  # for Anchor
  # The rest use those of their datasets and models that are selected above, or else the first.
  lime: {models: [svm, rf, mlp], rows: 40}
  anchor: {models: [svm, rf, mlp], rows_per_class: 8, seeds: 2}
  opt: {datasets: [german, compas], models: [svm, rf, mlp], rows: 80}
  engines: {datasets: [adult, compas, german], models: [svm, rf, mlp], rows: 20}
  distances: {datasets: [german], models: [svm, rf, mlp], rows: 200}
  sweeps:
    datasets: [german]
    models: [svm, rf, mlp]
    rows: 30
    generations: [1, 2, 5, 10, 15, 20, 30]
    size: [100, 250, 500, 1000, 2000]
  speed: {datasets: [german, adult], rows: 100, peer_rows: 2}  # peer_rows are given to lore-sa

rules:  # LORE runs here with the settings above
  datasets: [adult, compas, german]
  models: [svm, rf, mlp]
  methods: all                 # or a list of ours and yours
  splits: 1                    # of each dataset into training and test rows
  timeout: null                # seconds that a method may spend on a row
  precision: 0.95              # asked of every method that takes one
  rows_per_class: 17           # test rows of each predicted class, under each model
  slow_rows_per_class: 6       # the first of those, which are all that Anchor gets
  stability_rows_per_class: 3  # the first of those, explained again with other seeds
  seeds: 3
  samples: 2000                # fresh rows that measure a rule's perturbation precision
  audit_samples: 10000         # the same, for a rule that comes close to `precision`
  anchor:
    max_queries: 100000        # a row; it then gives its best rule so far
    tuned:                     # chosen on development data; see config/anchor.yaml
      discretizer: decile
      beam_size: 2
      epsilon_stop: 0.02
      wide: {columns: 16, discretizer: quartile}  # what differs from so many columns on
  suite:                       # what differs on the test data
    datasets: &suite [airfoil, concrete, contraceptive, dermatology, grid, hypothyroid, ionosphere,
                      mammographic, maternal, nursery, satellite, segment]
    models: [rf, xgb, mlp]
    splits: 1
    rows_per_class: 17
    slow_rows_per_class: 2
    stability_rows_per_class: 1
    seeds: 2
  frontier: [0.8, 0.9, 0.95]   # the precisions that methods are asked for on the suite
  frontier_models: [mlp]       # under which of its models; if none is selected, under all
  recovery:
    rule_sets: [threshold, conjunction, disjunction, xor, band, three_classes]
    rows_per_class: 8
    stability_rows_per_class: 2
  ablation:                    # of the certified search, on the datasets above
    models: [rf, mlp]
    synthetic: [island, many_categories, xor]
    rows_per_class: 5
    seeds: 2
  speed:
    datasets: [german, adult]  # the last one is also for the boosters
    rows_per_class: 3          # against Anchor
    rows: 24                   # in a batch
    trees: 500                 # of a booster
    scale: {rows: 1000000, columns: 1000}

recourse:  # LORE runs here too with the settings above
  datasets: [adult, compas, german]
  models: [rf, xgb, mlp]
  methods: all         # or a list of ours and yours
  splits: 1
  rows: 34             # test rows of each dataset and model, from each predicted class in turn
  slow_rows: 10        # the first of those, which are all that DiCE gets
  counterfactuals: 3   # asked of every method
  refits: 5            # each on 90% of the training rows
  timeout: null        # seconds that a method may spend on a row
  constraints: {}      # by dataset, beside its `immutable`: increase_only, decrease_only, ranges
  dice: {max_calls: 500}  # to the model, for a row
  treecf: {margin: 0.5, sparsity_weight: 0.5}  # of treecf-tuned
  wachter: {generations: 30}
  suite: {datasets: *suite, models: [rf, xgb, mlp], splits: 1, rows: 34, slow_rows: 8}
  speed: {datasets: *suite, rows: 6, trees: 500}  # of the exact search; a booster's trees

attributions:
  datasets: [compas, german]
  models: [rf, xgb, mlp]
  methods: all         # or a list of ours and yours
  splits: 1
  rows: 8              # test rows of the second commonest decision, for each dataset and model
  reference_rows: 300  # training rows of the commonest; brute force pays for each
  truth_columns: 9     # the widest table on which brute force gives the truth
  max_queries: 100000  # for a row, of ours and of shap-permutation-all
  suite: {datasets: *suite, models: [rf, xgb, mlp], splits: 1, rows: 8}
  speed: {datasets: [adult], rows: 1000, reference_rows: 10000, trees: 500}
  # Also for the speed table. `rows` are explained one at a time; the last dataset is for CatBoost too.
  serving: {datasets: [german, adult], rows: 200, batch_rows: 2000, trees: 300}

wisca:
  datasets: [ratio, cubic, tertiles, argmax, waves, powers,
             noisy_ratio, noisy_cubic, noisy_tertiles, noisy_argmax, noisy_waves, noisy_powers,
             proxy, xor, cardinality, redundant, products, weak, few_rows,
             withheld_logistic, withheld_powers, shortcut_logistic, shortcut_weak,
             planted_adult, planted_compas, planted_german, wine, cervical, bike, bike_no_counts]
  # The other synthetic sets are planted in real columns, noisy or paper-style. The rest are real.
  hard: [proxy, xor, cardinality, redundant, products, weak, few_rows]
  models: [lr, knn, rf, svm, xgb, ann, mlp]
  # Each draws new data or a new split, and a new model.
  seeds: {paper-style: 2, noisy: 3, hard: 2, planted: 2, mismatched: 2, own: 3, real: 6}
  splits: 1      # so many times those seeds
  # For wisca_real_quality. Here a seed keeps the model, and draws the explainers' rows and samples.
  suite: {datasets: *suite, development: [adult, compas, german], models: [rf], splits: 1, seeds: 2}
  rows: 20       # explained for each dataset, model and seed
  samples: 2000  # about how many queries SHAP and LIME each spend on a row
  panel: [permutation, mdi, shap, lime, integrated_gradients, counterfactual]
  plugins_join_panel: false  # true: your methods.attributions also get a say in each consensus
  alpha: 0.5     # how fast WISCA's confidence falls with the error, in regression
  speed: {rows: 2000, trees: 100}  # the forest that whybox.consensus is timed on

spex:
  datasets: [r15, pathbased, ecoli, iris, cancer, digits, beans]
  # The suite's sets that have classes. They join the verdicts, and no table beside the paper's.
  suite: [contraceptive, dermatology, grid, hypothyroid, ionosphere, mammographic, maternal, nursery,
          satellite, segment]
  max_rows: 100000  # a larger dataset is sampled down to this
  neighbors: 20     # of SpEx-kNN's graph and of the spectral reference
  neighbor_sweep: [2, 5, 10, 15, 20, 50]
  seeds: 10         # untuned k-means and kernel k-means references, on which verdicts rest
  side_seeds: 5     # the first of those, which are all that the suite, k-medians and refine=True get
  folds: 5          # for refine=True on held-out rows
  matched:          # tuned to the paper, for spex_quality alone
    kmeans:         # the paper gives no settings; these give its figures
      r15: {standardize: false, n_init: 10, random_state: 0}
      pathbased: {standardize: false, n_init: 10, random_state: 0}
      cancer: {standardize: false, n_init: 10, random_state: 0}
      ecoli: {standardize: false, n_init: 10, random_state: 2}  # found by a search over seeds
      iris: {standardize: true, n_init: 1, random_state: 0}
      beans: {standardize: true, n_init: 1, random_state: 0}
    gammas: [0.01, 0.05, 0.1, 0.5, 1, 5, 10]  # the true classes choose a kernel among these
  speed: {rows: 100000, columns: 50, clusters: 10, repeats: 2}  # and again at ten times the rows

geometry:
  datasets: [wine, cancer]   # for geometry_agreement; the figures draw their own data
  models: [svm]
  splits: 1
  rows: 20                   # test rows explained in each dataset
  features: [1, 2, 3, 5, 8]  # how many features an approximation keeps
  sample_size: 10000         # synthetic points behind each boundary, plane and score
  boundary_points: 100000    # for the speed table

inspection:
  datasets: *suite
  rows: 2000  # of each table
  repeats: 3  # plantings in each
  nulls: 4    # for each of those, trials with nothing planted
  speed: {datasets: [adult], rows: 10000, trees: 500, rows_for_pairs: 500}

whole:
  datasets: *suite                      # for rulebook_leaderboard and its claims
  development: [adult, compas, german]  # shown beside them
  models: [rf, xgb, mlp]
  splits: 1                             # an audit is of the first one's model
  sizes: [3, 10, 20]                    # max_rules; claims are about the one nearest 10
  covers: {rows: 40, precision: 0.8}    # rows whose rules are candidates; what is asked of them
  audits:
    - {dataset: compas, model: rf, groups: race, favourable: Medium-Low}
    - {dataset: adult, model: rf, groups: sex, favourable: ">50K"}
    - {dataset: german, model: rf, groups: status_and_sex, favourable: good}
  explained: 30                         # unfavourable decisions in each group
  planted: {rows: 1000, repeats: {direct: 50, proxy: 50, none: 300}}
  speed:
    datasets: [adult]
    explained: 200
    rows: 1000000                       # and at a tenth of the rows
    growth: {rows: 2000, columns: 12}   # each method is timed at ten times these too
