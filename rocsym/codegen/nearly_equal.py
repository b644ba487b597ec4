"""A divergence between nearly equal laws, whose terms cancel to second order.

On the straight line from equal parameters (s = 0) to the given ones (s = 1), Taylor's theorem gives
f(1) = f(0) + f'(0) + ∫ (1 - s) f''(s) ds. Here f(0) is exactly 0, and the rest has nothing to cancel.
"""

from collections.abc import Mapping
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.codegen.terms import Term, as_term

# Gauss-Legendre on [0, 1] with five nodes, the weights times 1 - s.
_HALF_RULE = (
    (0.0, 0.5688888888888889),
    (0.5384693101056831, 0.4786286704993665),
    (0.906179845938664, 0.2369268850561891),
)
NODES = tuple(
    sorted({((1 + side * x) / 2, w * (1 - side * x) / 4) for x, w in _HALF_RULE for side in (1, -1)})
)
_REACH = 0.05  # how far apart, relatively, positive parameters may be for five nodes to give every digit
_CANCELLED = 1e-3
_LARGEST_FORMULA = 150


class Expansion(NamedTuple):
    slope: sp.Expr  # f'(0)
    curvature: sp.Expr  # f''(s)


def expand_between(expr: sp.Expr, twins: Mapping[sp.Symbol, sp.Expr], along: sp.Symbol) -> Expansion | None:
    """The parts of Taylor's formula, if every finite case of the formula is 0 at equal parameters."""
    if not twins or sp.count_ops(expr) > _LARGEST_FORMULA or expr.has(sp.hyper, sp.Abs, sp.floor):
        return None
    steps = {symbol: symbol - twin for symbol, twin in twins.items()}
    on_line = {symbol: twins[symbol] + along * step for symbol, step in steps.items()}
    slopes, curvatures = [], []
    for piece, condition in expr.args if isinstance(expr, sp.Piecewise) else [(expr, sp.true)]:
        piece = sp.S.Zero if piece.is_infinite else piece
        if piece.has(sp.Piecewise) or _at_equal(piece, twins) != 0:
            return None
        slope = sum(
            step * _at_equal(_split_logs(piece).diff(symbol), twins) for symbol, step in steps.items()
        )
        curvature = sum(
            steps[first] * steps[second] * safe.replace(_split_logs(piece).diff(first, second), on_line)
            for first in steps
            for second in steps
        )
        if sp.Tuple(slope, curvature).has(sp.nan, sp.zoo, sp.Derivative):
            return None
        slopes.append((slope, condition))
        curvatures.append((curvature, condition))
    return Expansion(*(sp.Piecewise(*cases, evaluate=False) for cases in (slopes, curvatures)))


def _at_equal(expr: sp.Expr, twins: Mapping[sp.Symbol, sp.Expr]) -> sp.Expr:
    return sp.expand(sp.expand_func(sp.expand(safe.replace(expr, twins))))


def _split_logs(expr: sp.Expr) -> sp.Expr:
    # As a sum of logarithms, a ratio of gamma functions has derivatives that do not overflow.
    logs = {
        each: sp.expand_log(each, force=True) for each in expr.atoms(sp.log) if each.has(sp.gamma, sp.beta)
    }
    return expr.xreplace(logs)


def is_near(value: Term, parts: list[Term], positive_pairs: list[tuple[Term, Term]]) -> Term:
    """Whether the terms have cancelled, and the parameters are close enough for the quadrature."""
    near = abs(value) < _CANCELLED * sum(map(abs, parts), as_term(1))
    for moved, fixed in positive_pairs:
        near &= abs(moved - fixed) < _REACH * fixed
    return near
