"""The law of one of several sorted readings, which `scipy.stats.order_statistic` makes."""

from dataclasses import dataclass

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.substitution import Values
from rocsym.distributions.base import Continuous
from rocsym.distributions.pieces import Piece
from rocsym.special import BetaI
from rocsym.symbolic.conditions import Conditions


@dataclass(frozen=True, repr=False)
class OrderStatistic(Continuous):
    """Reading number `rank` from below, of `count`. The distribution function there is a beta variable."""

    original: Continuous
    rank: sp.Expr
    count: sp.Expr
    conditions: Conditions = ()

    def pieces(self) -> list[Piece]:
        a, b = map(safe.hold_awkward, (self.rank, self.count - self.rank + 1))
        return [
            Piece(
                each.low,
                each.high,
                each.density * each.cdf ** (a - 1) * each.sf ** (b - 1) / safe.beta(a, b),
                BetaI(a, b, each.cdf),
                BetaI(b, a, each.sf),
                BetaI(a, b, each.below),
                BetaI(b, a, each.above),
            )
            for each in self.original.pieces_with_tails()
        ]

    def rebuilt(self, values: Values) -> "OrderStatistic":
        return self

    def __repr__(self) -> str:
        return f"order_statistic({self.original}, r={self.rank}, n={self.count})"
