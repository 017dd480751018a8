import numpy as np
import pandas as pd
import pytest
import torch
import xgboost
from torch import nn

from whybox import InputError, RuleExplainer
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox

X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 2)), columns=["a", "b"])


def linear(*weights):
    layer = nn.Linear(2, len(weights), bias=False)
    layer.weight.data = torch.tensor(weights)
    return layer


class Functional(nn.Module):
    def forward(self, rows):
        return torch.sigmoid(rows[:, :1] * 2).squeeze(1)


class ByHand(nn.Module):
    """Probabilities from no softmax or sigmoid."""

    def forward(self, rows):
        odds = torch.exp(rows[:, :1] * 2)
        return torch.cat([1 / (1 + odds), odds / (1 + odds)], dim=1)


@pytest.mark.parametrize(
    "module",
    [
        ByHand(),
        nn.Sequential(nn.Dropout(0.9), linear([-1.0, 0], [1.0, 0])),
        nn.Sequential(linear([-1.0, 0], [1.0, 0]), nn.Softmax(1)),
        nn.Sequential(linear([-1.0, 0], [1.0, 0]), nn.LogSoftmax(1)).double(),
        nn.Sequential(linear([2.0, 0]), nn.Sigmoid()),
        Functional(),
    ],
)
def test_a_torch_classifier_is_a_black_box(module):
    probabilities = BlackBox(module, Schema.infer(X)).probabilities(X.to_numpy())
    np.testing.assert_allclose(probabilities[:, 1], 1 / (1 + np.exp(-2 * X["a"])), atol=1e-6)
    e = RuleExplainer(module, X).explain({"a": 1.5, "b": 0})
    assert (e.prediction, e.rule.features) == (1, ("a",))
    assert all(part.training for part in module.modules())


def test_one_bare_output_is_a_number():
    box = BlackBox(linear([2.0, 0]), Schema.infer(X))
    np.testing.assert_allclose(box.predict(X.to_numpy()), 2 * X["a"], atol=1e-6)
    assert box.is_regressor and not box.has_probabilities


def test_a_module_that_cannot_take_the_rows_is_named():
    with pytest.raises(InputError, match="rows of 2 numbers"):
        RuleExplainer(nn.Linear(3, 2), X)
    with pytest.raises(InputError, match="NaN"):
        RuleExplainer(nn.Linear(2, 2), X).explain({"a": np.nan, "b": 0})


@pytest.mark.parametrize(
    ("model", "y"),
    [
        (xgboost.XGBClassifier(), X["a"] > 0),
        (xgboost.XGBClassifier(), np.digitize(X["a"], [-1, 1])),
        (xgboost.XGBClassifier(objective="multi:softmax"), np.digitize(X["a"], [-1, 1])),
        (xgboost.XGBRegressor(objective="count:poisson"), X["a"].abs()),
    ],
)
def test_a_booster_predicts_as_its_estimator_does(model, y):
    model.set_params(n_estimators=5, n_jobs=1).fit(X, y)
    for data in (X, X[["b", "a"]], X.to_numpy()):
        box = BlackBox(model.get_booster(), Schema.infer(data))
        np.testing.assert_allclose(box.predict(np.asarray(data)), model.predict(X))
        if box.has_probabilities:
            expected = model.predict_proba(X)
            np.testing.assert_allclose(box.probabilities(np.asarray(data)), expected, atol=1e-6)
