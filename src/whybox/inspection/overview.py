"""What matters to a model, over many rows."""

from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd

from whybox.attributions.table import Progress, TableGame
from whybox.core.declared import from_data, to_data
from whybox.core.errors import InputError, require, unknown
from whybox.core.seeds import generator_from
from whybox.data.column import Column
from whybox.data.frames import Value
from whybox.display.description import Section
from whybox.inspection import plots, words
from whybox.inspection.effects import Effect, Spread, effect_of, spread_of
from whybox.inspection.inspected import Inspected
from whybox.inspection.outcomes import Outcomes
from whybox.inspection.scored import ByRow, Numbers
from whybox.inspection.segments import WeakSegment, weak_segments

_COLUMNS_KEPT, _MOST_PAIRS, _POINTS = 30, 5000, 600


class Interaction(NamedTuple):
    first: Hashable
    second: Hashable
    strength: float
    error: float


@dataclass(frozen=True, eq=False)
class _Kept:
    """The parts that take longer, as they are stored."""

    interactions: tuple[Interaction, ...]
    effects: tuple[Effect, ...]
    points: Numbers  # the rows that plots show
    spreads: tuple[Spread, ...]

    def effect(self, column: Hashable) -> Effect:
        for effect in self.effects:
            if effect.column == column:
                return effect
        kept = [effect.column for effect in self.effects]
        raise unknown("column among those whose effects were stored:", column, kept)

    def spread(self, column: Hashable) -> Spread | None:
        return next((spread for spread in self.spreads if spread.column == column), None)


class _Later:
    """The same parts, each worked out when it is first asked for."""

    def __init__(
        self, inspected: Inspected, game: TableGame, rows: np.ndarray, importance: np.ndarray
    ) -> None:
        self.inspected, self.rows, self._game, self._importance = inspected, rows, game, importance
        self._effects: dict[int, Effect] = {}
        schema, players = inspected.schema, inspected.players[0]
        self._place = {schema.names[j]: j for j in inspected.nameable.tolist()}
        ranked = [players[k] for k in np.argsort(-importance, kind="stable")]
        # The place of each player that is one column, and may be shown.
        self.alone = {
            player.name: self._place[player.columns[0]]
            for player in ranked
            if len(player.columns) == 1 and player.columns[0] in self._place
        }
        self._leading = [c for player in ranked for c in player.columns if c in self._place]

    @cached_property
    def interactions(self) -> tuple[Interaction, ...]:
        self.inspected.problem.witness.check()
        first, second, strengths, errors = self._game.pairs(self.rows, self._importance)
        names, errors = self.inspected.names, np.zeros(len(first)) if errors is None else errors
        return tuple(
            Interaction(names[first[k]], names[second[k]], float(strengths[k]), float(errors[k]))
            for k in np.argsort(-strengths, kind="stable")[:_MOST_PAIRS]
            if strengths[k]
        )

    @cached_property
    def points(self) -> np.ndarray:
        rng = generator_from(self._game.seed, "points")
        return rng.permutation(self._game.sample(self.rows, _POINTS))

    def effect(self, column: Hashable) -> Effect:
        schema, space = self.inspected.schema, self.inspected.oracle.space
        if column not in schema.names:
            for player in self.inspected.players[0]:
                if player.name == column:
                    own = ", ".join(map(repr, player.columns))
                    raise InputError(f"{column!r} is a group. Ask for one of its columns: {own}.")
            raise unknown("column", column, schema.names)
        if (j := self._place.get(column)) is None:
            raise InputError(f"The values of {column!r} may identify people, so none is listed.")
        if j in space.parts:
            raise InputError(f"{column!r} is derived, so it cannot change alone.")
        if j not in self._effects:
            self.inspected.problem.witness.check()
            self._effects[j] = effect_of(self._game, j, schema[j])
        return self._effects[j]

    def spread(self, column: Hashable) -> Spread | None:
        if (j := self.alone.get(column)) is None:
            return None
        return spread_of(column, self.inspected.schema[j], self.rows[:, j], self.points)

    def kept(self) -> _Kept:
        effects = tuple(map(self.effect, self._leading[:_COLUMNS_KEPT]))
        spreads = filter(None, map(self.spread, list(self.alone)[:_COLUMNS_KEPT]))
        return _Kept(self.interactions, effects, self.points, tuple(spreads))


@dataclass(frozen=True, eq=False, repr=False)
class Overview(ByRow):
    """What matters to a model, over many rows. Every row's score points the same way.

    Interactions and effects are worked out when they are first asked for.

    Attributes:
        weak_segments: Each `WeakSegment` that chance does not explain. It is empty without `y`.
        error: The share of wrong decisions, or a regressor's mean absolute error. It is `None`
            without `y`.
        error_kind: `"decisions"` or `"numbers"`, for which of those two it is.
    """

    FORMAT = "whybox.overview"
    _TITLE = "What matters to the model"
    _parts: ClassVar[_Kept | _Later]

    weak_segments: list[WeakSegment]
    error: float | None
    error_kind: str | None

    @property
    def interactions(self) -> pd.DataFrame:
        """The pairs that interact, largest first: `first`, `second`, `strength` and its `error`.

        Strength is the mean absolute Shapley interaction index, which is twice what SHAP calls the
        pair's interaction value. A pair that is not listed has 0, or was not among those estimated.
        """
        frame = pd.DataFrame(self._parts.interactions, columns=Interaction._fields)
        return frame.astype({"strength": float, "error": float})

    def effect(self, column: Hashable) -> pd.Series:
        """Give the partial dependence: the mean score over `X`, with the column set to each value.

        Under trees, each number starts a step that lasts until the next. A missing value is last.

        Args:
            column: A column, or a `one_hot` group.
        """
        effect = self._parts.effect(column)
        return effect.series(effect.scores, self.scale)

    def effect_errors(self, column: Hashable) -> pd.Series:
        """Give the standard errors of `effect`. They are 0 if it took every row of `X`.

        Args:
            column: A column, or a `one_hot` group.
        """
        effect = self._parts.effect(column)
        return effect.series(0 * effect.scores if effect.errors is None else effect.errors, "error")

    def segments_frame(self) -> pd.DataFrame:
        """Make a table with one line for each weak segment."""
        lines = [vars(s) | {"rule": s.rule.premise} for s in self.weak_segments]
        return pd.DataFrame(lines, columns=list(WeakSegment.__annotations__))

    def plot(self, column: Hashable | None = None, most: int = 12) -> Any:
        """Draw the importance beside a beeswarm of the contributions, or one column's effect.

        Args:
            column: The column whose effect is drawn, over the rows' contributions.
            most: How many columns, or categories, to show.

        Returns:
            The matplotlib figure.
        """
        return (
            plots.importance(self, most) if column is None else plots.effects(self, [column], most)
        )

    def plot_interactions(self, most: int = 10) -> Any:
        """Draw the strongest pairs, as a matplotlib figure.

        Args:
            most: How many to show.
        """
        return plots.interactions(self, most)

    def to_shap(self) -> Any:
        """Make a `shap.Explanation`, for SHAP's own plots.

        Its `data` has numbers for categories, and its `display_data` their words. A group, a column
        that may identify people, and every column of a result read from JSON have no values.
        """
        shares, data = self.contributions.to_numpy(float), np.full(self.shares.shape, np.nan)
        shown = np.full(self.shares.shape, "", object)
        if isinstance(parts := self._parts, _Later):
            for name, j in parts.alone.items():
                k, column = self.columns.index(name), parts.inspected.schema[j]
                data[:, k], shown[:, k] = parts.rows[:, j], _displayed(column, parts.rows[:, j])
        return require("shap", "attributions").Explanation(
            shares, np.full(len(data), self.base), data, shown,
            feature_names=list(map(str, self.columns)),
        )  # fmt: skip

    def _settled(self) -> Self:
        """With every part worked out, so that it holds the model and the rows no longer."""
        parts = self._parts
        return self._with(_parts=parts.kept() if isinstance(parts, _Later) else parts)

    def _without_rows(self, shown: Any = ()) -> Self:
        """Each point that plots show keeps its value in that column, and no other."""
        kept, spreads = self._settled()._parts, []
        assert isinstance(kept, _Kept)
        places = kept.points.argsort().argsort()  # among the sorted points
        for spread in kept.spreads:
            own = self.shares[kept.points, self.columns.index(spread.column)]
            in_order = spread.of_point[np.lexsort((spread.of_point, own))]
            spreads.append(replace(spread, of_point=in_order[places]))
        unlinked = super()._without_rows(kept.points)
        return unlinked._with(_parts=replace(kept, spreads=tuple(spreads)))

    def _sections(self, X: Any = None) -> list[Section]:
        return words.overview(self)

    def _fields(self) -> dict[str, Any]:
        parts = self._parts
        return to_data(self) | to_data(parts.kept() if isinstance(parts, _Later) else parts)

    @classmethod
    def _from_fields(cls, stored: dict[str, Any]) -> Self:
        overview, kept = from_data(stored, cls), from_data(stored, _Kept)
        if any(len(s.of_point) != len(overview.shares[kept.points]) for s in kept.spreads):
            raise ValueError("its points do not fit its rows")
        return overview._with(_parts=kept)


def _displayed(column: Column, codes: np.ndarray) -> np.ndarray:
    held, of_row = np.unique(codes, return_inverse=True)
    gap = np.nan if column.numeric and not column.calendar else "missing"
    values = [gap if (value := column.value(code)) is None else value for code in held.tolist()]
    return np.array(values, object)[of_row]


def overview_of(
    inspected: Inspected,
    outcomes: Outcomes | None,
    toward: Value,
    progress: Progress = None,
    most_rows: int | None = None,
) -> Overview:
    """With `most_rows`, contributions are of a sample, which is smaller where they are slow."""
    score, rows = inspected.score(toward), inspected.rows
    game, at = inspected.game(score, inspected.reference, len(rows)), np.arange(len(rows))
    if most_rows:
        at = game.sample(rows, min(most_rows, game.affordable(rows)))
    shapley, segments, error, kind = game.shapley(rows[at], progress), [], None, None
    if outcomes:
        errors = outcomes.errors(inspected)
        segments, error = (
            list(weak_segments(inspected, outcomes.rows, errors)),
            float(errors.mean()),
        )
        kind = "decisions" if errors.dtype == bool else "numbers"
    notes = words.method_notes(score, shapley.errors is None, len(at), len(rows))
    later = _Later(inspected, game, rows[at], np.abs(shapley.values).mean(axis=0))
    return Overview(
        score.scale, toward, inspected.names, inspected.wording.labels, notes, shapley.base,
        shapley.values, shapley.errors, segments, error, kind,
    )._with(_parts=later, _index=inspected.frame.index[at])  # fmt: skip
