"""Where each function of real arguments is real, defined and smooth.

A function that is not listed here is never taken to be smooth, and is real only where its value is seen to be.
"""

from collections.abc import Iterator
from typing import Any

import sympy as sp

from rocsym.algebra import safe
from rocsym.special import Probability, SpecialFunction
from rocsym.special.meijer import meijerg
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE, REAL, Condition

Requirement = tuple[Condition, ...]
"""Conditions of which at least one must hold."""

_HYPERBOLIC = (sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.asinh)
_SMOOTH = (sp.exp, sp.sin, sp.cos, sp.atan, *_HYPERBOLIC, sp.erf, sp.erfc, sp.erfi)
_DEFINED_EVERYWHERE = (sp.Abs, sp.sign, sp.Heaviside, sp.floor, sp.ceiling, sp.frac, sp.Min, sp.Max)

# Each function is real where these expressions have these signs, and smooth where none of them is zero.
# It is continuous up to a closed end, which NONNEGATIVE marks.
DOMAINS: dict[type, Any] = {
    sp.log: lambda x: [(x, POSITIVE)],
    sp.asin: lambda x: [(1 + x, NONNEGATIVE), (1 - x, NONNEGATIVE)],
    sp.acos: lambda x: [(1 + x, NONNEGATIVE), (1 - x, NONNEGATIVE)],
    sp.atanh: lambda x: [(1 + x, POSITIVE), (1 - x, POSITIVE)],
    sp.erfinv: lambda x: [(1 + x, POSITIVE), (1 - x, POSITIVE)],
    sp.erfcinv: lambda x: [(x, POSITIVE), (2 - x, POSITIVE)],
    sp.acosh: lambda x: [(x - 1, NONNEGATIVE)],
    sp.acot: lambda x: [(x, REAL)],
    sp.tan: lambda x: [(sp.cos(x), NONZERO)],
    sp.sec: lambda x: [(sp.cos(x), NONZERO)],
    sp.cot: lambda x: [(sp.sin(x), NONZERO)],
    sp.csc: lambda x: [(sp.sin(x), NONZERO)],
    sp.coth: lambda x: [(x, NONZERO)],
    sp.csch: lambda x: [(x, NONZERO)],
    sp.LambertW: lambda x, *branch: [(x + sp.exp(-1), NONNEGATIVE), *[(-x, POSITIVE)] * any(branch)],
}
# These are smooth where those expressions are positive, and have infinitely many poles elsewhere.
GAMMAS: dict[type, Any] = {
    sp.gamma: lambda x: (x,),
    sp.loggamma: lambda x: (x,),
    sp.factorial: lambda x: (x + 1,),
    sp.beta: lambda *both: both,
    sp.binomial: lambda n, k: (n + 1, k + 1, n - k + 1),
    sp.polygamma: lambda _, x: (x,),
}
# These too are smooth where those are positive, and are continuous wherever none is zero.
BRANCHED: dict[type, Any] = {
    **dict.fromkeys((sp.besseli, sp.besselk, sp.expint, sp.uppergamma), lambda _, x: (x,)),
    sp.lowergamma: lambda *both: both,
    sp.polylog: lambda _, x: (1 - x,),
    sp.zeta: lambda order, *first: (order - 1, *first),
    meijerg: lambda a, b, x: (x, *(1 - high + low for high in a[0] for low in b[0])),
    sp.hyper: lambda above, below, x: (*below, *[1 - x] * (len(above) > len(below))),
}


def is_smooth_everywhere(node: sp.Basic) -> bool:
    return isinstance(node, _SMOOTH) or (isinstance(node, SpecialFunction) and node.is_smooth_everywhere)


def _inside_edges(function: SpecialFunction) -> list[sp.Expr]:
    """The distances of the last argument from the lower end of its domain and, if it has one, from the upper."""
    return [side * (function.args[-1] - edge) for side, edge in zip((1, -1), function.edges, strict=False)]


def requirements(expr: sp.Expr, *, limits: bool = False) -> Iterator[Requirement]:
    """What makes every part of the expression real and finite, innermost first.

    With `limits`, a pole or an open end of a domain is allowed, since the whole may have a limit there.

    >>> m = sp.Symbol("m")
    >>> list(requirements(sp.log(m))), list(requirements(sp.log(m), limits=True))
    ([(m > 0,)], [(m ≥ 0,)])
    """
    if safe.is_leaf(expr) or not (expr.is_Add or expr.is_Mul or expr.is_Pow or expr.is_Function):
        return
    if isinstance(expr, sp.Piecewise):
        return
    for arg in expr.args:
        yield from requirements(arg, limits=limits)
    if expr.is_Pow:
        yield from _of_power(expr.base, safe.release(expr.exp), limits)
    elif type(expr) in DOMAINS:
        for part, signs in DOMAINS[type(expr)](*expr.args):
            if (allowed := signs | {0} if limits else signs) != REAL:
                yield (Condition(part, allowed),)
    elif expr.is_Function and not (is_smooth_everywhere(expr) or isinstance(expr, _DEFINED_EVERYWHERE)):
        if isinstance(expr, SpecialFunction):
            yield from ((Condition(distance, NONNEGATIVE),) for distance in _inside_edges(expr))
        if not limits:
            yield (Condition(expr, REAL),)


def _of_power(base: sp.Expr, exponent: sp.Expr, limits: bool) -> Iterator[Requirement]:
    if not exponent.is_integer:
        is_whole = [Condition(exponent, REAL, integer=True)] * bool(exponent.free_symbols)
        yield (Condition(base, NONNEGATIVE), *is_whole)
    if not limits:
        yield (Condition(base, NONZERO), Condition(exponent, NONNEGATIVE))


def continuous_where(node: sp.Expr) -> list[Condition] | None:
    """Like `smooth_where`, with the end of the circle of a series that converges there (DLMF 16.2(iii), 25.12(ii))."""
    if isinstance(node, sp.polylog) and (node.args[0] - 1).is_positive:
        return [Condition(1 - node.args[1], NONNEGATIVE)]
    if isinstance(node, sp.hyper) and node.argument == 1 and len(node.ap) == len(node.bq) + 1:
        return [Condition(part, POSITIVE) for part in (*node.bq, sum(node.bq) - sum(node.ap))]
    return smooth_where(node)


def smooth_where(node: sp.Expr) -> list[Condition] | None:
    """Conditions under which the outermost operation is analytic in its arguments; None if none are known."""
    if node.is_Add or node.is_Mul or is_smooth_everywhere(node):
        return []
    if node.is_Pow:
        times = safe.whole_number(node.exp)
        return [Condition(node.base, POSITIVE if times is None else NONZERO)] * (times is None or times < 0)
    if type(node) in DOMAINS:
        return [Condition(part, signs - {0}) for part, signs in DOMAINS[type(node)](*node.args)]
    if parts := GAMMAS.get(type(node)) or BRANCHED.get(type(node)):
        return [Condition(part, POSITIVE) for part in parts(*node.args)]
    if isinstance(node, SpecialFunction) and (node.edges or isinstance(node, Probability)):
        is_plain = all(isinstance(arg, sp.Expr) for arg in node.args)
        positives = [*_inside_edges(node), *node.args[node.positive]] if is_plain else []
        return [Condition(each, POSITIVE) for each in positives] if is_plain else None
    return None
