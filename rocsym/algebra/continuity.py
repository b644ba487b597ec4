"""Where a function may jump or have a pole. A slope of one sign proves it monotone only between such points."""

from collections.abc import Callable, Sequence

import sympy as sp

from rocsym.algebra.cases import known
from rocsym.algebra.domains import BRANCHED, DOMAINS, GAMMAS, is_smooth_everywhere, requirements
from rocsym.special import Probability, SpecialFunction
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE
from rocsym.symbolic.implicit import Root

# Beyond what `domains` tells: these are continuous wherever they are real, and those break at these zeros.
_UNBROKEN = (
    sp.Add,
    sp.Mul,
    sp.Abs,
    sp.Min,
    sp.Max,
    sp.sinc,
    sp.Si,
    sp.lowergamma,
    sp.Integral,
    sp.Tuple,
    Root,
)
_BREAKS: dict[type, Callable[..., Sequence[sp.Expr]]] = {
    **BRANCHED,
    **dict.fromkeys((sp.Ei, sp.sign, sp.besselj), lambda *args: args[-1:]),
    sp.acoth: lambda z: [1 - z, 1 + z],
    sp.atan2: lambda y, x: [] if known(x, POSITIVE) else [y],
    sp.Pow: lambda base, exponent: [] if known(exponent, POSITIVE) else [base],
}


def breaks(node: sp.Basic) -> Sequence[sp.Expr] | None:
    """Expressions whose zeros hold the jumps and poles of this one operation, or `None` if those are not known."""
    kind = type(node)
    if not node.args or is_smooth_everywhere(node) or isinstance(node, (*_UNBROKEN, Probability)):
        return []
    if isinstance(node, SpecialFunction):
        return [node.args[-1] - edge for edge in node.edges]
    if kind in DOMAINS:
        return [part for part, signs in DOMAINS[kind](*node.args) if signs != NONNEGATIVE]
    if kind in GAMMAS:
        return [] if all(known(part, POSITIVE) for part in GAMMAS[kind](*node.args)) else None
    return _BREAKS[kind](*node.args) if kind in _BREAKS else None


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
