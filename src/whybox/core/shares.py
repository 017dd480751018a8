"""A count among rows, with exact (Clopper-Pearson) limits on the share behind it."""

from typing import NamedTuple

from scipy.special import betaincinv

RISK = 0.05


class Share(NamedTuple):
    hits: int
    rows: int

    @property
    def value(self) -> float | None:
        return self.hits / self.rows if self.rows else None

    def lower(self, risk: float = RISK) -> float:
        """The true share is below this with probability at most `risk`."""
        return float(betaincinv(self.hits, self.rows - self.hits + 1, risk)) if self.hits else 0.0

    def interval(self, risk: float = RISK) -> tuple[float, float]:
        return self.lower(risk / 2), 1 - Share(self.rows - self.hits, self.rows).lower(risk / 2)
