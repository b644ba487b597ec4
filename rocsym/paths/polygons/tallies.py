"""The ROC curve of two tallies, in whole-number arithmetic on arrays."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import is_below, is_positive, note
from rocsym.calculus.summation.balls import MOST_CHARGED, ball, charge
from rocsym.calculus.summation.sums import added
from rocsym.distributions.parts import MOST_ATOMS, require_listable
from rocsym.distributions.sample import MOST_PIECES, looked_up
from rocsym.distributions.sample_tally import Tally, aligned, running, twice_the_wins
from rocsym.distributions.scores import Array, as_expr
from rocsym.paths.base import OperatingPoint, Order, Path, precision
from rocsym.paths.polygons.segments import Unattained, precision_along, precision_of_segments
from rocsym.ratios.atoms.tallies import ratio_tallies
from rocsym.symbolic.discrete import LongSum

_MOST_DIGITS_WRITTEN = 3000


@dataclass(frozen=True)
class TallyPolygon(Path):
    """A polygon. Between two samples, precision is summed in steps, as is the custom."""

    controls: Tally
    cases: Tally
    order: Order
    in_steps: bool

    @cached_property
    def _table(self) -> tuple[Array, Array, Array]:
        """The values and both counts, from the most positive value on."""
        pair = (self.controls, self.cases)
        values, first, second = aligned(*(ratio_tallies(*pair) if self.order == "ratio" else pair))
        way = 1 if self.order == "lower" else -1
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

    def _segment(self, q: sp.Expr) -> tuple[int, sp.Expr, sp.Expr, sp.Expr]:
        """The corner that starts the segment over q, its two rates, and the curve at q."""
        corners = self._corners
        starts = np.flatnonzero(np.diff(self._points[0][corners]))
        place = bisect_left(starts, True, 1, key=lambda at: is_below(q, self._point(corners[at])[0]))
        start = starts[place - 1]
        (left, low), (right, high) = self._point(corners[start]), self._point(corners[start + 1])
        return corners[start], left, low, low + (high - low) / (right - left) * (q - left)

    def _is_long(self, rate: sp.Expr) -> bool:
        return bool(
            rate.free_symbols and np.count_nonzero(np.diff(self._points[0][self._corners])) > MOST_PIECES
        )

    def tpr(self, q: sp.Expr) -> sp.Expr:
        q = safe.release(q)
        if self._is_long(q):
            return looked_up(f"polygon of {len(self._corners):,} corners", _height, (self,), q)
        return note("straight lines join the rates at neighbouring thresholds", self._segment(q)[-1])

    def ends_in_a_jump(self) -> bool:
        return self._table[1][-1] == 0

    def _area_up_to(self, q: sp.Expr) -> sp.Expr:
        if q == 0:
            return q
        if q == 1 and self.order != "ratio":
            wins = twice_the_wins(*(self.controls, self.cases)[:: 1 if self.order == "higher" else -1])
            if wins is not None:
                return sp.Rational(wins, 2 * self.controls.total * self.cases.total)
        if self._is_long(q):
            return looked_up(
                f"area under {len(self._corners):,} corners", TallyPolygon._area_up_to, (self,), q
            )
        count, left, low, height = (len(self._table[0]), q, 0, 0) if q == 1 else self._segment(q)
        hits = self._points[1]
        twice = int(np.dot(self._table[1][:count], hits[:count] + hits[1 : count + 1]))
        return (
            sp.Rational(twice, 2 * self.controls.total * self.cases.total) + (q - left) * (low + height) / 2
        )

    def area(self, start: sp.Expr, stop: sp.Expr, way: str | None) -> sp.Expr:
        area = self._area_up_to(safe.release(stop)) - self._area_up_to(safe.release(start))
        return note("trapezoids, so that ties count half", area)

    def is_concave(self) -> bool:
        return bool((self._bends >= 0).all())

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
        hull, slope = self._hull(), safe.release(slope)

        def stops_gaining(place: int) -> bool:
            (left, low), (right, high) = self._point(hull[place]), self._point(hull[place + 1])
            return not is_positive(high - low - slope * (right - left))

        index = hull[bisect_left(range(len(hull) - 1), True, key=stops_gaining)]
        values, rates = self._table[0], self._point(index)
        if self.order == "ratio":
            return OperatingPoint(*rates, slope)
        if index < len(values):
            return OperatingPoint(*rates, as_expr(values[index]))
        end = sp.oo if self.order == "lower" else -sp.oo
        return (Unattained if as_expr(values[-1]) == end else OperatingPoint)(*rates, end)

    def equal_error(self) -> sp.Expr:
        index = bisect_left(range(len(self._points[0])), True, key=lambda at: bool(sum(self._point(at)) >= 1))
        (left, low), (right, high) = self._point(index - 1), self._point(index)
        return left + (right - left) * (1 - left - low) / (right - left + high - low)

    def precision_area(self, prevalence: sp.Expr, way: str | None) -> sp.Expr:
        prevalence, rises = safe.release(prevalence), np.flatnonzero(self._table[2])
        if self.in_steps and prevalence.is_Rational:
            return note("precision at each threshold, times the gain in recall", self._step_sum(prevalence))
        if len(rises) > MOST_ATOMS and not prevalence.free_symbols:
            return LongSum(f"sum of {len(rises):,} terms", _precision_in_balls, self, prevalence)
        require_listable(len(rises))
        terms = []
        for index in rises:
            (left, low), (right, high) = self._point(index), self._point(index + 1)
            terms.append(
                (high - low) * precision(prevalence, right, high)
                if self.in_steps
                else precision_along(prevalence, left, low, right - left, high - low)
            )
        return added(terms)

    def _precisions(self, prevalence: sp.Rational) -> tuple[Array, Array]:
        """The numerators and denominators of the step sum, times the cases' total."""
        odds = Fraction(prevalence.p * self.controls.total, (prevalence.q - prevalence.p) * self.cases.total)
        rises = np.flatnonzero(self._table[2])
        alarms, hits = (counts[rises + 1].astype(object) for counts in self._points)
        hits *= odds.numerator
        return self._table[2][rises].astype(object) * hits, hits + alarms * odds.denominator

    def _step_sum(self, prevalence: sp.Rational) -> sp.Expr:
        if prevalence == 1:
            return prevalence
        tops, bottoms = self._precisions(prevalence)
        total = Fraction(0)
        for top, bottom in zip(tops, bottoms, strict=True):
            total += Fraction(top, bottom)
            if total.denominator.bit_length() * math.log10(2) > _MOST_DIGITS_WRITTEN:
                return LongSum(f"sum of {len(tops):,} fractions", _mean_precision, self, prevalence)
        return sp.S(total / self.cases.total)

    def squared_placement(self, way: str | None) -> sp.Expr:
        rows, hits = np.flatnonzero(self._table[1]), self._points[1]
        twice = (hits[rows] + hits[rows + 1]).astype(object)
        total = np.dot(self._table[1][rows].astype(object), twice * twice)
        return sp.Rational(total, 4 * self.controls.total * self.cases.total**2)

    def tie_chance(self, way: str | None) -> sp.Expr:
        return sp.Rational(int(np.dot(*self._table[1:])), self.controls.total * self.cases.total)

    def vertices(self) -> list[tuple[sp.Rational, sp.Rational]]:
        return [self._point(index) for index in self._corners]


def _height(path: TallyPolygon, q: sp.Expr) -> sp.Expr:
    return sp.S.One if q == 1 else path._segment(q)[-1]


def _mean_precision(path: TallyPolygon, prevalence: sp.Rational) -> arb:
    rows = zip(*path._precisions(prevalence), strict=True)
    return sum(arb(top) / bottom for top, bottom in rows) / path.cases.total


def _precision_in_balls(path: TallyPolygon, prevalence: sp.Expr) -> arb:
    rises, totals = np.flatnonzero(path._table[2]), (path.controls.total, path.cases.total)
    charge(min(len(rises), MOST_CHARGED))
    fprs, tprs, across, up = (
        [arb(count) / total for count in counts[rises].tolist()]
        for counts, total in zip((*path._points, *path._table[1:]), totals * 2, strict=True)
    )
    if not path.in_steps:
        return precision_of_segments(prevalence, fprs, tprs, across, up)
    share, rows = ball(prevalence), zip(fprs, tprs, across, up, strict=True)
    return sum(rise * precision(share, fpr + run, tpr + rise) for fpr, tpr, run, rise in rows)
