"""Whether a formula rises or falls with a symbol, from the trends of its parts.

This is the chain rule on signs alone, so it needs no formula for a derivative: Q(a, x) rises with a, because the
gamma law moves up with its shape, and an integral or a sum rises if every term does. A trend is the set of signs
that the slope may have, so {0, 1} is "never falls" and all three is "unknown".
"""

from contextlib import ExitStack
from functools import reduce
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, bound_variables, known, remembered, sign, signs
from rocsym.algebra.continuity import breaks, operations_on
from rocsym.algebra.facts import signs_of_product, signs_of_sum
from rocsym.algebra.rational import factored
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration.terms import linear, multiplied_out
from rocsym.calculus.monotone import slope_of
from rocsym.special import Probability, StudentCDF
from rocsym.special.base import Quantile
from rocsym.symbolic.conditions import NEGATIVE, NONNEGATIVE, NONZERO, POSITIVE, REAL, ZERO, Signs, mirrored
from rocsym.symbolic.discrete import Summand
from rocsym.symbolic.implicit import Root, Solution, integral

_NEVER_FALLING = (sp.Min, sp.Max, sp.floor, sp.ceiling)


class Trend(NamedTuple):
    """What a measure's definition tells of its course, whatever its formula looks like."""

    signs: Signs = REAL
    is_continuous: bool = False


def is_monotone(found: Signs) -> bool:
    return not found >= NONZERO


def trend(expr: sp.Expr, x: sp.Symbol) -> Signs:
    """The trend on the current range of x, on which the formula must have no pole."""
    found = _by_parts(expr, x)
    if is_monotone(found) or expr.has(Root, sp.Integral, sp.Sum, sp.Piecewise, *_NEVER_FALLING):
        return found
    return attempt(_of_slope, expr, x) or REAL


def _of_slope(expr: sp.Expr, x: sp.Symbol) -> Signs:
    slope = slope_of(expr, x)
    if slope.has(sp.Derivative, sp.Integral, sp.Sum):
        return REAL
    collected = sp.Add(*(term.expr for term in multiplied_out(slope, x)))
    return signs(factored(safe.release(collected))) & signs(slope)


@remembered
def _by_parts(expr: sp.Expr, x: sp.Symbol) -> Signs:
    if x not in expr.free_symbols:
        return ZERO
    if expr == x:
        return POSITIVE
    if isinstance(expr, Root):
        return _of_root(expr, x)
    if isinstance(expr, sp.Integral | sp.Sum):
        return _of_total(expr, x)
    if isinstance(expr, Summand):
        return trend(expr.args[0], x)
    if isinstance(expr, sp.Piecewise):
        if any(x in case.free_symbols for _, case in expr.args):
            return REAL
        return frozenset().union(*(trend(value, x) for value, _ in expr.args))
    total = ZERO
    for place, arg in enumerate(expr.args):
        if x in arg.free_symbols and is_monotone(total):
            inner = trend(arg, x) if isinstance(arg, sp.Expr) else REAL
            outer = _in_argument(expr, place, x) if is_monotone(inner) else REAL
            total = signs_of_sum([total, signs_of_product([inner, outer])])
    return total


def _signs(expr: sp.Expr, x: sp.Symbol) -> Signs:
    """The sign of a constant is worth a case: Φ(a x) rises or falls as a says."""
    if expr.free_symbols & (bound_variables() | {x}):
        return signs(expr)
    return frozenset({sign(expr)})


def _in_argument(expr: sp.Expr, place: int, x: sp.Symbol) -> Signs:
    """The trend of the outermost operation in one of its arguments."""
    others = expr.args[:place] + expr.args[place + 1 :]
    if expr.is_Add:
        return POSITIVE
    if expr.is_Mul:
        return signs_of_product(_signs(each, x) for each in others)
    if expr.is_Pow and place == 0:
        return signs_of_product([_signs(expr.exp, x), signs(expr), signs(expr.base)])
    if expr.is_Pow:
        return _signs(expr.base - 1, x) if known(expr.base, POSITIVE) else REAL
    if isinstance(expr, _NEVER_FALLING):
        return NONNEGATIVE
    if isinstance(expr, sp.Abs):
        return signs(expr.args[0])
    if isinstance(expr, Probability | Quantile):
        return _of_law(expr, place, x)
    if isinstance(expr, sp.zeta):  # each of its terms falls
        falls = known(expr.args[0] - 1, POSITIVE) and all(known(a - 1, NONNEGATIVE) for a in expr.args[1:])
        return NEGATIVE if falls else REAL
    slope = expr.fdiff(place + 1) if isinstance(expr, sp.Function) and place == len(others) else None
    return REAL if slope is None or slope.has(sp.Derivative, sp.Subs) else signs(slope)


def _of_law(function: Probability | Quantile, place: int, x: sp.Symbol) -> Signs:
    tail = function.inverts if isinstance(function, Quantile) else type(function)
    own = POSITIVE if tail.rising else NEGATIVE
    if place == len(function.args) - 1:
        return own
    if tail is StudentCDF:  # more degrees of freedom draw both tails in
        shift = mirrored(_signs(function if isinstance(function, Quantile) else function.args[-1], x))
    else:
        shift = frozenset({tail.shifts[place]}) if tail.shifts else REAL
    return shift if isinstance(function, Quantile) else signs_of_product([shift, mirrored(own)])


def _may_have_a_pole(body: sp.Expr, x: sp.Symbol) -> bool:
    """Under a sum, an integral or a root, where the range of x has not been cut at the poles."""
    nodes = operations_on(x, body.args[0] if isinstance(body, Summand) else body)
    return not all(known(each, NONZERO) for node in nodes for each in breaks(node) or () if each.has(x))


def _of_root(root: Root, x: sp.Symbol) -> Signs:
    """The zero of a rising function falls as the function rises."""
    function, unknown, low, high = root.args
    with between(unknown, low, high):
        inside = REAL if _may_have_a_pole(function, x) else mirrored(trend(function, x))
    return inside if isinstance(root, Solution) else inside | _by_parts(low, x) | _by_parts(high, x) | ZERO


def _of_total(total: sp.Integral | sp.Sum, x: sp.Symbol) -> Signs:
    """Leibniz's rule, in the variable as it stands or in one that takes x out of a part of the integrand."""
    found = _by_leibniz(total, x)
    if isinstance(total, sp.Sum) or len(total.limits) > 1:
        return found
    for standardised in () if is_monotone(found) else _standardised(total, x):
        if is_monotone(found := _by_leibniz(standardised, x)):
            break
    return found


def _by_leibniz(total: sp.Integral | sp.Sum, x: sp.Symbol) -> Signs:
    margin = sp.S.Half if isinstance(total, sp.Sum) else 0  # the ends are among the terms
    with ExitStack() as ranges:
        ends = []
        for variable, low, high in reversed(total.limits):
            if not (isinstance(total, sp.Sum) or known(high - low, NONNEGATIVE) or sp.oo in (high, -low)):
                return REAL
            ends += [trend(high, x), mirrored(trend(low, x))]
            ranges.enter_context(between(variable, low - margin, high + margin))
        if _may_have_a_pole(total.function, x):
            return REAL
        heights = signs(total.function) | ZERO
        return signs_of_sum([trend(total.function, x), *(signs_of_product([heights, end]) for end in ends)])


def _standardised(total: sp.Integral, x: sp.Symbol) -> list[sp.Integral]:
    """The integral over z = a + b y instead of y, for each such line in which x is a location or a scale."""
    y, low, high = total.limits[0]
    z, found = dummy("z", f"in place of {y.dummy_index if y.is_Dummy else y}"), []
    sums = (each for each in total.function.atoms(sp.Add) if {x, y} <= each.free_symbols)
    lines = [line for each in sorted(sums, key=sp.default_sort_key) if (line := linear(each, y))]
    for start, slope in dict.fromkeys([*lines, (sp.S.Zero, x), (sp.S.Zero, 1 / x)]):
        side = 1 if known(slope, POSITIVE) else -1 if known(slope, NEGATIVE) else 0
        if side and sp.Tuple(start, slope).has(x):
            start, slope = side * start, side * slope
            ends = [end if end.is_infinite else tidy(start + slope * end) for end in (low, high)]
            with between(z, *ends):
                body = safe.replace(total.function, {y: (z - start) / slope}) / slope
                body = reduce(sp.Mul, map(tidy, sp.Mul.make_args(body)))
            found.append(integral(safe.hold_awkward(body), z, *ends))
    return found
