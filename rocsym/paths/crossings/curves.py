"""The order of two ROC curves of any kinds: polygons side by side, and formulas stretch by stretch."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import pairwise

import sympy as sp

from rocsym import numeric
from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.inversion import invert
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run
from rocsym.errors import PrecisionError
from rocsym.paths.crossings.crossings import smooth_stretches
from rocsym.paths.crossings.ordering import UNEVEN, Ordering, in_a_row, order_formulas
from rocsym.paths.crossings.polygons import Sides
from rocsym.paths.crossings.search import Trace, search
from rocsym.paths.crossings.shapes import straight
from rocsym.paths.crossings.ties import exceeds
from rocsym.paths.side import Side
from rocsym.special import SpecialFunction
from rocsym.symbolic.conditions import POSITIVE
from rocsym.symbolic.discrete import Lookup

_WITH_CASES = (sp.Piecewise, Lookup, sp.floor, sp.ceiling, sp.Min, sp.Max, sp.Abs, sp.sign, sp.Heaviside)


@dataclass(frozen=True)
class Rival:
    """A curve in each way that is known: as a formula, by its `height` at a number, and perhaps as a polygon."""

    trace: Trace
    height: Callable[[sp.Expr], sp.Expr]
    polygon: Sides | None = None

    def heights(self, low: sp.Expr, high: sp.Expr) -> tuple[sp.Expr, sp.Expr]:
        """A lower and an upper bound between two rates."""
        if self.polygon is None:
            return self.height(low), self.height(high)
        sides = self.polygon.sides_over(low, high)
        return self.polygon.corner(sides.start)[1], self.polygon.corner(sides.stop)[1]


def _of_side(side: Side) -> Rival:
    return Rival(Trace(side.height(X), straight(side), side.height(X)), side.height)


def order(first: Rival, second: Rival, low: sp.Expr = sp.S.Zero, high: sp.Expr = sp.S.One) -> Ordering:
    if first.polygon is not None:
        sides = first.polygon.sides_over(low, high)
        return in_a_row(list(_by_sides(first, second, sides, low, high)), low, high)
    if second.polygon is not None:
        found = order(second, first, low, high)
        return found._replace(runs=[run._replace(sign=-run.sign) for run in found.runs])
    return order_formulas(first.trace, second.trace, low, high)


def _by_sides(first: Rival, second: Rival, sides: range, low: sp.Expr, high: sp.Expr) -> Iterator[Ordering]:
    """Both curves rise, so a whole run of sides is often settled by its two corners."""
    assert first.polygon is not None
    (start, bottom), (stop, top) = first.polygon.corner(sides.start), first.polygon.corner(sides.stop)
    left, right = start if exceeds(start, low) else low, stop if exceeds(high, stop) else high
    if not exceeds(right, left):
        return
    least, most = second.heights(left, right)
    if (is_above := known(bottom - most, POSITIVE)) or known(least - top, POSITIVE):
        yield Ordering([Run(left, right, 1 if is_above else -1)], True)
    elif len(sides) > 1:
        for half in (sides[: len(sides) // 2], sides[len(sides) // 2 :]):
            yield from _by_sides(first, second, half, low, high)
    elif sides.start in first.polygon.endless:
        yield order(Rival(first.trace, first.height), second, left, right)
    elif bottom == top and _rises_strictly(second):
        yield Ordering(_across_a_step(top, second, left, right), True)
    else:
        side = _of_side(Side.between((start, bottom), (stop, top)))
        yield _without_algebra(side, second, left, right) or order(side, second, left, right)


def _without_algebra(side: Rival, curve: Rival, left: sp.Expr, right: sp.Expr) -> Ordering | None:
    """A polygon may have thousands of sides near a curve of special functions, which algebra would not solve."""
    is_special = any(each.has(X) for each in curve.trace.formula.atoms(SpecialFunction))
    if not (is_special and _rises_strictly(curve)) or left == 0 or right == 1:
        return None
    with suppress(PrecisionError):
        roots, signs, proved, _ = search(side.trace, curve.trace, right, left)
        ends = pairwise([left, *roots[::-1], right])
        return (
            Ordering([Run(*each, sign) for each, sign in zip(ends, signs[::-1], strict=True)], True)
            if proved
            else None
        )
    return None


def _rises_strictly(curve: Rival) -> bool:
    """One analytic formula does, unless it is constant."""
    formula = curve.trace.formula
    return curve.polygon is None and formula.has(X) and not formula.has(*_WITH_CASES)


def _across_a_step(step: sp.Expr, curve: Rival, left: sp.Expr, right: sp.Expr) -> list[Run]:
    if not exceeds(step, curve.height(left)):
        return [Run(left, right, -1)]
    if not exceeds(curve.height(right), step):
        return [Run(left, right, 1)]
    crossing = invert(curve.trace.formula, X, step, left, right, 1)
    return [Run(left, crossing, 1), Run(crossing, right, -1)]


def order_below_optimum(best: Trace, other: Trace) -> Ordering:
    """No test of a marker beats its likelihood ratio. On each smooth stretch it is as good throughout, or worse."""
    found = []
    for low, high, upper, lower in smooth_stretches(best, other, sp.S.Zero, sp.S.One):
        inside = {X: low + (high - low) * UNEVEN}
        sign = 0 if tidy(upper - lower) == 0 else numeric.numeric_sign(safe.replace(upper - lower, inside))
        found.append(Ordering([Run(low, high, sign or 0)], sign is not None))
    return in_a_row(found, sp.S.Zero, sp.S.One)
