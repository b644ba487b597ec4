"""Every change of sign of a function of one variable, with a proof that none is missed."""

from functools import lru_cache
from itertools import pairwise

import sympy as sp

from rocsym.errors import PrecisionError
from rocsym.numeric import bessel, work
from rocsym.numeric.digits import numeric_sign
from rocsym.numeric.graph import RATIONAL, expanded, variable
from rocsym.numeric.isolation import Isolation
from rocsym.numeric.mixture_turns import MixtureTurns
from rocsym.numeric.translate import Translation
from rocsym.symbolic.implicit import Root

HIGHEST_DEGREE = 200
EVALUATIONS = 120_000
Pattern = tuple[list[sp.Expr], list[int]]


def sign_pattern(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr, *, logs: tuple = ()) -> Pattern:
    """The points strictly between low and high where the sign changes, and the sign on each stretch.

    A function that is zero throughout has the one sign 0. A zero that is only touched is no change.
    For the slope of the log ratio of two sums, `logs` may give the logarithms of the terms of each.

    >>> x = sp.Symbol("x")
    >>> sign_pattern((x**2 - 2) * (x - 3) ** 2, x, 0, sp.oo)
    ([sqrt(2)], [-1, 1])
    >>> points, signs = sign_pattern(sp.exp(x) - 3 * x, x, -sp.oo, sp.oo)
    >>> [point.evalf(5) for point in points], signs
    ([0.61906, 1.5121], [1, -1, 1])
    """
    found = _pattern(x, *(sp.sympify(each, strict=True) for each in (expr, low, high)), logs)
    if isinstance(found, str):
        raise PrecisionError(f"the changes of sign between {low} and {high} could not be proved: {found}")
    return found


@lru_cache(
    maxsize=256
)  # the measures of a pair share its turning points, or the reason why there is no proof
def _pattern(x: sp.Symbol, expr: sp.Expr, low: sp.Expr, high: sp.Expr, logs: tuple) -> Pattern | str:
    exact = _rational_pattern(expr, x, low, high) if not logs and expr.is_rational_function(x) else None
    if exact is not None:
        return exact
    reduced = _with_one_bessel_order(expr)
    for bits in (128, 512):
        with work.working(may_estimate=False, allowance=EVALUATIONS, bits=bits):
            point = variable()
            translate = Translation({x: point})
            tidy = expanded if reduced != expr else None
            isolation = MixtureTurns(expr, x, logs) if logs else Isolation(translate(reduced), point, tidy)
            try:
                changes, signs = isolation.between(translate(low), translate(high))
            except work.Unresolved as failure:
                reason = str(failure)
                continue
        points = [
            sp.Rational(a) if a == b else Root(sign * expr, x, sp.Rational(a), sp.Rational(b))
            for (a, b), sign in zip(changes, signs[1:], strict=True)
        ]
        return points, signs
    return reason


def _rational_pattern(expr: sp.Expr, x: sp.Symbol, low: sp.Expr, high: sp.Expr) -> Pattern | None:
    if any(power.has(x) and abs(power.exp) > HIGHEST_DEGREE for power in expr.atoms(sp.Pow)):
        return None
    constants: dict[sp.Expr, sp.Dummy] = {}
    sides = sp.fraction(sp.together(_hide_constants(expr, x, constants)))
    shown = {symbol: number for number, symbol in constants.items()}
    leading, points = 1, []
    for side in sides:
        scale, parts = sp.Poly(side, x, *shown).sqf_list()
        leading *= int(sp.sign(scale))
        for part, multiplicity in parts:
            found = _zeros([number.xreplace(shown) for number in sp.Poly(part.as_expr(), x).all_coeffs()], x)
            if found is None:
                return None
            leading *= found[0] ** multiplicity
            points += found[1] * (multiplicity % 2)
    return _within(leading, points, low, high) if leading else ([], [0])


def _hide_constants(expr: sp.Expr, x: sp.Symbol, constants: dict[sp.Expr, sp.Dummy]) -> sp.Expr:
    """The expression with a symbol for each irrational constant, which polynomials then leave alone."""
    if expr == x or expr.is_Rational:
        return expr
    if expr.has_free(x) or expr.is_Add or expr.is_Mul:
        return expr.func(*(_hide_constants(arg, x, constants) for arg in expr.args))
    with work.working(may_estimate=False):
        node = Translation()(expr)
    return sp.Rational(node.data) if node.op is RATIONAL else constants.setdefault(expr, sp.Dummy())


def _zeros(coefficients: list[sp.Expr], x: sp.Symbol) -> tuple[int, list[sp.Expr]] | None:
    """A polynomial's sign at +∞ and its real zeros, if they can be written exactly."""
    while coefficients and numeric_sign(coefficients[0]) == 0:
        coefficients = coefficients[1:]
    leading = numeric_sign(coefficients[0]) if coefficients else 0
    if leading is None:
        return None
    if len(coefficients) <= 2:
        return leading, [-number / coefficients[0] for number in coefficients[1:]]
    if all(number.is_Rational for number in coefficients):
        return leading, sp.Poly(coefficients, x).real_roots()
    if len(coefficients) > 3:
        return None
    a, b, c = coefficients
    count = numeric_sign(b * b - 4 * a * c)
    if count is None:
        return None
    return leading, [(-b + side * sp.sqrt(b * b - 4 * a * c)) / (2 * a) for side in (-1, 1) if count > 0]


def _within(leading: int, points: list[sp.Expr], low: sp.Expr, high: sp.Expr) -> Pattern | None:
    inside: list[sp.Expr] = []
    for point in points:
        above = 1 if low == -sp.oo else numeric_sign(point - low)
        below = 1 if high == sp.oo else numeric_sign(high - point)
        orders = [numeric_sign(point - other) for other in inside]
        if None in (above, below, *orders):
            return None
        if below != 1:
            leading = -leading
        elif 0 in orders:  # a zero and a pole that cancel
            del inside[orders.index(0)]
        elif above == 1:
            inside.insert(orders.count(1), point)
    return inside, [leading * (-1) ** rest for rest in range(len(inside), -1, -1)]


class _BesselQuotient(sp.Function):
    """I_{v+1}(z)/(z I_v(z))."""

    graph = bessel.quotient


def _with_one_bessel_order(expr: sp.Expr) -> sp.Expr:
    """Neighbouring orders of Bessel's I as multiples of one, so that their ratio can be bounded."""
    calls = expr.atoms(sp.besseli)
    replacements = {}
    for z in {call.argument for call in calls}:
        orders = sorted(call.order for call in calls if call.argument == z and call.order.is_Rational)
        if len(orders) in (2, 3) and orders[-2] > -1 and all(b - a == 1 for a, b in pairwise(orders)):
            order = orders[-2]
            base, ratio = sp.besseli(order, z), z * _BesselQuotient(order, z)
            replacements[sp.besseli(order + 1, z)] = base * ratio
            replacements[sp.besseli(order - 1, z)] = base * (ratio + 2 * order / z)
    return expr.xreplace({call: replacements[call] for call in calls if call in replacements})
