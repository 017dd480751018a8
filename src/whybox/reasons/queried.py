"""Shapley values of any model, from its answers on mixes of the row and reference rows."""

from collections.abc import Callable, Iterator
from functools import cached_property

import numpy as np

from whybox.core.errors import InputError
from whybox.reasons.shapley import Shapley, order_shares

Score = Callable[[np.ndarray], np.ndarray]

LEADING = 4  # the reasons that a notice gives, whose order the queries are spent on
_APART = 3.0  # standard errors between two estimates whose order is no longer in doubt
_ROUNDS = 5  # that share the queries; the first is for all players alike
_QUERIES_A_DRAW = 4  # with and without the player, in a coalition and in its complement
_FEWEST_DRAWS, _MOST_FIRST_DRAWS = 4, 512  # for a player in a round
_CELLS_A_BLOCK = 2_000_000
_GOLDEN = (5**0.5 - 1) / 2  # its multiples fill the unit interval evenly


class QueriedGame:
    """`reference` is in an order that its content decides."""

    def __init__(self, reference: np.ndarray, player_of: np.ndarray, score: Score) -> None:
        self._reference, self._player_of = reference, player_of
        self._count, self._base = player_of.max() + 1, float(score(reference).mean())

    def shapley(
        self, row: np.ndarray, score: Score, budget: int, rng: np.random.Generator
    ) -> Shapley:
        """Exact if every coalition can be asked about within `budget` queries."""
        donors, shares = self._distinct
        differs = np.zeros((len(donors), self._count), bool)
        for j, player in enumerate(self._player_of):
            differs[:, player] |= _differs(donors[:, j], row[j])
        needed = (2.0 ** differs.sum(axis=1).clip(max=64)).sum()
        if needed > budget:
            return self._estimated(row, score, budget, rng)
        values = np.zeros(self._count)
        for at, players in _by_width(differs, len(row)):
            inside, weights = _coalitions(players.shape[1])
            taken = np.zeros((len(at), self._count, len(inside)), bool)
            taken[np.arange(len(at))[:, None], players] = inside.T
            mixes = np.where(taken.swapaxes(1, 2)[..., self._player_of], row, donors[at, None])
            scores = score(mixes.reshape(-1, len(row))).reshape(len(at), -1)
            gains = np.einsum("ic,cp->ip", scores - scores[:, :1], weights)
            np.add.at(values, players, gains * shares[at, None])
        return Shapley(values, self._base, queries=int(needed))

    @cached_property
    def _distinct(self) -> tuple[np.ndarray, np.ndarray]:
        """The reference without copies, which lie together, and the share of each row."""
        rows = self._reference
        firsts = np.flatnonzero(np.r_[True, _differs(rows[1:], rows[:-1]).any(axis=1)])
        return rows[firsts], np.diff(firsts, append=len(rows)) / len(rows)

    @cached_property
    def _ranked(self) -> list[np.ndarray]:
        """For each player, the reference rows in the order of its values."""
        columns = (self._reference.T[self._player_of == k] for k in range(self._count))
        return [np.lexsort(own).astype(np.int32) for own in columns]

    def _estimated(
        self, row: np.ndarray, score: Score, budget: int, rng: np.random.Generator
    ) -> Shapley:
        """Every player is sampled once, and then only those whose rank is in doubt."""
        left = (budget - 1) // _QUERIES_A_DRAW
        if left < _FEWEST_DRAWS * self._count:
            raise InputError(
                f"max_queries must be over {_FEWEST_DRAWS * _QUERIES_A_DRAW * self._count:,} to "
                f"estimate {self._count:,} contributions; got {budget:,}. Raise it, or join "
                "columns in groups."
            )
        gap = float(score(row[None])[0]) - self._base
        first = np.clip(left // _ROUNDS // self._count, _FEWEST_DRAWS, _MOST_FIRST_DRAWS)
        wanted, (draws, sums, spreads) = np.full(self._count, first), np.zeros((3, self._count))
        for rounds_left in range(_ROUNDS - 1, -1, -1):
            for player, gains in self._gains(row, score, wanted, rng):
                draws[player] += len(gains)
                sums[player] += gains.sum()
                # Neighbours are of nearly the same stratum, so their differences show the noise.
                spreads[player] += len(gains) * (np.diff(gains) ** 2).mean() / 2
            left -= wanted.sum()
            values, errors = _adding_up(sums / draws, spreads / draws**2, gap)
            need = np.sqrt(spreads / draws) * _in_doubt(values, errors)
            if not (rounds_left and need.any()):
                break
            wanted = (left / rounds_left * need / need.sum()).astype(np.intp)
            wanted[wanted < _FEWEST_DRAWS] = 0
        return Shapley(values, self._base, errors, int(draws.sum()) * _QUERIES_A_DRAW + 1)

    def _gains(
        self, row: np.ndarray, score: Score, wanted: np.ndarray, rng: np.random.Generator
    ) -> Iterator[tuple[int, np.ndarray]]:
        """For each player, so many unbiased draws of its value.

        The donors are spread evenly over the player's values, and those that have the row's own
        are passed over, since they give 0. Each other player joins a coalition with a chance that
        is itself uniform, which weighs coalitions as Shapley does (Owen 1972).
        """
        drawn: dict[int, tuple[np.ndarray, float]] = {}
        for player in np.flatnonzero(wanted).tolist():
            own, ranked = self._player_of == player, self._ranked[player]
            ranked = ranked[_differs(self._reference[:, own][ranked], row[own]).any(axis=1)]
            places = (np.arange(wanted[player]) + rng.random(wanted[player])) / wanted[player]
            donors = ranked if len(ranked) else self._ranked[player]
            drawn[player] = donors[(places * len(donors)).astype(np.intp)], len(ranked)
        if not drawn:
            return
        players = np.arange(self._count).repeat(wanted)
        donors = np.concatenate([donors for donors, _ in drawn.values()])
        chances = (rng.random() + _GOLDEN * np.arange(len(players))) % 1
        gains, step = np.empty(len(players)), max(1, _CELLS_A_BLOCK // (4 * len(row)))
        for at in (slice(start, start + step) for start in range(0, len(players), step)):
            inside = rng.random((len(players[at]), self._count)) < chances[at, None]
            taken = np.stack([inside, inside, ~inside, ~inside])
            taken[:, np.arange(len(inside)), players[at]] = [[True], [False], [True], [False]]
            mixes = np.where(taken[..., self._player_of], row, self._reference[donors[at]])
            scores = score(mixes.reshape(-1, len(row))).reshape(4, -1)
            gains[at] = ((scores[0] - scores[1]) + (scores[2] - scores[3])) / 2
        for player, (_, differing) in drawn.items():
            yield player, gains[players == player] * differing / len(self._reference)


def _differs(codes: np.ndarray, others: np.ndarray) -> np.ndarray:
    return (codes != others) & ~(np.isnan(codes) & np.isnan(others))


def _by_width(differs: np.ndarray, columns: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Blocks of donors that differ from the row in equally many players, and those players."""
    widths = differs.sum(axis=1)
    for width in np.unique(widths[widths > 0]):
        same, step = np.flatnonzero(widths == width), max(1, _CELLS_A_BLOCK // (columns << width))
        for start in range(0, len(same), step):
            at = same[start : start + step]
            yield at, np.nonzero(differs[at])[1].reshape(len(at), width)


def _coalitions(width: int) -> tuple[np.ndarray, np.ndarray]:
    """By coalition and player: whether it is inside, and the weight of the coalition's score."""
    inside = (np.arange(1 << width)[:, None] >> np.arange(width) & 1).astype(bool)
    size = inside.sum(axis=1, keepdims=True)
    return inside, order_shares(width)[size, width - size] / np.where(inside, size, size - width)


def _adding_up(
    values: np.ndarray, variances: np.ndarray, gap: float
) -> tuple[np.ndarray, np.ndarray]:
    """The likeliest values whose sum is `gap`, and their standard errors."""
    missing = gap - values.sum()
    if variances.any():
        shares = variances / variances.sum()
        return values + missing * shares, np.sqrt(variances)
    # No draw varied, so whatever is missing came from coalitions too rare to be drawn.
    return values + missing / len(values), np.full(len(values), abs(missing))


def _in_doubt(values: np.ndarray, errors: np.ndarray) -> np.ndarray:
    """The players that might swap places with a leading reason, or be none at all."""
    leading = np.argsort(-values, kind="stable")[:LEADING]
    close = np.abs(values[leading, None] - values) < _APART * np.hypot(
        errors[leading, None], errors
    )
    close[np.arange(len(leading)), leading] = False
    close &= (values + _APART * errors > 0)[leading, None]
    doubted = close.any(axis=0)
    doubted[leading] |= close.any(axis=1) | (np.abs(values) < _APART * errors)[leading]
    return doubted
