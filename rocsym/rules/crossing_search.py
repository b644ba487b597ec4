"""A numerical search for the crossings of two rising curves, where no proof reaches the ends.

Each half of (0, 1) is searched on the scale s = -ln(distance to the end). Since both curves are monotone, a cell
is clear once one curve's least value in it exceeds the other's greatest. The other cells are halved, the closest
calls first, until the evaluations are used up. What can be missed is two crossings in one of the last cells.
"""

import heapq
from collections.abc import Callable
from functools import cache
from itertools import pairwise

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.variables import X, dummy
from rocsym.errors import PrecisionError
from rocsym.symbolic.held import Held
from rocsym.symbolic.implicit import Root

DEPTH = 2**20
"""The search goes as far as exp(-DEPTH) from an end."""

_EVALUATIONS = 140
_FINEST = 200
_DIGITS = 12
_DEPTH_VARIABLE = dummy("s", "the depth in a tail")


def search_tail(
    first: sp.Expr, second: sp.Expr, start: sp.Expr, stop: sp.Expr
) -> tuple[list[sp.Expr], list[int]]:
    """The sign changes of first - second, both rising in `X`, from `start` down to `stop` ≥ 0, and the signs."""
    point = start * sp.exp(-_DEPTH_VARIABLE)
    curves = [safe.replace(each, {X: point}) for each in (first, second)]

    def at(expr: sp.Expr, depth: sp.Rational) -> sp.Expr:
        return safe.replace(expr, {_DEPTH_VARIABLE: Held(depth) if depth else depth})

    @cache
    def values(depth: sp.Rational) -> list[sp.Expr]:
        return [numeric.evaluate(at(curve, depth), _DIGITS).number for curve in curves]

    @cache
    def sign(depth: sp.Rational) -> int:
        a, b = values(depth)
        if abs(a - b) > max(a, b) / 10 ** (_DIGITS - 3):
            return 1 if a > b else -1
        return numeric.numeric_sign(at(curves[0] - curves[1], depth)) or 0

    def closeness(near: sp.Rational, far: sp.Rational) -> tuple | None:
        (a, b), (c, d) = values(near), values(far)
        if c > b or d > a or far - near < (1 + near) / _FINEST or min(a, b, c, d) <= 0:
            return None
        gaps = [float(sp.log(x / y)) for x, y in ((a, b), (c, d))]
        # A gap that is small against its own change, or against the cell, may close within it.
        return (
            min(map(abs, gaps)) / (abs(gaps[0] - gaps[1]) + float(far - near) ** 2 / (1 + float(near)) ** 2),
            near,
            far,
        )

    depths = _reachable(_first_depths(start, stop), values)
    waiting = [cell for near, far in pairwise(depths) if (cell := closeness(near, far))]
    heapq.heapify(waiting)
    while waiting and len(depths) < _EVALUATIONS:
        _, near, far = heapq.heappop(waiting)
        depths.append(middle := (near + far) / 2)
        for cell in filter(None, (closeness(near, middle), closeness(middle, far))):
            heapq.heappush(waiting, cell)
    decided = [depth for depth in sorted(depths) if sign(depth)]
    if len(decided) < len(depths) * 3 / 4:
        raise PrecisionError(
            "the curves cannot be told apart on a stretch, and algebra does not show them equal"
        )
    changes = [(near, far) for near, far in pairwise(decided) if sign(near) != sign(far)]
    roots = [Root(sign(near) * (first - second), X, at(point, far), at(point, near)) for near, far in changes]
    return roots, [sign(decided[0]), *(sign(far) for _, far in changes)]


def _first_depths(start: sp.Expr, stop: sp.Expr) -> list[sp.Rational]:
    last = DEPTH if stop == 0 else numeric.approximate(sp.log(start / stop)) * (1 - sp.Rational(1, 10**12))
    steps = [sp.Rational(n, 4) for n in range(8)] + [sp.Integer(2) ** n for n in range(1, DEPTH.bit_length())]
    return [*(step for step in steps if step < last), sp.Rational(last)]


def _reachable(depths: list[sp.Rational], values: Callable[[sp.Rational], object]) -> list[sp.Rational]:
    """As far as both curves can be evaluated."""
    for index, depth in enumerate(depths):
        try:
            values(depth)
        except PrecisionError:
            if depth < 256:
                raise
            return depths[:index]
    return depths
