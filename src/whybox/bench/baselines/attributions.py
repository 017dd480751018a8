"""SHAP, woodelf and LIME on one question, and attributions that nobody would want.

A method is built for a `Question`, and is then called with rows of codes. It returns a value for
each row and column, positive toward the rows' decision.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from importlib.util import find_spec
from typing import Any

import numpy as np
import pandas as pd

from whybox.bench.models.trained import TrainedModel
from whybox.bench.scoring.metrics import Metered
from whybox.core.errors import require
from whybox.core.seeds import generator_from, global_seed
from whybox.models.black_box import BlackBox
from whybox.models.inside import Inside, is_boosted, is_forest
from whybox.papers.wisca.explainers import AttributionMethod, Explainer, from_method
from whybox.papers.wisca.explanandum import Explanandum, NotApplicable
from whybox.problem.oracle import Oracle

Attribute = Callable[[np.ndarray], np.ndarray]

WOODELF_MISSING = "woodelf is not installed: run `pip install woodelf-explainer`"
_SHAP_ROWS, _SHAP_EVALUATIONS, _LIME_SAMPLES = 100, 500, 5000  # their defaults


def has_woodelf() -> bool:
    return find_spec("woodelf") is not None


@dataclass(frozen=True, eq=False)
class Question:
    """Why these rows get the decision `own`, and not that of the reference rows.

    A classifier's decisions are positions in its classes. A regressor's are 1 from `threshold` up,
    and otherwise 0. `donors` are other rows of the reference's decision, which no method is given.
    """

    trained: TrainedModel
    threshold: float | None
    own: int
    other: int
    rows: np.ndarray
    reference: np.ndarray
    donors: np.ndarray
    seed: int
    margins: bool = False  # whether the score is a difference of raw margins

    @cached_property
    def box(self) -> BlackBox:
        """The model itself, which counts its queries."""
        return BlackBox(self.trained.model, self.trained.schema, fast=False)

    def decisions(self, codes: np.ndarray) -> np.ndarray:
        said = self.box.predict(codes)
        if self.threshold is not None:
            return (said >= self.threshold).astype(np.intp)
        return self.classes.get_indexer(said)

    @cached_property
    def classes(self) -> pd.Index:
        return pd.Index(self.box.model.classes_)

    def score(self, codes: np.ndarray) -> np.ndarray:
        """What the attributions share out, from the model's own methods."""
        if self.threshold is not None:
            return self.sign * self.box.predict(codes).astype(float)
        if self.margins:
            margins = self._margins(codes).astype(float).reshape(len(codes), -1)
            return self.toward(margins)
        if self.box.has_probabilities:
            return self.box.probabilities(codes)[:, self.own].astype(float)
        return (self.decisions(codes) == self.own).astype(float)

    def toward(self, outputs: np.ndarray) -> np.ndarray:
        """Values for each of the estimator's outputs, on the last axis, as those of the score."""
        if outputs.shape[-1] == 1:
            return self.sign * outputs[..., 0]
        return outputs[..., self.own] - self.margins * outputs[..., self.other]

    @property
    def sign(self) -> int:
        """Of a single output, which grows with the second of two decisions."""
        return 1 if self.own > self.other else -1

    @cached_property
    def explanandum(self) -> Explanandum:
        trained, decode = self.trained, self.trained.schema.decode
        found = Explanandum.of(
            trained.model, trained.schema, decode(self.reference), trained.X_test,
            trained.y_test.to_numpy(), decode(self.rows), _LIME_SAMPLES, self.seed,
            trained.data.task,
        )  # fmt: skip
        outputs = replace(found.outputs, oracle=Oracle.bare(self.box))
        return replace(found, outputs=outputs, reference=self.reference)

    @property
    def inside(self) -> Inside | None:
        return self.explanandum.inside

    @property
    def has_trees(self) -> bool:
        """Whether the peers that read trees can read these."""
        estimator = self.explanandum.estimator
        return (is_forest(estimator) or is_boosted(estimator)) and self.inside is not None

    def widened(self, values: np.ndarray) -> np.ndarray:
        """Values of the explained columns, with 0 for the others."""
        wide = np.zeros((*values.shape[:-1], len(self.trained.schema)))
        wide[..., self.explanandum.columns] = values
        return wide

    def _margins(self, codes: np.ndarray) -> np.ndarray:
        """Probabilities near 1 have lost the digits of their margins, so they come last."""
        if (inside := self.inside) and is_boosted(inside.estimator):
            return inside.estimator.predict(inside.design(codes), output_margin=True)
        if inside and hasattr(inside.estimator, "decision_function"):
            return inside.estimator.decision_function(inside.design(codes))
        return np.log(self.box.probabilities(codes).astype(float))


def shap_tree(question: Question, whole: bool = False) -> Attribute:
    """The interventional `TreeExplainer`, on its default 100 reference rows or on the `whole`."""
    shap, (estimator, inside) = require("shap", "attributions"), _trees(question)
    reference = inside.design(question.reference)
    masker = shap.maskers.Independent(reference, len(reference) if whole else _SHAP_ROWS)
    explainer = shap.TreeExplainer(estimator, masker, feature_perturbation="interventional")

    def attribute(rows: np.ndarray) -> np.ndarray:
        values = explainer.shap_values(inside.design(rows), check_additivity=False)
        return _by_column(question, inside, np.atleast_3d(values))

    return attribute


def woodelf(question: Question) -> Attribute:
    """It reads one output at a time, and counts the reference's patterns anew for each call."""
    if is_forest(question.explanandum.estimator):
        raise NotApplicable("each call takes seconds on trees of unlimited depth")
    (estimator, inside), package = _trees(question), require("woodelf", "woodelf")
    reader = require("woodelf.core.trees.parse_models", "woodelf")

    def frame(codes: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(inside.design(codes)).add_prefix("f")

    reference = frame(question.reference)
    several = question.threshold is None and len(question.classes) > 2
    width, wanted = (len(question.classes), [question.own, question.other]) if several else (1, [0])
    explainers = {
        k: package.WoodelfExplainer(
            reader.load_decision_tree_ensemble_model(estimator, list(reference), k), reference
        )
        for k in wanted
    }

    def attribute(rows: np.ndarray) -> np.ndarray:
        values = np.zeros((len(rows), reference.shape[1], width))
        for k, explainer in explainers.items():
            values[..., k] = explainer.shap_values(frame(rows), verbose=False)
        return _by_column(question, inside, values)

    return attribute


def _trees(question: Question) -> tuple[Any, Inside]:
    if not (question.has_trees and question.inside):
        raise NotApplicable("the model has no trees that it reads")
    estimator = question.inside.estimator
    return getattr(estimator, "stock", estimator), question.inside


def _by_column(question: Question, inside: Inside, values: np.ndarray) -> np.ndarray:
    """A column gets the sum over its dummies, as these packages' users give it."""
    return question.widened(inside.unit * inside.by_source(question.toward(values)))


def shap_permutation(question: Question, queries: int | None = None) -> Attribute:
    """What `shap.Explainer` chooses for a model that it cannot read: exact on a narrow table.

    It has its defaults, or else the whole reference and so many `queries` for a row's permutations.
    """
    if question.has_trees:
        raise NotApplicable("shap reads the trees instead")
    shap, (size, columns) = require("shap", "attributions"), question.reference.shape
    masker = shap.maskers.Independent(question.reference, size if queries else _SHAP_ROWS)
    evaluations = max(queries // size if queries else _SHAP_EVALUATIONS, 2 * columns + 1)
    with global_seed(0):
        explainer = shap.Explainer(question.score, masker)
    if isinstance(explainer, shap.ExactExplainer):
        evaluations = 2**columns

    def attribute(rows: np.ndarray) -> np.ndarray:
        with global_seed(question.seed), warnings.catch_warnings(action="ignore"):
            return explainer(rows, max_evals=evaluations, silent=True).values

    return attribute


def panel_member(question: Question, explainer: Explainer) -> Attribute:
    """LIME or a user's method. Of two classes these explain the second, and of more the row's."""
    turned = question.threshold is not None or len(question.classes) == 2

    def attribute(rows: np.ndarray) -> np.ndarray:
        values = question.widened(explainer(replace(question.explanandum, rows=rows)))
        if values.ndim == 1:
            return np.broadcast_to(values, rows.shape)
        return values * question.sign if turned else values

    return attribute


def own_method(question: Question, method: AttributionMethod) -> Attribute:
    """One under the contract of a user's, whose calls of the model are counted."""
    usage = question.box.usage
    counted = from_method(lambda model, *given: method(Metered(model, usage), *given))
    return panel_member(question, counted)


def random_numbers(question: Question) -> Attribute:
    return lambda rows: generator_from(question.seed, "control").normal(size=rows.shape)


def global_ranking(question: Question) -> Attribute:
    """Every row gets each column's mean effect, over all the rows and the reference."""
    own = question.rows.repeat(len(question.reference), axis=0)
    donors, effects = np.tile(question.reference, (len(question.rows), 1)), []
    scores = question.score(question.rows).mean()
    for j in range(own.shape[1]):
        swapped = own.copy()
        swapped[:, j] = donors[:, j]
        effects.append(scores - question.score(swapped).mean())
    return lambda rows: np.broadcast_to(np.round(effects, 6), rows.shape)
