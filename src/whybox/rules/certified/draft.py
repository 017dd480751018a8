"""The rows labelled so far, the surrogate fitted to them, and the rule that it suggests."""

import numpy as np
from scipy.special import logit

from whybox.data.boxes import Box
from whybox.rules.certified.additive import refit
from whybox.rules.certified.bins import WIDTH, Bins, Cuts
from whybox.rules.certified.moves import Landscape, moves_from
from whybox.rules.certified.widest import Widest
from whybox.search.instance import Instance
from whybox.search.lockstep import Search
from whybox.search.reference import Labelled

_BASE_ROWS = 1024
_COLUMNS_SEARCHED = 32
_FADING = 0.4  # a row's importance, for each condition past the first that it violates
_OWN_BONUS = 0.2  # log-odds for the row's own bins, at each zoom
_OUT_OF_BOUNDS = 10.0  # log-odds against what a rule being narrowed has already left out
_FORGETTING = 0.35  # the importance that earlier rows keep at a zoom
# What a condition costs, in the logarithm of coverage. Once a draft exists, a column new to it
# costs more: many rules are about as good, and noise should not pick among them.
_PRICE, _NEW_PRICE, _ZOOMED_PRICE = 1.1, 3.0, 0.3


class Draft:
    def __init__(
        self,
        instance: Instance,
        real: Labelled,
        cuts: dict[int, Cuts],
        real_limit: float,
        max_conditions: int,
    ) -> None:
        self._instance, self._real_limit, self._max_conditions = (
            instance,
            real_limit,
            max_conditions,
        )
        self._bins = Bins(instance.reference, cuts, instance.row)
        self._real = self._bins.of(real.rows)
        self._real_fails = (real.classes != instance.own_class).astype(np.uint8)
        self._seen, self._agrees = self._real, self._real_fails == 0
        self._recency = np.ones(len(self._agrees))
        # A small reference is repeated, since each copy is redrawn differently.
        copies = np.arange(max(_BASE_ROWS // len(real.rows), 1) * min(len(real.rows), _BASE_ROWS))
        self._base = self._real.take(copies % len(real.rows), axis=1)
        evenly = np.broadcast_to((copies * 256 // len(copies)).astype(np.uint8), self._base.shape)
        self._uniforms = instance.generator("redraws").permuted(evenly, axis=1)
        self._weights = np.zeros(self._bins.mass.shape)
        self._allowed = np.ones(self._bins.mass.shape, dtype=bool)
        self._prices = np.full(len(instance.row), _PRICE)
        self._fading, self._zooms = _FADING, 0
        self.box: Box = {}

    def learn(self, rows: np.ndarray) -> Search[np.ndarray]:
        """Ask the model, and keep the answers. Returns where it gave the instance's class."""
        agrees = (yield from self._instance.classify(rows)) == self._instance.own_class
        self._seen = np.hstack([self._seen, self._bins.of(rows)])
        self._agrees = np.append(self._agrees, agrees)
        self._recency = np.append(self._recency, np.ones(len(rows)))
        return agrees

    def hold_to_columns(self) -> None:
        self._prices[:] = _NEW_PRICE
        self._prices[list(self.box)] = _PRICE

    def forget_far_rows(self) -> None:
        """Fit only to rows that violate at most one condition, and judge every column afresh."""
        self._fading = 0.0
        self._weights[:] = 0
        self._prices[:] = _PRICE

    def zoom(self) -> None:
        """Trust the next rows over the earlier ones, and let any column in."""
        self._recency *= _FORGETTING
        self._prices[:] = _ZOOMED_PRICE
        self._zooms += 1

    def revise(self, limit: float) -> None:
        """Take the best rule that the surrogate expects to err within `limit`."""
        columns = self._refit()
        self._adopt(
            columns,
            self._landscape(columns, self._weights[columns]),
            limit,
            self._real_limit,
        )

    def narrow(self, error: float, aim: float) -> None:
        """Tighten a rule that was seen to err at `error` by as much as should bring it to `aim`."""
        columns = self._refit()
        weights, allowed = self._weights[columns], self._allowed[columns]
        # The row's own values are the one certainty: with all of them, the model agrees.
        weights[np.arange(len(columns)), self._bins.own[columns]] += _OWN_BONUS * self._zooms
        weights[~allowed] -= _OUT_OF_BOUNDS
        for _ in range(3):  # shift the surrogate until it expects what was seen
            expected = moves_from(allowed, self._landscape(columns, weights)).error[0]
            weights += (_log_odds(expected) - _log_odds(error)) / len(columns)
        self._adopt(columns, self._landscape(columns, weights), aim, np.inf)

    def _refit(self) -> np.ndarray:
        """Refit the surrogate round the rule. Returns the columns that it uses."""
        violations = np.zeros(len(self._agrees), np.uint8)
        for j in self.box:
            violations += (~self._allowed[j]).take(self._seen[j])
        fading = self._fading ** np.maximum(np.arange(len(self.box) + 1) - 1, 0)
        importance = self._recency * fading.take(violations)
        near = np.flatnonzero(importance > 0.1)
        seen, agrees, importance = (
            self._seen.take(near, axis=1),
            self._agrees[near],
            importance[near],
        )
        columns = self._promising(seen, agrees, importance)
        weights = self._weights[columns]
        refit(
            weights,
            seen[columns],
            agrees,
            importance,
            self._instance.schema.numeric[columns],
        )
        self._weights[columns] = weights
        return columns

    def _landscape(self, columns: np.ndarray, weights: np.ndarray) -> Landscape:
        return Landscape(
            weights=weights,
            mass=self._bins.mass[columns],
            own=self._bins.own[columns],
            numeric=self._instance.schema.numeric[columns],
            base=self._base[columns],
            uniforms=self._uniforms[columns],
            real=self._real[columns],
            real_fails=self._real_fails,
        )

    def _adopt(self, columns: np.ndarray, land: Landscape, limit: float, real_limit: float) -> None:
        real_limit = max(
            real_limit, limit
        )  # or real errors would be scaled past 1, and all look alike
        search = Widest(land, self._prices[columns], limit, real_limit, self._max_conditions)
        best = search.run(self._allowed[columns])
        self._allowed[columns] = best.allowed
        self.box = {j: self._bins.condition(j, self._allowed[j]) for j in self._used()}

    def _used(self) -> list[int]:
        """The rule's columns, the one that matters most first."""
        used = np.flatnonzero(~self._allowed.all(axis=1))
        mass, allowed = self._bins.mass[used], self._allowed[used]
        weighted = self._weights[used] * mass
        lift = (weighted * allowed).sum(axis=1) / (mass * allowed).sum(axis=1) - weighted.sum(
            axis=1
        )
        return used[np.argsort(-lift, kind="stable")].tolist()

    def _promising(
        self, seen: np.ndarray, agrees: np.ndarray, importance: np.ndarray
    ) -> np.ndarray:
        """In wide data, the columns that best part agreement from disagreement."""
        usable = np.flatnonzero(self._instance.schema.usable)
        wanted = min(max(_COLUMNS_SEARCHED, self._max_conditions + 8), 250)
        if len(usable) <= wanted:
            return usable
        surprise = importance * (agrees - np.average(agrees, weights=importance))
        sums = np.array([np.bincount(seen[j], surprise, WIDTH) for j in usable])
        by_threshold = np.abs(sums.cumsum(axis=1)).max(axis=1)
        strength = np.where(
            self._instance.schema.numeric[usable], by_threshold, np.abs(sums).max(axis=1)
        )
        strength[np.isin(usable, list(self.box))] = np.inf
        return np.sort(usable[np.argsort(-strength, kind="stable")[:wanted]])


def _log_odds(share: float) -> float:
    return float(logit(min(max(share, 1e-4), 1 - 1e-2)))
