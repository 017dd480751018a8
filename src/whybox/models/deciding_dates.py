"""Dates are set aside, unless the model's answer depends on them."""

from contextlib import suppress
from dataclasses import replace

import numpy as np

from whybox.core.errors import InputError
from whybox.models.black_box import BlackBox, count_changed

_TRIAL_ROWS = 2000


def with_deciding_dates(
    box: BlackBox, codes: np.ndarray, every: bool = False
) -> tuple[BlackBox, np.ndarray]:
    """The box and the codes, with those dates as numbers of days. `every` takes idle ones too."""
    for j, column in enumerate(box.schema):
        if column.set_aside != "dates":
            continue
        with suppress(InputError):  # the model takes only the dates that it has seen
            if not (every or _decides(box, codes, j)):
                continue
            if (found := column.as_dates(codes[:, j])) is not None:
                columns, recoded = list(box.schema), codes.copy(order="F")
                columns[j], recoded[:, j] = found
                dated = box.under(replace(box.schema, columns=tuple(columns)))
                trial = _sample(recoded)
                trial[:, j] = columns[j].valid(np.linspace(found[0].low, found[0].high, len(trial)))
                dated.predict(trial)
                box, codes = dated, recoded
    return box, codes


def _decides(box: BlackBox, codes: np.ndarray, j: int) -> bool:
    ask = box.probabilities if box.has_probabilities else box.predict
    rows = _sample(codes)
    shuffled = rows.copy()
    shuffled[:, j] = np.random.default_rng(0).permutation(rows[:, j])
    return count_changed(ask(rows), ask(shuffled)) > 0


def _sample(codes: np.ndarray) -> np.ndarray:
    return codes[np.linspace(0, len(codes) - 1, _TRIAL_ROWS).astype(np.intp)]
