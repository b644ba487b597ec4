"""The crossings of two rising curves next to 0, from their values at points that are chosen one by one.

A cell between two points is settled when bounds show that the curves keep their order on it, or meet just once.
The others are halved, the closest calls first, until the evaluations are used up.
"""

from bisect import insort
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.variables import X
from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.graph import Node, variable
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Balls, constant
from rocsym.paths.crossings.cells import Outline, meet_once, stays_above
from rocsym.paths.crossings.shapes import Shape
from rocsym.paths.crossings.tails import apart_within
from rocsym.symbolic.discrete import Lookup
from rocsym.symbolic.implicit import Root

# Of -ln(x/start). A curve that is looked up needs x as a fraction, which limits it to the first ones.
_DEPTHS = (*(n / 2 for n in range(1, 5)), *(2**n for n in range(2, 13)), *(2**n for n in range(14, 66, 5)))
_DEEPEST_LOOKUP = 2**10
_NEAR_THE_END = 2.0**-10
_FIRST_TRY_AT_THE_TAIL = 32
_MOST_POINTS = 200
_MOST_UNDECIDED = 4
_FINEST = 2.0**-40
_BITS = 256
_END_BITS = (_BITS, 2400)
_SAMPLE_BITS = (72, 200, 700, 2400)
_SAMPLE_WORK = 60_000
_TOO_CLOSE = "the curves cannot be told apart on a stretch, and algebra does not show them equal"


class Trace(NamedTuple):
    """A curve as a formula in `X` on the stretch at hand, and as one that holds everywhere."""

    formula: sp.Expr
    shape: Shape
    whole: sp.Expr
    corners: Sequence[sp.Expr] = ()
    """Where the formula may change, beyond what its conditions show."""


class Found(NamedTuple):
    """From the top down: the crossings, and the sign of first - second before, between and after.

    There is no sign for a sliver next to the end that is out of reach.
    """

    crossings: list[sp.Expr]
    signs: list[int]
    proved: bool
    lowest: sp.Expr
    """Down to where the order was seen."""


class _Point(NamedTuple):
    x: arb
    heights: Sequence[arb]
    exact: sp.Expr

    @property
    def sign(self) -> int:
        return (self.heights[0] > self.heights[1]) - (self.heights[0] < self.heights[1])

    @property
    def is_sharp(self) -> bool:
        return all(each.is_zero() or each.rel_accuracy_bits() > 20 for each in self.heights)


def search(first: Trace, second: Trace, start: sp.Expr, stop: sp.Expr) -> Found:
    """From `start` down to `stop` ≥ 0."""
    with work.working(may_estimate=True, bits=_BITS):
        return _Search((first, second), reaches_zero=stop == 0).run(start, stop)


@lru_cache(maxsize=256)
def _ball(number: sp.Expr | None) -> arb:
    """Not finite if it is unknown. A distance to 1 may take many bits."""
    ball = arb("nan")
    for bits in _END_BITS if number is not None else ():
        with suppress(work.Unresolved, PrecisionError), work.precision(bits):
            ball = constant(Translation()(number))
        if not ball.is_finite() or ball.is_zero() or ball.rel_accuracy_bits() > 100:
            break
    return ball


class _Search:
    def __init__(self, traces: Sequence[Trace], reaches_zero: bool) -> None:
        self.traces, self.variable = traces, variable()
        translate = Translation({X: self.variable})
        self.nodes, self.wholes = (
            [translate(getattr(trace, name)) for trace in traces] for name in ("formula", "whole")
        )
        is_costly = any(trace.formula.has(Root, Lookup, sp.Integral) for trace in traces)
        self.precisions = _SAMPLE_BITS[:2] if is_costly else _SAMPLE_BITS
        self.points: list[_Point] = []
        self.outlines = [
            self._outline(trace.shape, trace.shape.start.level if reaches_zero else None) for trace in traces
        ]
        self.tried: list[arb] = []
        self.clear_below = arb(0)
        self.is_estimated = False

    @staticmethod
    def _outline(shape: Shape, first_level: sp.Expr | None) -> Outline:
        slope = arb(0) if first_level == -sp.oo else _ball(first_level).exp()
        regions = [(_ball(low), _ball(high), bend) for low, high, bend in shape.regions]
        return Outline(regions, slope if slope.is_finite() else None)

    def _sample(self, x: arb, exact: sp.Expr, nodes: list[Node]) -> _Point | None:
        """None if a curve cannot be evaluated there."""
        if not x > 0:
            return None
        point, is_first = None, not self.tried
        self.tried.append(x)
        allowance = work.MAX_EVALUATIONS if is_first else _SAMPLE_WORK
        extra = int(abs(x.log()).mid().ceil().unique_fmpz()).bit_length()
        with suppress(PrecisionError), work.working(may_estimate=True, allowance=allowance) as accounts:
            for bits in self.precisions:
                with suppress(work.Unresolved), work.precision(bits + extra):
                    at = x if x.is_exact() else _ball(exact)
                    heights = list(map(Balls({self.variable: at}), nodes))
                    self.is_estimated |= accounts.estimated
                    if all(each.is_finite() for each in heights):
                        point = _Point(x, heights, exact)
                        is_apart = (heights[0] - heights[1]).rel_accuracy_bits() > 8
                        if point.is_sharp and (is_apart or accounts.estimated):
                            break
        return point if point is not None and (point.sign or point.is_sharp) else None

    def _near(self, place: arb, nodes: list[Node], bits: int = 64) -> _Point | None:
        """At a short binary fraction."""
        if not place > 0:
            return None
        with work.precision(bits):
            x = (+place.mid()).mid()
        mantissa, exponent = map(int, x.man_exp())
        return self._sample(x, mantissa * safe.power(sp.S(2), sp.S(exponent)), nodes)

    def _keep(self, point: _Point | None) -> _Point | None:
        if point is not None and point.sign:
            insort(self.points, point, key=lambda each: each.x.mid())
        return point

    def _is_settled(self, index: int) -> bool:
        left, right = self.points[index : index + 2]
        if right.x <= self.clear_below:
            return True
        near = self.points[max(index - 1, 0) : index + 3]
        arcs = [
            outline.arc([(point.x, point.heights[which]) for point in near], min(index, 1))
            for which, outline in enumerate(self.outlines)
        ]
        if left.sign == -right.sign:
            return not left.x.is_zero() and meet_once(*arcs)
        return stays_above(*arcs[:: right.sign])

    def _descend(self, top: arb, stop: sp.Expr) -> None:
        """Until the rest is settled, or out of reach."""
        bottom, is_looked_up = _ball(stop), any(trace.formula.has(Lookup) for trace in self.traces)
        if stop == 0:
            heights = [_ball(trace.shape.start.height) for trace in self.traces]
            self.points.insert(
                0, _Point(bottom, [each if each.is_finite() else arb(0.5, 0.5) for each in heights], stop)
            )
        undecided = 0
        for depth in _DEPTHS:
            x = top * arb(-depth).exp()
            if not x > bottom * 1.01 or (is_looked_up and depth > _DEEPEST_LOOKUP):
                break
            point = self._keep(self._near(x, self.nodes, bits=24))
            undecided += point is not None and not point.sign
            if undecided > _MOST_UNDECIDED or (point is None and x > _NEAR_THE_END):
                raise PrecisionError(_TOO_CLOSE)
            if stop == 0 and depth == _FIRST_TRY_AT_THE_TAIL:
                self._close_the_tail()
            if point is None or (stop == 0 and len(self.points) > 1 and self._is_settled(0)):
                break

    def _close_the_tail(self) -> None:
        deep = [point for point in self.points[1:] if point.x < 2.0**-5 and point.is_sharp]
        if len(deep) < 2 or self._is_settled(0):
            return
        near, far = (
            (float(-point.x.log()), [float(abs((height / point.x).log())) for height in point.heights])
            for point in (deep[:3][-1], deep[0])
        )
        reaches = apart_within([trace.shape.start for trace in self.traces], near, far)
        if reaches is not None and all(_ball(each) > 0 for each in reaches):
            self.clear_below = max(self.clear_below, min(_ball(each).lower() for each in reaches))

    def _open_cells(self) -> Iterator[tuple[float, arb]]:
        """How unlikely a crossing is in each, and where to halve it."""
        for index, (left, right) in enumerate(pairwise(self.points)):
            if left.x.is_zero() or right.x < left.x * (1 + _FINEST) or self._is_settled(index):
                continue
            far, near = -left.x.log(), -right.x.log()
            middle = (-((far * near).sqrt() if far > 4 * near else (far + near) / 2)).exp()
            if any(abs((each / middle).log()) < (far - near) / 8 for each in self.tried):
                continue
            gaps = [
                (point.heights[0] - point.heights[1]) / point.heights[0].min(point.heights[1])
                for point in (left, right)
            ]
            gaps = [gap.asinh() for gap in gaps]
            # A gap that is small against its own change, or against the cell, may close within it.
            score = abs(gaps[0]).min(abs(gaps[1])) / (
                abs(gaps[0] - gaps[1]) + ((far - near) / (1 + near)) ** 2
            )
            yield float(score) if score.is_finite() else 1.0, middle

    def _add_end(self, end: sp.Expr, inward: int) -> bool:
        """Whether the curves are shown to differ at the end itself, where a formula may be singular."""
        point = self._keep(self._sample(_ball(end), end, self.nodes))
        if point is not None and point.sign:
            return True
        inside = self._keep(self._near(_ball(end) * (1 + inward * _FINEST), self.nodes))
        outside = self._near(_ball(end) * (1 - inward * _FINEST), self.wholes)
        if inside is None or outside is None:
            return False
        return bool(
            _Point(
                inside.x, [a.union(b) for a, b in zip(inside.heights, outside.heights, strict=True)], end
            ).sign
        )

    def run(self, start: sp.Expr, stop: sp.Expr) -> Found:
        reaches_the_ends = self._add_end(start, -1) & (stop == 0 or self._add_end(stop, 1))
        self._descend(_ball(start), stop)
        if stop == 0:
            self._close_the_tail()
        while len(self.tried) < _MOST_POINTS and (cells := list(self._open_cells())):
            self._keep(self._near(min(cells, key=lambda cell: cell[0])[1], self.nodes))
        decided = [point for point in self.points[::-1] if not point.x.is_zero()]
        if not decided:
            if _ball(start) > _NEAR_THE_END:
                raise PrecisionError(_TOO_CLOSE)
            return Found([], [], False, start)
        changes = [(upper, lower) for upper, lower in pairwise(decided) if upper.sign != lower.sign]
        difference = self.traces[0].formula - self.traces[1].formula
        is_whole = reaches_the_ends and all(map(self._is_settled, range(len(self.points) - 1)))
        return Found(
            [Root(upper.sign * difference, X, lower.exact, upper.exact) for upper, lower in changes],
            [decided[0].sign, *(lower.sign for _, lower in changes)],
            is_whole and not self.is_estimated,
            stop if stop != 0 or self._is_settled(0) else decided[-1].exact,
        )
