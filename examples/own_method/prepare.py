"""Writes what you would bring: a training file, a test file and a fitted model."""

import joblib
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

import whybox

data = whybox.load_dataset("german")
table = data.X.assign(y=data.y)
table[:800].to_csv("train.csv", index=False)
table[800:].to_csv("test.csv", index=False)

numbers = (StandardScaler(), make_column_selector(dtype_include="number"))
columns = make_column_transformer(numbers, remainder=OneHotEncoder(handle_unknown="ignore"))
model = make_pipeline(columns, LogisticRegression()).fit(data.X[:800], data.y[:800])
joblib.dump(model, "model.joblib")
