"""The ROC curve of two tallies, in whole-number arithmetic on arrays.

A tally is a table of values and their counts. The corners are the running counts, the area is the Mann-Whitney
statistic (Bamber, 1975), and the best threshold is found by bisection on the hull, which is Andrew's monotone chain
(1979).
"""

import math
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from flint import arb, fmpq

from rocsym.algebra import safe
from rocsym.algebra.cases import is_below, is_positive, note
from rocsym.distributions.parts import MOST_ATOMS
from rocsym.distributions.sample import MOST_PIECES, looked_up
from rocsym.distributions.sample_tally import Tally, aligned, running, twice_the_wins
from rocsym.distributions.scores import Array, as_expr
from rocsym.paths.base import Method, OperatingPoint, Order, Path, Unattained
from rocsym.paths.integrand import ANY_SIDE, Integrand, in_ring
from rocsym.paths.polygons.enclosed import along_sides
from rocsym.paths.side import Side
from rocsym.ratios.atoms.tallies import ratio_tallies
from rocsym.summation.balls import MOST_CHARGED, charge
from rocsym.summation.sums import added
from rocsym.symbolic.discrete import LongSum
from rocsym.symbolic.terms import Lines

_MOST_DIGITS_WRITTEN = 3000
_MOST_ONE_BY_ONE = 40
_BLOCK = 20_000


@dataclass(frozen=True)
class TallyPolygon(Path):
    """The polygon of two laws whose values and masses are fractions, with every sum in whole numbers."""

    controls: Tally
    cases: Tally
    order: Order

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        """The values and both counts, from the most positive value on."""
        pair = (self.controls, self.cases)
        values, first, second = aligned(*(ratio_tallies(*pair) if self.order == Order.RATIO else pair))
        way = 1 if self.order == Order.LOWER else -1
        return values[::way], first[::way], second[::way]

    @cached_property
    def _points(self) -> tuple[Array, Array]:
        """The false and the true positives at each threshold."""
        return running(self._table[1]), running(self._table[2])

    @cached_property
    def _bends(self) -> Array:
        """Between neighbouring segments: positive where the slope falls."""
        _, across, up = self._table
        return up[:-1] * across[1:] - up[1:] * across[:-1]

    @cached_property
    def _corners(self) -> Array:
        return np.flatnonzero(np.concatenate([[True], self._bends != 0, [True]]))

    def _point(self, index: Any) -> tuple[sp.Rational, sp.Rational]:
        return self.controls.share(self._points[0][index]), self.cases.share(self._points[1][index])

    def _side(self, start: Any, stop: Any) -> Side:
        return Side.between(self._point(start), self._point(stop))

    def _side_over(self, q: sp.Expr) -> tuple[int, Side]:
        """The side over q, and the place of the corner at which it starts."""
        corners = self._corners
        starts = np.flatnonzero(np.diff(self._points[0][corners]))
        place = bisect_left(starts, True, 1, key=lambda at: is_below(q, self._point(corners[at])[0]))
        start = starts[place - 1]
        return corners[start], self._side(corners[start], corners[start + 1])

    def _is_long(self, rate: sp.Expr) -> bool:
        return bool(
            rate.free_symbols and np.count_nonzero(np.diff(self._points[0][self._corners])) > MOST_PIECES
        )

    def tpr(self, q: sp.Expr) -> sp.Expr:
        q = safe.release(q)
        if self._is_long(q):
            return looked_up(f"polygon of {len(self._corners):,} corners", Path.height, (self,), q)
        return note(
            "straight lines join the rates at neighbouring thresholds", self._side_over(q)[1].height(q)
        )

    def lines(self, method: object) -> Lines | None:
        """The curve in floating point. Of a vertical side only the top counts."""
        if method is not Path.height:
            return None
        across, up = (each[self._corners] for each in self._points)
        kept = np.append(np.diff(across) != 0, True)
        fpr, tpr = self.controls.shares(across), self.cases.shares(up)
        slopes = self.cases.shares(np.diff(up)[kept[:-1]]) / self.controls.shares(np.diff(across)[kept[:-1]])
        return Lines(fpr[kept], tpr[kept], np.append(slopes, 0))

    def ends_in_a_jump(self) -> bool:
        return self._table[1][-1] == 0

    def _area_up_to(self, q: sp.Expr) -> sp.Expr:
        if q == 0:
            return q
        if q == 1 and self.order != Order.RATIO:
            wins = twice_the_wins(*(self.controls, self.cases)[:: 1 if self.order == Order.HIGHER else -1])
            if wins is not None:
                return sp.Rational(wins, 2 * self.controls.total * self.cases.total)
        if self._is_long(q):
            return looked_up(
                f"area under {len(self._corners):,} corners", TallyPolygon._area_up_to, (self,), q
            )
        count, side = (len(self._table[0]), None) if q == 1 else self._side_over(q)
        hits = self._points[1]
        twice = int(np.dot(self._table[1][:count], hits[:count] + hits[1 : count + 1]))
        whole_sides = sp.Rational(twice, 2 * self.controls.total * self.cases.total)
        return whole_sides + (side.area_until(q) if side else 0)

    def area(self, start: sp.Expr, stop: sp.Expr, method: Method) -> sp.Expr:
        area = self._area_up_to(safe.release(stop)) - self._area_up_to(safe.release(start))
        return note("trapezoids, so that ties count half", area)

    def is_concave(self) -> bool:
        return bool((self._bends >= 0).all())

    def arcs(self) -> None:
        return None

    def has_rational_corners(self) -> bool:
        return True

    @cached_property
    def _hull(self) -> list[int]:
        """The corners of the least concave curve above this one."""
        kept = self._corners
        while True:
            across, up = (np.diff(counts[kept]) for counts in self._points)
            is_peak = up[:-1] * across[1:] > up[1:] * across[:-1]
            before, kept = len(kept), kept[np.concatenate([[True], is_peak, [True]])]
            if len(kept) > 0.8 * before:
                break
        hull: list[tuple[int, int, int]] = []
        for index, x, y in zip(
            kept.tolist(), *(counts[kept].tolist() for counts in self._points), strict=True
        ):
            while len(hull) > 1:
                (_, x0, y0), (_, x1, y1) = hull[-2:]
                if (y1 - y0) * (x - x1) > (y - y1) * (x1 - x0):
                    break
                hull.pop()
            hull.append((index, x, y))
        return [index for index, _, _ in hull]

    def best(self, slope: sp.Expr) -> OperatingPoint:
        hull, slope = self._hull, safe.release(slope)

        def stops_gaining(place: int) -> bool:
            side = self._side(hull[place], hull[place + 1])
            return not is_positive(side.up - slope * side.across)

        index = hull[bisect_left(range(len(hull) - 1), True, key=stops_gaining)]
        values, rates = self._table[0], self._point(index)
        if self.order == Order.RATIO:
            return OperatingPoint(*rates, slope)
        if index < len(values):
            return OperatingPoint(*rates, as_expr(values[index]))
        end = sp.oo if self.order == Order.LOWER else -sp.oo
        return (Unattained if as_expr(values[-1]) == end else OperatingPoint)(*rates, end)

    def meet_antidiagonal(self) -> sp.Expr:
        index = bisect_left(range(len(self._points[0])), True, key=lambda at: bool(sum(self._point(at)) >= 1))
        return self._side(index - 1, index).meet_antidiagonal()

    def _sides(self, integrand: Integrand) -> list[Array]:
        """As counts, the sides on which the integrand's own rate rises."""
        ends = np.arange(len(self._points[0])) if integrand.in_steps else self._corners
        starts = [counts[ends[:-1]] for counts in self._points]
        gains = [np.diff(counts[ends]) for counts in self._points]
        rows = np.flatnonzero(gains[integrand.against])
        return [counts[rows] for counts in (*starts, *gains)]

    @property
    def _totals(self) -> tuple[int, ...]:
        return (self.controls.total, self.cases.total) * 2

    def _integrate(self, integrand: Integrand, method: Method) -> sp.Expr:
        sides = self._sides(integrand)
        term = safe.release(integrand.along(ANY_SIDE, closed=False))
        if integrand.is_polynomial:
            return note("the sum over the sides of the polygon", self._polynomial_sum(term, sides))
        if (
            term.is_rational_function()
            and not term.atoms(sp.Function, sp.Integral)
            and all(each.is_Rational or each in ANY_SIDE for each in term.atoms())
        ):
            return note("the sum over the sides of the polygon", self._rational_sum(integrand, term, sides))
        count = len(sides[0])
        if count <= (_MOST_ONE_BY_ONE if term.has(sp.Integral) else MOST_ATOMS):
            return added(self._exactly(integrand, sides, method))
        if integrand.free_symbols:
            return super()._integrate(integrand, method)
        # The last two may reach an edge of the square, where the integrand may be only a limit.
        last = self._exactly(integrand, [counts[-2:] for counts in sides], method)
        rest = LongSum(f"sum of {count - 2:,} terms", _in_balls, self, integrand)
        return (
            sp.Add(*last)
            if sp.Add(*last).is_infinite
            else LongSum(f"sum of {count:,} terms", sp.Add, rest, *last)
        )

    def _exactly(self, integrand: Integrand, sides: list[Array], method: Method) -> list[sp.Expr]:
        rows = zip(*(counts.tolist() for counts in sides), strict=True)
        return [integrand.along(Side(*map(sp.Rational, row, self._totals)), method.is_closed) for row in rows]

    def _polynomial_sum(self, term: sp.Expr, sides: list[Array]) -> sp.Expr:
        total = sp.S.Zero
        for powers, weight in sp.Poly(term, *ANY_SIDE).terms():
            # Each term has a gain as a factor, and the gains add up to the total, so no sum exceeds this.
            whole = math.prod(map(pow, self._totals, powers))
            columns = (counts.astype(np.int64 if whole < 2**63 else object) for counts in sides)
            product = math.prod(counts**power for counts, power in zip(columns, powers, strict=True) if power)
            total += weight * sp.Rational(int(np.sum(product)), whole)
        return total

    def _fractions(self, term: sp.Expr, sides: list[Array]) -> Iterator[tuple[int, int]]:
        """The numerator and the denominator of a rational term on each side."""
        in_counts = term.xreplace(
            {each: each / total for each, total in zip(ANY_SIDE, self._totals, strict=True)}
        )
        parts = [sp.factor_terms(part) for part in sp.together(in_counts).as_numer_denom()]
        for start in range(0, len(sides[0]), _BLOCK):
            block = {
                each: counts[start : start + _BLOCK].astype(object)
                for each, counts in zip(ANY_SIDE, sides, strict=True)
                if term.has(each)
            }
            yield from zip(*(in_ring(part, block, int) for part in parts), strict=True)

    def _rational_sum(self, integrand: Integrand, term: sp.Expr, sides: list[Array]) -> sp.Expr:
        total = Fraction(0)
        for top, bottom in self._fractions(term, sides):
            total += Fraction(top, bottom)
            if total.denominator.bit_length() * math.log10(2) > _MOST_DIGITS_WRITTEN:
                return LongSum(
                    f"sum of {len(sides[0]):,} fractions", _fractions_in_balls, self, integrand, term
                )
        return sp.S(total)

    def sum_over_ties(self, power: int, method: Method) -> sp.Expr:
        across, up = self._table[1:]
        ties = np.flatnonzero((across != 0) & (up != 0))
        total = np.dot(across[ties].astype(object), up[ties].astype(object) ** power)
        return sp.Rational(total, self.controls.total * self.cases.total**power)

    def vertices(self) -> list[tuple[fmpq, fmpq]]:
        counts = zip(*(each[self._corners].tolist() for each in self._points), strict=True)
        return [(fmpq(x, self.controls.total), fmpq(y, self.cases.total)) for x, y in counts]


def _fractions_in_balls(path: TallyPolygon, integrand: Integrand, term: sp.Expr) -> arb:
    return sum(arb(top) / bottom for top, bottom in path._fractions(term, path._sides(integrand)))


def _in_balls(path: TallyPolygon, integrand: Integrand) -> arb:
    sides = [counts[:-2] for counts in path._sides(integrand)]
    charge(min(len(sides[0]), MOST_CHARGED))
    units = (1 / arb(total) for total in path._totals)
    balls = ([unit * count for count in counts.tolist()] for counts, unit in zip(sides, units, strict=True))
    return along_sides(integrand, *balls)
