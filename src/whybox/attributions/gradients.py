"""Integrated gradients, from captum."""

import sys
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.linear_model import ElasticNet, LinearRegression, LogisticRegression, Ridge
from sklearn.neural_network import MLPClassifier, MLPRegressor

from whybox.attributions.inside import final_estimator, look_inside
from whybox.attributions.subject import NotApplicable, Subject
from whybox.errors import require

_LINEAR = (LinearRegression, Ridge, ElasticNet, LogisticRegression)
_PERCEPTRONS = (MLPClassifier, MLPRegressor)
_STEPS = 64


def integrated_gradients(subject: Subject) -> np.ndarray:
    """Along the straight path from the mean reference row, in the estimator's own inputs."""
    estimator = final_estimator(subject)
    if not (isinstance(estimator, _LINEAR + _PERCEPTRONS) or _network(estimator)):
        raise NotApplicable("the model has no gradients")
    inside = look_inside(subject)
    if inside is None:
        raise NotApplicable("the model's inputs cannot each be traced to one column")
    captum, torch = require("captum.attr", "attributions"), require("torch", "attributions")
    scores = _scores(torch, estimator)

    def output(design: Any) -> Any:
        raw = scores(design).reshape(len(design), -1)
        if subject.outputs.classes is None:
            return raw
        return (torch.cat([0 * raw, raw], dim=1) if raw.shape[1] == 1 else raw).softmax(dim=1)

    rows = torch.tensor(inside.design(subject.rows))
    start = torch.tensor(inside.design(subject.reference).mean(axis=0, keepdims=True))
    # A network may end in its own softmax. Its outputs are then explained as they are.
    if _gives(scores, rows, subject.row_outputs):
        output = scores  # type: ignore[assignment]
    elif subject.outputs.classes is not None and not _gives(output, rows, subject.row_outputs):
        raise NotApplicable("the model's probabilities are not a softmax of its scores")
    values = captum.IntegratedGradients(output).attribute(
        rows, start, subject.explained.tolist(), n_steps=_STEPS, internal_batch_size=8 * len(rows)
    )
    return inside.unit * inside.by_source(values.detach().numpy())


def _gives(function: Callable[[Any], Any], rows: Any, expected: np.ndarray) -> bool:
    found = function(rows).detach().numpy()
    return found.shape == expected.shape and np.allclose(found, expected, atol=1e-4)


def _network(estimator: Any) -> Any:
    """The PyTorch module that the estimator is or holds, if any."""
    torch = sys.modules.get("torch")
    held = (estimator, *(getattr(estimator, name, None) for name in ("network_", "module")))
    return next((part for part in held if torch and isinstance(part, torch.nn.Module)), None)


def _scores(torch: Any, estimator: Any) -> Callable[[Any], Any]:
    """The estimator's values or logits, as a function that PyTorch can differentiate."""
    if network := _network(estimator):
        dtype = next(network.parameters()).dtype
        return lambda design: network(design.to(dtype))
    if isinstance(estimator, _LINEAR):
        weights, biases = [np.atleast_2d(estimator.coef_).T], [estimator.intercept_]
    else:
        weights, biases = estimator.coefs_, estimator.intercepts_
    layers = [
        (torch.tensor(w, dtype=torch.float64), torch.tensor(b, dtype=torch.float64))
        for w, b in zip(weights, biases, strict=True)
    ]
    activations = {"relu": torch.relu, "tanh": torch.tanh, "logistic": torch.sigmoid}
    activation = activations.get(getattr(estimator, "activation", ""), lambda x: x)

    def forward(design: Any) -> Any:
        for weight, bias in layers[:-1]:
            design = activation(design @ weight + bias)
        return design @ layers[-1][0] + layers[-1][1]

    return forward
