"""What a change must achieve under each `margin`. docs/counterfactuals.md gives the reasons."""

import math
import numbers
from typing import Any, NamedTuple

from whybox.core.errors import InputError
from whybox.models.outcome import Outcome

_UNSURE = "No sturdy change was found."
_NEAREST = (
    f"{_UNSURE} These are the nearest: a small miss, or fitting the model again, may undo them."
)
DEPTH = 0.4


class Goal(NamedTuple):
    """The wanted decision, and more. `shortfall` tells a reader that a better goal was missed."""

    margin: float = 0.0  # how far past the boundary the score must be
    room: float = 0.0  # the same, as a part of the way from the boundary to certainty
    depth: float = 0.0  # the same, as a part of the median of the rows with the wanted decision
    support: float = 0.0  # the share of nearby rows that must get the same decision
    misses_only: bool = False  # whether those differ only in the changed numbers
    shortfall: str = ""

    @property
    def needs_score(self) -> bool:
        return bool(self.margin or self.room)

    @property
    def is_round(self) -> bool:
        """Whether its changes go to round values, as advice does."""
        return bool(self.depth or self.support)

    @property
    def is_flip(self) -> bool:
        return not (self.needs_score or self.is_round)


def goals_for(margin: Any, outcome: Outcome, is_open: bool = False) -> list[Goal]:
    """From the best to the least. The last is always a bare flip.

    `is_open` says that the model's totals can be read, so that no nearby rows need be asked.
    """
    if isinstance(margin, str) and margin == "auto":
        if is_open:
            narrow = (
                f"{_UNSURE} Each of these passes the boundary narrowly, and may fail if the model "
                "is fitted again."
            )
            return [
                Goal(depth=DEPTH),
                Goal(depth=DEPTH / 2, shortfall=narrow),
                Goal(shortfall=_NEAREST),
            ]
        return [
            Goal(room=0.2 * (outcome.score == "probability"), support=0.93),
            Goal(
                support=0.75,
                shortfall=f"{_UNSURE} Each of these holds for most similar rows, but may fail if "
                "the model is fitted again.",
            ),
            Goal(
                support=0.9,
                misses_only=True,
                shortfall=f"{_UNSURE} Each of these survives a small miss, but fails for many "
                "similar rows, and may fail if the model is fitted again.",
            ),
            Goal(shortfall=_NEAREST),
        ]
    real = isinstance(margin, numbers.Real) and not isinstance(margin, bool)
    if not (real and 0 <= margin < math.inf):
        raise InputError(f'margin must be "auto" or a number of at least 0; got {margin!r}.')
    if margin == 0:
        return [Goal()]
    if outcome.score is None:
        raise InputError(
            f'margin={margin!r} needs a score, and this model gives labels only. Use "auto" or 0.'
        )
    boundary = 0.5 if outcome.threshold is None else outcome.threshold
    if outcome.score == "probability" and margin > max(boundary, 1 - boundary):
        raise InputError(
            f"margin is how far past {boundary:g} the probability must be, so it can be at most "
            f"{max(boundary, 1 - boundary):g}; got {margin!r}."
        )
    missed = f"No change was found that passes the boundary by {margin:g}. These are the nearest."
    return [Goal(margin=float(margin)), Goal(shortfall=missed)]
