"""Among very many atoms, the few at which a threshold may be best.

Both rates are monotone, so between two thresholds the gain is at most the TPR at one less slope times the FPR at the
other. An interval is halved until that bound falls short of a gain already reached: branch and bound.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from flint import arb

from rocsym.distributions.lattice import floor
from rocsym.distributions.parts import MOST_ATOMS, Parts
from rocsym.errors import ParameterError
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.numeric import work
from rocsym.paths.polygons.far_tails import FarTails
from rocsym.summation.balls import ball, column
from rocsym.summation.rows import ENDLESS, Rows, rows_of_runs, rows_of_tally

_BITS = 128
_FARTHEST_BITS = 20_000
_MOST_VISITED = 60_000


class _Vertex(NamedTuple):
    """At a threshold, the weighted masses above and below it, of the law whose mass above is a gain and the other."""

    good_above: arb
    bad_above: arb
    good_below: arb
    bad_below: arb


@dataclass(eq=False)
class _Stretch:
    """The same rows, counted from above and from below, and the vertices before and after each visited one."""

    above: Rows
    below: Rows
    vertices: dict[int, tuple[_Vertex, _Vertex]] = field(default_factory=dict)


@dataclass(eq=False)
class _Search:
    """Gains are counted from the better end of the curve, so that tiny ones near it keep their digits."""

    laws: tuple[Parts, Parts]
    good: Group
    weights: tuple[arb, arb]
    least: arb
    """A gain that is surely reached."""
    most_lost: arb = field(default_factory=arb.pos_inf)
    """What a threshold surely loses at most against a perfect test, which tells nearly perfect ones apart."""
    visited: int = 0

    def bounds(self, left: _Vertex, right: _Vertex) -> tuple[arb, arb]:
        """Two bounds on the gain between two thresholds. At a single one, both are its value."""
        lead = self.weights[self.good] - self.weights[self.good.other]
        return (
            left.good_above - right.bad_above + (-lead).min(0),
            right.bad_below - left.good_below + lead.min(0),
        )

    def falls_short(self, left: _Vertex, right: _Vertex) -> bool:
        loses_more = left.good_below + right.bad_above > self.most_lost
        return loses_more or any(bound < self.least for bound in self.bounds(left, right))

    def reach(self, gain: arb) -> None:
        self.least = gain.lower() if gain > self.least else self.least

    def visit(self, stretch: _Stretch, rows: list[int]) -> None:
        self.visited += len(rows)
        if self.visited > _MOST_VISITED:
            raise ParameterError(
                f"the best threshold was not found among {_MOST_VISITED:,} atoms, which is the limit"
            )
        sides = []
        for each in (stretch.above, stretch.below):
            given, rates = each.columns(rows), each.rates()
            for group in (self.good, self.good.other):
                masses, tails = (
                    column(formula, given) for formula in (rates[group].mass, rates[group].beyond)
                )
                weight = self.weights[group]
                sides.append(
                    [
                        (weight * tail, weight * (tail + mass))
                        for mass, tail in zip(masses, tails, strict=True)
                    ]
                )
        for row, (a, b, c, d) in zip(rows, zip(*sides, strict=True), strict=True):
            stretch.vertices[row] = _Vertex(a[1], b[1], c[0], d[0]), _Vertex(a[0], b[0], c[1], d[1])
            for vertex in stretch.vertices[row]:
                for gain in self.bounds(vertex, vertex):
                    self.reach(gain)
                lost = vertex.good_below + vertex.bad_above
                self.most_lost = lost.upper() if lost < self.most_lost else self.most_lost

    def ends_before(self, stretch: _Stretch, row: int) -> bool:
        """Whether nothing is to be gained after this row of an endless stretch."""
        before, after = stretch.vertices[row]
        bound, _ = self.bounds(after, after._replace(bad_above=arb(0)))
        if bound <= self.least or after.good_below > self.most_lost:
            return True
        if not all(each.good_above < each.bad_above for each in (before, after)):
            return False
        if self._far.stay_below(self.weights[self.good.other] / self.weights[self.good], row):
            return True
        if not self._far.outlasting and after.good_above < arb(2) ** -_FARTHEST_BITS:
            raise _undecided()
        return False

    @cached_property
    def _far(self) -> FarTails:
        return FarTails(self.laws[self.good], self.laws[self.good.other])

    def run(self, stretches: list[_Stretch]) -> None:
        waiting = {}
        for each in stretches:
            first, last = each.above.first, each.above.last
            rows = sorted({first, last} | ({0} if last - first == 2 * ENDLESS else set()))
            self.visit(each, [row for row in rows if abs(row) != ENDLESS])
            waiting[each] = list(pairwise(rows))
        while any(waiting.values()):
            for stretch, intervals in waiting.items():
                kept = [(low, high) for low, high in intervals if self._is_open(stretch, low, high)]
                middles = [_middle(stretch.above, low, high) for low, high in kept]
                if middles:
                    self.visit(stretch, middles)
                halves = (
                    ((low, middle), (middle, high)) for (low, high), middle in zip(kept, middles, strict=True)
                )
                waiting[stretch] = [half for both in halves for half in both]

    def _is_open(self, stretch: _Stretch, low: int, high: int) -> bool:
        if low > ENDLESS // 4 or high < -ENDLESS // 4:
            raise _undecided()
        if low == -ENDLESS:
            start = _Vertex(self.weights[self.good], self.weights[self.good.other], arb(0), arb(0))
            return not self.falls_short(start, stretch.vertices[high][0])
        if high != ENDLESS:
            return high - low > 1 and not self.falls_short(
                stretch.vertices[low][1], stretch.vertices[high][0]
            )
        return not self.ends_before(stretch, low)


def _middle(rows: Rows, low: int, high: int) -> int:
    """Towards an infinite end, the distance is doubled."""
    origin = next((end for end in (rows.first, rows.last) if abs(end) != ENDLESS), 0)
    return (
        2 * low - origin + 1
        if high == ENDLESS
        else 2 * high - origin - 1
        if low == -ENDLESS
        else (low + high) // 2
    )


def _undecided() -> ParameterError:
    return ParameterError(
        "could not tell which of these laws has the heavier tail, so no threshold is proved best"
    )


def contenders(
    laws: tuple[Parts, Parts], upper: bool, slope: sp.Expr, others: Sequence[sp.Expr]
) -> list[sp.Expr]:
    """Atoms among which are all that do best. The thresholds in `others` will be tried as well."""
    group = next((group for group in Group if laws[group].tally), None)
    (alone, above), (_, below) = (
        rows_of_runs(laws, side) if group is None else rows_of_tally(laws, group, side)
        for side in (True, False)
    )
    stretches = list(map(_Stretch, above, below))
    tried = [law.beyond(point, upper) for point in (*alone, *others) for law in laws]
    with work.working(may_estimate=False, bits=_BITS):
        search = _Search(laws, CASES if upper else CONTROLS, (ball(slope), arb(1)), arb(0))
        for fpr, tpr in zip(tried[::2], tried[1::2], strict=True):
            search.reach(ball(tpr - slope * fpr) - ball(1 - slope).max(0))
        search.run(stretches)
        found = [
            sp.Rational(int(point.p), int(point.q))
            for stretch in stretches
            for row, vertices in stretch.vertices.items()
            if not all(search.falls_short(vertex, vertex) for vertex in vertices)
            for point in stretch.above.points([row])
        ]
    if len(found) > MOST_ATOMS:
        raise ParameterError(
            f"over {MOST_ATOMS:,} thresholds are equally good to 35 digits, which is the limit"
        )
    found += alone
    if group is None:
        return found
    # The threshold that takes a value as positive is the next atom, which may be the other law's.
    other = laws[group.other]
    near = [whole for point in found if point.is_finite for whole in (floor(point) + 1, -floor(-point) - 1)]
    near += [end for run in other.runs for end in (run.low, run.high)]
    return [*found, *(value for value, _ in other.atoms), *(each for each in near if other.mass(each) != 0)]
