run: mine
datasets:
  mine: {path: train.csv, test_path: test.csv, target: y}   # a fixed split
models:
  given: {file: model.joblib}                               # already fitted, on the raw columns
  booster: {estimator: my_models.Booster, encode: false, params: {max_iter: 20}}
methods:
  rules:
    shallow: {address: "my_method.py:Mine", params: {depth: 2}}
    deep: {address: "my_method.py:Mine", params: {depth: 5}}
  metrics:
    training_coverage: "my_metrics.py:training_coverage"
rules:
  datasets: [mine]
  models: [given, booster]
  methods: [certified, shallow, deep]
  timeout: 60
