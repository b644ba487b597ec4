"""Which of two curves is the higher on each stretch: the choice among the rules for that."""

from contextlib import suppress
from functools import cache

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.monotone import Run
from rocsym.curve import Curve
from rocsym.distributions.base import Law
from rocsym.errors import RocsymError
from rocsym.measures.decision import is_proper
from rocsym.paths.base import Order
from rocsym.paths.crossings.curves import Rival, order, order_below_optimum
from rocsym.paths.crossings.ordering import Ordering, order_polygons
from rocsym.paths.crossings.polygons import corners_of, polygon_of
from rocsym.paths.crossings.search import Trace
from rocsym.paths.crossings.shapes import Shape, shape_of, with_flat_ends
from rocsym.paths.crossings.ties import assumed_ties
from rocsym.symbolic.convolved import Rising
from rocsym.symbolic.discrete import Lookup

_WAYS: tuple[Order, ...] = (Order.HIGHER, Order.LOWER)


def _by_neyman_pearson(best: Curve, other: Curve) -> Ordering | None:
    """No test of a marker beats its likelihood ratio, and a concave curve is that test's curve already."""
    if (best.controls, best.cases, best.order) != (other.controls, other.cases, Order.RATIO):
        return None
    proper = is_proper(other)
    if proper is True:
        return Ordering([Run(sp.S.Zero, sp.S.One, 0)], True)
    if proper is not False:
        return None
    if best.free_symbols or any(each.expr.has(sp.Sum, Lookup) for each in (best, other)):
        return Ordering([Run(sp.S.Zero, sp.S.One, 1)], True)
    return order_below_optimum(_rival(best).trace, _rival(other).trace)


def _is_never_below(upper: Curve, lower: Curve) -> bool:
    """Whether a theorem says so: that of Neyman and Pearson, or the stochastic order of the laws.

    A threshold test gains if its cases move towards the positive side, and its controls away from it. One law lies
    beyond another if the ROC curve of the two is concave, for that is then above the diagonal.
    """
    if (upper.controls, upper.cases, upper.order) == (lower.controls, lower.cases, Order.RATIO):
        return True

    def lies_beyond(law: Law, other: Law, way: Order) -> bool:
        with suppress(RocsymError):
            return law == other or is_proper(Curve(other, law, way)) is True
        return False

    return any(
        upper.order in (way, Order.RATIO)
        and (
            lower.order == way
            or (lower.order == Order.RATIO and lies_beyond(lower.cases, lower.controls, way))
        )
        and lies_beyond(upper.cases, lower.cases, way)
        and lies_beyond(lower.controls, upper.controls, way)
        for way in _WAYS
    )


def order_curves(first: Curve, second: Curve) -> Ordering:
    with assumed_ties() as ties:
        found = _by_rules(first, second)
    if found.proved and not ties:
        return found
    sides = {run.sign for run in found.runs} - {0}
    return found._replace(proved=len(sides) == 1 and _is_never_below(*(first, second)[:: min(sides)]))


def _by_rules(first: Curve, second: Curve) -> Ordering:
    if first == second:
        return Ordering([Run(sp.S.Zero, sp.S.One, 0)], True)
    own, other = (None if curve.free_symbols else curve.path().vertices() for curve in (first, second))
    if own is not None and other is not None:
        return order_polygons(own, other)
    side, curves = (-1, (second, first)) if second.order == Order.RATIO else (1, (first, second))
    if (found := _by_neyman_pearson(*curves)) is None:
        has_numbers = not first.free_symbols | second.free_symbols
        side, found = 1, order(*(_rival(curve, has_numbers) for curve in (first, second)))
    return found._replace(runs=[Run(tidy(low), tidy(high), side * sign) for low, high, sign in found.runs])


def _rival(curve: Curve, by_sides: bool = False) -> Rival:
    formula = safe.replace(curve.expr, {curve.variable: X})
    height = cache(lambda q: safe.hold_awkward(curve(safe.release(q)).expr))
    if curve.free_symbols:
        return Rival(Trace(formula, Shape(), formula), height)
    path = curve.path()
    polygon = polygon_of(path) if by_sides else None
    if formula.has(sp.Sum, Lookup, sp.floor, sp.ceiling):
        formula, corners = with_flat_ends(path, Lookup(Rising("ROC, point by point", _height, curve), X)), []
    else:
        corners = [] if polygon else corners_of(path)
    return Rival(Trace(formula, shape_of(path), formula, corners), height, polygon)


def _height(curve: Curve, q: sp.Expr) -> sp.Expr:
    return curve(min(max(q, sp.S.Zero), sp.S.One)).expr
