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
