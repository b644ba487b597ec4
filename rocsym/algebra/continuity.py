"""Where a function may jump or have a pole. A slope of one sign proves it monotone only between such points."""

from collections.abc import Callable

import sympy as sp

from rocsym.algebra.cases import known
from rocsym.algebra.domains import requirements
from rocsym.special import Probability, SpecialFunction
from rocsym.symbolic.conditions import NONZERO, POSITIVE
from rocsym.symbolic.implicit import Root

# These are continuous wherever they are real.
_UNBROKEN = (
    *(sp.Add, sp.Mul, sp.Abs, sp.Min, sp.Max, sp.exp, sp.sin, sp.cos, sp.asin, sp.acos, sp.atan, sp.sinc),
    *(sp.sinh, sp.cosh, sp.tanh, sp.sech, sp.asinh, sp.acosh, sp.erf, sp.erfc, sp.erfi, sp.Si, sp.LambertW),
    *(sp.lowergamma, sp.Integral, sp.Tuple, Root, Probability),
)
_BREAKS: dict[type, Callable[..., list[sp.Expr] | None]] = {
    **dict.fromkeys((sp.log, sp.acot, sp.coth, sp.csch, sp.Ei, sp.sign), lambda z: [z]),
    **dict.fromkeys((sp.besseli, sp.besselj, sp.besselk, sp.uppergamma, sp.expint), lambda _, z: [z]),
    **dict.fromkeys((sp.tan, sp.sec), lambda z: [sp.cos(z)]),
    **dict.fromkeys((sp.cot, sp.csc), lambda z: [sp.sin(z)]),
    **dict.fromkeys((sp.atanh, sp.acoth, sp.erfinv), lambda z: [1 - z, 1 + z]),
    **dict.fromkeys((sp.gamma, sp.loggamma, sp.polygamma), lambda *z: [] if known(z[-1], POSITIVE) else None),
    sp.erfcinv: lambda z: [z, 2 - z],
    sp.atan2: lambda y, x: [] if known(x, POSITIVE) else [y],
    sp.polylog: lambda _, z: [1 - z],
    sp.hyper: lambda above, below, z: [] if len(above) <= len(below) else [1 - z],
    sp.Pow: lambda base, exponent: [] if known(exponent, POSITIVE) else [base],
}


def breaks(node: sp.Basic) -> list[sp.Expr] | None:
    """Expressions whose zeros hold the jumps and poles of this one operation, or `None` if those are not known."""
    if not node.args or isinstance(node, _UNBROKEN):
        return []
    if isinstance(node, SpecialFunction):
        return [node.args[-1] - edge for edge in node.edges]
    return _BREAKS[type(node)](*node.args) if type(node) in _BREAKS else None


def operations_on(x: sp.Symbol, expr: sp.Expr) -> list[sp.Basic]:
    """The parts of the expression that depend on x, from the inside out."""
    return [node for node in dict.fromkeys(sp.postorder_traversal(expr)) if node.has(x)]


def is_continuous(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether it is proved to have no jump and no pole on the current range of x."""
    return all(
        (found := breaks(node)) is not None and all(known(each, NONZERO) for each in found if each.has(x))
        for node in operations_on(x, expr)
    )


def is_real(expr: sp.Expr, x: sp.Symbol) -> bool:
    """Whether it is proved to be real on the current range of x."""
    return all(
        known(need.expr, need.signs) for need, *_ in requirements(expr, limits=True) if need.expr.has(x)
    )
