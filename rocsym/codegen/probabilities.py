"""The three views of distribution functions and their inverses. Each is taken from the nearer tail."""

from collections.abc import Callable
from typing import Protocol

import sympy as sp

from rocsym.special import BetaI, NormalQuantile, kernels
from rocsym.special.base import Probability, Quantile, Share
from rocsym.symbolic.terms import Term, call, where

FUNCTIONS = (Probability, Quantile)
# Below this, a gamma or beta tail is its first term, which can be had even if the argument underflows.
_FIRST_TERM_BELOW = 1e-100
_LOG_OF_NEGLIGIBLE = -40


class Views(Protocol):
    """Code for an expression's value, for its logarithm, and for its value less one."""

    value: Callable[[sp.Expr], Term]
    log: Callable[[sp.Expr], Term]
    less_one: Callable[[sp.Expr], Term]


def is_never_negative(expr: sp.Expr) -> bool:
    return isinstance(expr, Probability) or (isinstance(expr, Quantile) and expr.inverts.edges[:1] == (0,))


def value(views: Views, expr: Probability | Quantile) -> Term:
    if isinstance(expr, Probability):
        return _tail(views, expr, complement=False)
    if not expr.inverts.log_divisor:
        return _inverse(views, expr)
    is_small, small = _near_zero(views, expr)
    return where(is_small, call("exp", small), _inverse(views, expr))


def less_one(views: Views, expr: Probability | Quantile) -> Term:
    if isinstance(expr, Probability):
        return -_tail(views, expr, complement=True)
    return -views.value(expr.complement()) if isinstance(expr, Share) else views.value(expr) - 1


def log(views: Views, expr: Probability | Quantile) -> Term:
    if isinstance(expr, Probability) and expr.log_routine:
        return expr.log_routine(*map(views.value, expr.args))
    if not is_never_negative(expr):
        return call("log", views.value(expr))
    plain = kernels.log_near_one(views.value(expr), views.less_one(expr))
    return (
        where(*_near_zero(views, expr), plain)
        if isinstance(expr, Quantile) and expr.inverts.log_divisor
        else plain
    )


def _near_zero(views: Views, expr: Quantile) -> tuple[Term, Term]:
    """Whether the first term of the tail gives every digit of the quantile, and its logarithm if so."""
    shapes, p = [*map(views.value, expr.args[:-1])], expr.args[-1]
    below = views.log(p if expr.inverts.rising else 1 - p)
    small = (below + expr.inverts.log_divisor(*shapes)) / shapes[0]
    return small + call("log1p", shapes[-1]) < _LOG_OF_NEGLIGIBLE, small


def _tail(views: Views, expr: Probability, complement: bool) -> Term:
    def at(shapes: list[Term], x: sp.Expr, complement: bool) -> Term:
        plain = (expr.other_tail if complement else expr.in_doubles)(*shapes, views.value(x))
        may_underflow = x.has(sp.exp, Quantile) or any(each.exp.free_symbols for each in x.atoms(sp.Pow))
        if not (expr.log_divisor and may_underflow):
            return plain
        first = shapes[0] * views.log(x) - expr.log_divisor(*shapes)
        small = -call("expm1", first) if complement == expr.rising else call("exp", first)
        return where(views.value(x) < _FIRST_TERM_BELOW, small, plain)

    shapes, point = [*map(views.value, expr.args[:-1])], expr.args[-1]
    near = at(shapes, point, complement)
    if not isinstance(expr, BetaI) or point.is_Symbol:
        return near
    far, x = at(shapes[::-1], _rest(point), not complement), views.value(point)
    return (near if x.datum < 0.5 else far) if isinstance(x.datum, float) else where(x < 0.5, near, far)


def _rest(point: sp.Expr) -> sp.Expr:
    """1 - x, in a form whose logarithm can be had where it underflows."""
    if isinstance(point, Share) and isinstance(point, Quantile):
        return point.complement()
    top, bottom = sp.fraction(point)
    return (bottom - top) / bottom if bottom.is_Add and top in bottom.args else 1 - point


def _inverse(views: Views, expr: Quantile) -> Term:
    shapes, mass = [*map(views.value, expr.args[:-1])], expr.args[-1]
    if (1 - mass).is_Symbol:
        return expr.other_tail(*shapes, views.value(1 - mass))
    plain = expr.in_doubles(*shapes, p := views.value(mass))
    if mass.is_Symbol:
        return plain
    by_tails = where(p < 0.5, plain, expr.other_tail(*shapes, -views.less_one(mass)))
    if isinstance(expr, NormalQuantile) and sp.expand(mass).as_coeff_Add()[0] == sp.S.Half:
        centred = views.value(sp.expand(2 * mass - 1))
        return where(abs(centred) < 0.5, 2**0.5 * kernels.inverse_erf(centred), by_tails)
    return by_tails
