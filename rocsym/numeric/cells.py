"""Where a function changes sign on a finite range, from its balls and those of its slope on ever smaller cells.

A cell is settled if the function's ball leaves out zero, by itself or by the mean value theorem, or if that of its
slope does (Moore, Kearfott and Cloud, Introduction to Interval Analysis, 2009). Unlike `isolation`, it takes the
slope as a formula, so the variable may be a shape parameter, or stand under an integral or a sum.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress

import sympy as sp
from flint import arb

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import variable
from rocsym.numeric.isolation import UNEVEN
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import Balls, as_fraction, ball_sign, constant, exact_ball

_EVALUATIONS, _EVALUATIONS_AT_A_POINT = 1_500_000, 60_000
_COST_OF_A_CELL = 500
_NARROWEST = 2**-30
_BITS = 72

Crossing = tuple[sp.Rational, sp.Rational, int]
"""The ends of a cell with one change of sign, and the sign at its upper end."""


def _function(expr: sp.Expr, x: sp.Symbol) -> Callable[[arb], arb]:
    point = variable()
    node = Translation({x: point})(expr)

    def ball(place: arb) -> arb:
        with suppress(work.Unresolved, PrecisionError):
            return Balls({point: place})(node)
        return NAN

    return ball


@contextmanager
def _working(allowance: int, may_estimate: bool) -> Iterator[None]:
    with work.working(may_estimate, allowance, _BITS):
        yield


def signs_at(expr: sp.Expr, x: sp.Symbol, points: Sequence[sp.Expr]) -> Iterator[int]:
    """The sign at each point, or 0 where a short evaluation does not show it."""
    for point in points:
        side = 0
        with suppress(PrecisionError), _working(_EVALUATIONS_AT_A_POINT, may_estimate=True):
            side = ball_sign(_function(expr, x)(constant(Translation()(point))))
        yield side


def crossings(
    expr: sp.Expr,
    slope: sp.Expr | None,
    x: sp.Symbol,
    low: sp.Expr,
    high: sp.Expr,
    zeros: Sequence[sp.Expr] = (),
) -> list[Crossing]:
    """Every zero strictly between the ends. Without a `slope` there must be none. Else it raises `PrecisionError`.

    `zeros` lists the ends at which the function is known to vanish.

    >>> a = sp.Symbol("a")
    >>> [side for _, _, side in crossings(sp.gamma(a) - 2, sp.gamma(a).diff(a), a, sp.S(1) / 10, sp.S(10))]
    [-1, 1]
    """
    found: list[Crossing] = []
    with _working(_EVALUATIONS, may_estimate=False):
        value, steepness = _function(expr, x), (lambda _: NAN) if slope is None else _function(slope, x)
        ends = [constant(Translation()(end)) for end in (low, high)]
        waiting, widest = [(ends[0], ends[1])], arb(1)
        while waiting:
            left, right = waiting.pop()
            work.current().spend(_COST_OF_A_CELL)
            cell, cut = left.union(right), _cut(left, right)
            if ball_sign(height := value(cell)):
                continue
            # A ball that cannot be bounded costs the most, so it is not sought again on a cell nearly as wide.
            width = (right - left) / (1 + abs(cut))
            rate = steepness(cell) if height.is_finite() and width < widest else NAN
            if height.is_finite() and not rate.is_finite() and width < widest:
                widest = width / 3
            if ball_sign(rate):
                first, last = ball_sign(value(left)), ball_sign(value(right))
                if (first or (left is ends[0] and low in zeros)) and (
                    last or (right is ends[1] and high in zeros)
                ):
                    if first * last < 0:
                        found.append((_rational(left), _rational(right), last))
                    continue
            elif ball_sign(value(cut) + rate * (cell - cut)):
                continue
            if right - left < _NARROWEST * (abs(ends[1] - ends[0]).min(1) + abs(cut)):
                raise PrecisionError(f"its sign near {cut.str(4, radius=False)} could not be settled")
            waiting += [(cut, right), (left, cut)]
    return found


def _cut(left: arb, right: arb) -> arb:
    """Not at a round number, where zeros like to be; and by the ratio, over many orders of magnitude."""
    share = exact_ball(UNEVEN)
    if left * right > 0:
        return (left * (right / left) ** share).mid()
    return (left + (right - left) * share).mid()


def _rational(point: arb) -> sp.Rational:
    return sp.Rational(as_fraction(point.mid()))
