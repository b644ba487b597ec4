"""Sums over whole numbers: outward from the largest terms, until what is left is proved to be negligible."""

from collections.abc import Callable
from dataclasses import dataclass

import sympy as sp
from flint import arb, ctx

from rocsym.errors import PrecisionError
from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import Node, Operation, make, variable
from rocsym.numeric.walk import constant, tabulate
from rocsym.symbolic.discrete import LongSum, Summand

MOST_TERMS = 200_000
_FIRST_BLOCK = 16
_SLACK_BITS = 12

SERIES = Operation("series")


def series(expr: sp.Sum | LongSum, translation: Callable[..., Callable[[sp.Basic], Node]]) -> Node:
    """The graph of a sum. `translation` makes a translator, given the variables."""
    if isinstance(expr, LongSum):
        return make(SERIES, (), lambda: expr.function(*expr.data))
    summand, (symbol, low, high) = expr.function, expr.limits[0]
    if not isinstance(summand, Summand) or not (low.is_Integer and (high.is_Integer or high == sp.oo)):
        raise PrecisionError("there is no bound on the remainder of this sum")
    index = variable()
    term, below, above, centre = map(translation({symbol: index}), summand.args)
    return make(SERIES, (), _Series(index, term, below, above, centre, int(low), high))


@dataclass(eq=False)
class _Series:
    index: Node
    term: Node
    below: Node
    above: Node
    centre: Node
    low: int
    high: sp.Expr

    def _at(self, node: Node, places: range) -> arb:
        return sum(tabulate(node, self.index, [arb(place) for place in places]), arb(0))

    def _rest(self, bound: Node, place: int, end: sp.Expr | int) -> arb:
        return arb(0) if place == end else abs(self._at(bound, range(place, place + 1))).upper()

    def __call__(self) -> arb:
        first = last = int(
            min(max(int(constant(self.centre).mid().floor().unique_fmpz()), self.low), self.high)
        )
        total = self._at(self.term, range(first, last + 1))
        before, after = self._rest(self.below, first, self.low), self._rest(self.above, last, self.high)
        while total.is_finite() and before.is_finite() and after.is_finite():
            if before + after <= max(abs(total).upper() / 2 ** (ctx.prec - _SLACK_BITS), total.rad()):
                return total + arb(0, (before + after).upper())
            if last - first > MOST_TERMS:
                raise PrecisionError(f"the sum needs more than {MOST_TERMS:,} terms, which is the limit")
            block = max(_FIRST_BLOCK, (last - first) // 8)
            if before > after:
                places = range(max(first - block, self.low), first)
                first, before = places[0], self._rest(self.below, places[0], self.low)
            else:
                places = range(last + 1, int(min(last + block, self.high)) + 1)
                last, after = places[-1], self._rest(self.above, places[-1], self.high)
            total += self._at(self.term, places)
        return NAN
