"""Why two models decide the same rows differently."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from whybox.attributions.asked_table import AskedTable
from whybox.attributions.directed import Score, asked_score
from whybox.attributions.shapley import Shapley
from whybox.attributions.table import Progress, as_part
from whybox.core.errors import InputError
from whybox.core.shares import Share, design_effect
from whybox.data.frames import Value
from whybox.display.description import Section
from whybox.inspection import plots, words
from whybox.inspection.inspected import Inspected
from whybox.inspection.outcomes import Outcomes
from whybox.inspection.scored import ByRow, Numbers
from whybox.inspection.segments import ChangedSegment, changed_segments

_TOLERANCE = 0.1  # of the old predictions' standard deviation
_MOVES: tuple[Value, ...] = ("lower", "the same", "higher")


@dataclass(frozen=True)
class WhoWasRight:
    """Two models against the true outcomes. Where nothing is decided, the closer one is right.

    Attributes:
        rows: How many rows changed, and have a known outcome.
        old: On how many of them the old model was right.
        new: On how many the new one was.
        low: The lower end of McNemar's exact 95% interval for `new / (old + new)`.
        high: The upper end. An interval that leaves out 0.5 shows that one model is better.
        old_error: The old model's share of wrong decisions, or its mean absolute error, on all
            rows with a known outcome.
        new_error: The new model's.
    """

    rows: int
    old: int
    new: int
    low: float
    high: float
    old_error: float
    new_error: float


@dataclass(frozen=True, eq=False, repr=False)
class ModelComparison(ByRow):
    """How a new model differs from an old one. Values and contributions are of new less old.

    Attributes:
        decisions: The decisions that either model makes.
        counts: `transitions` as an array.
        tolerance: For regressors with no cut-off, how far a prediction must move to have changed.
            Then the decisions are `"lower"`, `"the same"` and `"higher"`.
        rules: Where the decisions differ, each a `ChangedSegment`.
        right: `WhoWasRight`, or `None` without `y`.
    """

    FORMAT = "whybox.comparison"
    _TITLE = "How the new model differs"

    decisions: tuple[Value, ...]
    counts: Numbers
    tolerance: float | None
    rules: list[ChangedSegment]
    right: WhoWasRight | None

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.counts.shape != (len(self.decisions),) * 2 or self.counts.sum() <= 0:
            raise ValueError("its transitions do not fit its decisions")

    @property
    def changed(self) -> float:
        """The share of the rows whose decision differs."""
        return float((self.counts.sum() - self.counts.trace()) / self.counts.sum())

    @property
    def transitions(self) -> pd.DataFrame:
        """The count of rows, with a line for each old decision and a column for each new one."""
        old, new = (pd.Index(self.decisions, name=name) for name in ("old", "new"))
        return pd.DataFrame(self.counts, old, new, copy=True)

    def rules_frame(self) -> pd.DataFrame:
        """Make a table with one line for each rule."""
        lines = [vars(s) | {"rule": s.rule.premise} for s in self.rules]
        return pd.DataFrame(lines, columns=list(ChangedSegment.__annotations__))

    def plot(self, most: int = 12) -> Any:
        """Draw how far each column moved the scores, and which way, as a matplotlib figure.

        Args:
            most: How many columns to show.
        """
        return plots.comparison(self, most)

    def _sections(self, X: Any = None) -> list[Section]:
        return words.comparison(self)


def comparison_of(
    old: Inspected,
    new: Inspected,
    outcomes: Outcomes | None,
    toward: Value,
    progress: Progress = None,
    most_rows: int | None = None,
) -> ModelComparison:
    """Both have the same reference and rows. `most_rows` is as for an overview."""
    decisions, before, after, tolerance = _decided(old, new)
    counts = np.bincount(before * len(decisions) + after, minlength=len(decisions) ** 2)
    counts = counts.reshape(len(decisions), -1)
    kinds = {
        (decisions[a], decisions[b]): (before == a) & (after == b)
        for a, b in np.argwhere(counts)
        if a != b
    }
    rules = changed_segments(
        old, kinds, None if old.decides else (old.predictions, new.predictions)
    )
    names = tuple(dict.fromkeys([*old.names, *new.names]))
    scale, notes, at, shapley = _differences(old, new, names, toward, progress, most_rows)
    return ModelComparison(
        scale, toward, names, old.wording.labels, notes, shapley.base, shapley.values,
        shapley.errors, decisions, counts, tolerance, list(rules),
        _who_was_right(old, new, outcomes, before != after) if outcomes else None,
    )._with(_index=old.frame.index[at])  # fmt: skip


def check_comparable(old: Inspected, new: Inspected) -> None:
    if old.is_regressor != new.is_regressor:
        kinds = ["regressor" if model.is_regressor else "classifier" for model in (old, new)]
        raise InputError("The old model is a {}, and the new one a {}.".format(*kinds))
    if not old.is_regressor:
        listed = [model.oracle.black_box.classes for model in (old, new)]
        first, second = (own or _made(m) for own, m in zip(listed, (old, new), strict=True))
        # A function lists no classes, so it may have more than it has shown.
        lacking = (listed[0] and {*second} - {*first}) or (listed[1] and {*first} - {*second})
        if lacking or ({*first}.isdisjoint(second) and len(first) + len(second) > 2):
            raise InputError(
                f"The models have different classes: {first[:20]} in the old one, and "
                f"{second[:20]} in the new. Fit both to the same labels."
            )
    elif (ours := old.oracle.outcome.labels) != (theirs := new.oracle.outcome.labels):
        raise InputError(
            f"The models make different decisions: {list(ours)} in the old one, and {list(theirs)} "
            "in the new. Give both regressors the same cut-off."
        )
    if not np.array_equal(old.problem.accepted, new.problem.accepted):
        raise InputError("One model refuses rows of X that the other takes. Leave those out of X.")


def _made(model: Inspected) -> list[Value]:
    made = np.unique(model.decisions)
    return [model.oracle.labels[k] for k in made]


def _decided(
    old: Inspected, new: Inspected
) -> tuple[tuple[Value, ...], np.ndarray, np.ndarray, float | None]:
    """The decisions, each row's old and new one as positions, and a regressor's tolerance."""
    if not old.decides:
        usual = float(f"{_TOLERANCE * old.predictions.std():.2g}")
        tolerance, moves = old.oracle.outcome.tolerance or usual, new.predictions - old.predictions
        return (
            _MOVES,
            np.ones(len(moves), int),
            1 + (moves > tolerance) - (moves < -tolerance),
            tolerance,
        )
    decisions = old.oracle.outcome.labels or old.oracle.black_box.classes
    made = sorted({*_made(old), *_made(new)}, key=lambda label: (type(label).__name__, label))
    decisions = tuple(dict.fromkeys([*decisions, *made]))
    before, after = (
        np.array([decisions.index(k) if k in decisions else -1 for k in m.oracle.labels])[
            m.decisions
        ]
        for m in (old, new)
    )
    return decisions, before, after, None


def _differences(
    old: Inspected,
    new: Inspected,
    names: tuple[Any, ...],
    toward: Value,
    progress: Progress,
    most_rows: int | None,
) -> tuple[str, tuple[str, ...], np.ndarray, Shapley]:
    """The scale, notes, the positions of the rows taken, and their Shapley values."""
    (first, second), why = _on_one_scale(old, new, toward)
    size, places = len(old.rows), [np.array([*map(names.index, m.names)]) for m in (old, new)]
    if first.ask and second.ask:
        # One game on both models' codes, side by side, so that the two meet the same luck.
        width, asks = old.rows.shape[1], (first.ask, second.ask)
        game = AskedTable(
            lambda both: asks[1](both[:, width:]) - asks[0](both[:, :width]),
            np.hstack([old.reference, new.reference]),
            np.concatenate([places[0][old.players[1]], places[1][new.players[1]]]),
            old.problem.seed, old.max_queries, size,
        )  # fmt: skip
        parts: list[Any] = [(1, game, np.hstack([old.rows, new.rows]), slice(None))]
    else:
        parts = [
            (sign, model.game(score, model.reference, size), model.rows, place)
            for sign, model, score, place in zip(
                (-1, 1), (old, new), (first, second), places, strict=True
            )
        ]
    at = np.arange(size)
    if most_rows:
        most = min(most_rows, *(game.affordable(rows) for _, game, rows, _ in parts))
        at = parts[0][1].sample(old.rows, most)
    values, variances, base, exact = *np.zeros((2, len(at), len(names))), 0.0, True
    for k, (sign, game, rows, place) in enumerate(parts):
        found = game.shapley(rows[at], as_part(progress, k, len(parts)))
        values[:, place] += sign * found.values
        base += sign * found.base
        if found.errors is not None:
            variances[:, place], exact = variances[:, place] + found.errors**2, False
    notes = words.method_notes(first, exact, len(at), size, why)
    return first.scale, notes, at, Shapley(values, base, None if exact else np.sqrt(variances))


def _on_one_scale(old: Inspected, new: Inspected, toward: Value) -> tuple[list[Score], str]:
    """Both read, or else both asked; and why, if that is not plain."""
    scores = [model.score(toward) for model in (old, new)]
    kinds, scales = {m.oracle.outcome.score for m in (old, new)}, {s.scale for s in scores}
    # Two margins behind different links or calibrations do not measure the same thing.
    alike = len(scales) == 1 and (scales != {"margin"} or kinds == {None})
    alike &= not any(score.calibrated for score in scores)
    if alike and not any(score.ask for score in scores):
        return scores, ""
    asked = [asked_score(model.oracle, toward, labels_only=None in kinds) for model in (old, new)]
    return asked, "" if alike else "The models share no scale on which both can be read"


def _who_was_right(
    old: Inspected, new: Inspected, outcomes: Outcomes, changed: np.ndarray
) -> WhoWasRight:
    before, after = (outcomes.wrong(m) if old.decides else outcomes.errors(m) for m in (old, new))
    changed = changed[outcomes.rows]
    won, lost = changed & (after < before), changed & (after > before)
    effect = design_effect(old.records[outcomes.rows][won | lost])
    low, high = Share(int(won.sum()), int((won | lost).sum()), effect).interval()
    return WhoWasRight(
        int(changed.sum()), int(lost.sum()), int(won.sum()), low, high,
        float(before.mean()), float(after.mean()),
    )  # fmt: skip
