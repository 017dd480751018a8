"""Answers what searches ask of the model: the classes of rows, or their scores."""

import numpy as np
import pandas as pd

from whybox.data.frames import Value, plain
from whybox.data.schema import Schema
from whybox.models.black_box import BlackBox
from whybox.models.outcome import Outcome
from whybox.search.instance import Instance
from whybox.search.lockstep import Request, Scores, Search, T, run, together
from whybox.search.reference import Labelled


class Decider:
    """Classes are indices into `labels`, which grows as the model reveals new ones."""

    def __init__(self, black_box: BlackBox, outcome: Outcome) -> None:
        self.black_box, self.outcome = black_box, outcome
        self.labels: list[Value] = list(outcome.labels)

    def run(self, searches: list[tuple[Instance, Search[T]]], schema: Schema) -> list[T]:
        """Advance the search of each instance in lockstep."""
        black_box = self.black_box.under(schema)
        return run(
            together(self._from_own_score(*pair) for pair in searches)
            if self.outcome.tolerance is not None
            else together(search for _, search in searches),
            lambda request: self._answer(request, black_box),
        )

    def ask(self, codes: np.ndarray, schema: Schema) -> np.ndarray:
        """What the model says of rows, in a form that `labelled` reads for any instance."""
        black_box = self.black_box.under(schema)
        if self.outcome.is_own_label:
            return self._answer(codes, black_box)
        return self.outcome.outputs(black_box, codes)[:, 0]

    def labelled(self, codes: np.ndarray, said: np.ndarray, instance: Instance) -> Labelled:
        if self.outcome.is_own_label:
            return Labelled(codes, said)
        return Labelled(codes, self.outcome.classes(said, instance.centre))

    def _answer(self, request: Request, black_box: BlackBox) -> np.ndarray:
        if isinstance(request, Scores):
            return self.outcome.outputs(black_box, request.rows)
        if not self.outcome.is_own_label:
            return self.outcome.classes(self.outcome.outputs(black_box, request)[:, 0])
        indices, distinct = pd.factorize(black_box.classify(request))
        labels = [plain(label) for label in distinct]
        self.labels += [label for label in labels if label not in self.labels]
        return np.array([self.labels.index(label) for label in labels], np.intp)[indices]

    def _from_own_score(self, instance: Instance, search: Search[T]) -> Search[T]:
        """Under a tolerance, each instance reads classes from scores in its own way."""
        instance.centre = float((yield Scores(instance.row[None]))[0, 0])
        try:
            request = next(search)
            while True:
                if isinstance(request, Scores):
                    answer = yield request
                else:
                    answer = self.outcome.classes((yield Scores(request))[:, 0], instance.centre)
                request = search.send(answer)
        except StopIteration as finished:
            return finished.value
