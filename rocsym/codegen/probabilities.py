"""The three views of distribution functions and their inverses. Each is taken from the nearer tail."""

from typing import TYPE_CHECKING

import sympy as sp

from rocsym.codegen import kernels
from rocsym.codegen.terms import Term, call, where
from rocsym.errors import ParameterError
from rocsym.special import (
    BetaI,
    BetaIInverse,
    GammaP,
    GammaPInverse,
    GammaQ,
    GammaQInverse,
    MarcumP,
    MarcumQ,
    NormalCDF,
    NormalQuantile,
    Probability,
    StudentCDF,
    StudentQuantile,
)

if TYPE_CHECKING:
    from rocsym.codegen.lowering import Lowering

_INVERSES = (NormalQuantile, StudentQuantile, GammaPInverse, GammaQInverse, BetaIInverse)
_DISTRIBUTION_FUNCTIONS = (NormalCDF, StudentCDF, GammaP, GammaQ, BetaI, MarcumP, MarcumQ)
FUNCTIONS = (Probability, *_INVERSES)
NEVER_NEGATIVE = (Probability, GammaPInverse, GammaQInverse, BetaIInverse)
# Below this, a gamma or beta tail is its first term, which can be had even if the argument underflows.
_FIRST_TERM_BELOW = 1e-100
_LOG_OF_NEGLIGIBLE = -40


def value(views: "Lowering", expr: sp.Function) -> Term:
    if isinstance(expr, Probability):
        return _tail(views, expr, complement=False)
    if isinstance(expr, NormalQuantile | StudentQuantile):
        return _inverse(views, expr)
    is_small, small = _near_zero(views, expr)
    return where(is_small, call("exp", small), _inverse(views, expr))


def less_one(views: "Lowering", expr: sp.Function) -> Term:
    if isinstance(expr, Probability):
        return -_tail(views, expr, complement=True)
    if isinstance(expr, BetaIInverse):
        return -views.value(_mirrored(expr))
    return views.value(expr) - 1


def log(views: "Lowering", expr: sp.Function) -> Term:
    plain = views.value(expr)
    if isinstance(expr, NormalCDF):
        return call("log normal", views.value(expr.args[0]))
    if isinstance(expr, Probability):
        return kernels.log_near_one(plain, views.less_one(expr))
    if isinstance(expr, NormalQuantile | StudentQuantile):
        return call("log", plain)
    return where(*_near_zero(views, expr), kernels.log_near_one(plain, views.less_one(expr)))


def _near_zero(views: "Lowering", expr: sp.Function) -> tuple[Term, Term]:
    """Whether the first term of the tail gives every digit of a gamma or beta quantile, and its logarithm if so."""
    *shapes, p = expr.args
    below = views.log(1 - p if isinstance(expr, GammaQInverse) else p)
    small = (below + _log_of_divisor(views, shapes)) / views.value(shapes[0])
    return small + call("log1p", views.value(shapes[-1])) < _LOG_OF_NEGLIGIBLE, small


def _mirrored(expr: BetaIInverse) -> sp.Expr:
    a, b, p = expr.args
    return BetaIInverse(b, a, 1 - p)


def _log_of_divisor(views: "Lowering", shapes: list[sp.Expr]) -> Term:
    """Of what x^a is divided by in the first term of a gamma or beta tail."""
    a, *others = map(views.value, shapes)
    divisor = call("lgamma", a + 1)
    return divisor - kernels.log_gamma_ratio(others[0] + a, others[0], a) if others else divisor


def _tail(views: "Lowering", expr: Probability, complement: bool) -> Term:
    if not isinstance(expr, _DISTRIBUTION_FUNCTIONS):
        raise ParameterError(
            f"no code can be written for {type(expr).__name__}; use subs(...).evalf() for its values"
        )
    *shapes, point = expr.args
    given, x = [*map(views.value, shapes)], views.value(point)
    upper = complement == expr.rising
    side = "upper" if upper else "lower"
    if isinstance(expr, MarcumP | MarcumQ):
        return call(f"noncentral {side}", 2 * given[0], given[1] * given[1], x * x)
    if not isinstance(expr, GammaP | GammaQ | BetaI):
        return call("normal" if isinstance(expr, NormalCDF) else "student", *given, -x if upper else x)

    def from_zero(shapes: list[sp.Expr], point: sp.Expr, upper: bool) -> Term:
        family = "beta" if isinstance(expr, BetaI) else "gamma"
        plain = call(f"{family} {'upper' if upper else 'lower'}", *map(views.value, (*shapes, point)))
        if not (point.has(sp.exp, *_INVERSES) or any(each.exp.free_symbols for each in point.atoms(sp.Pow))):
            return plain
        first = views.value(shapes[0]) * views.log(point) - _log_of_divisor(views, shapes)
        small = -call("expm1", first) if upper else call("exp", first)
        return where(views.value(point) < _FIRST_TERM_BELOW, small, plain)

    near = from_zero(shapes, point, upper)
    if not isinstance(expr, BetaI) or point.is_Symbol:
        return near
    return where(x < 0.5, near, from_zero(shapes[::-1], _rest(point), not upper))


def _rest(point: sp.Expr) -> sp.Expr:
    """1 - x, in a form whose logarithm can be had where it underflows."""
    if isinstance(point, BetaIInverse):
        return _mirrored(point)
    top, bottom = sp.fraction(point)
    return (bottom - top) / bottom if bottom.is_Add and top in bottom.args else 1 - point


def _inverse(views: "Lowering", expr: sp.Function) -> Term:
    *shapes, mass = expr.args
    given = [*map(views.value, shapes)]

    def at(p: Term, from_above: bool) -> Term:
        if isinstance(expr, NormalQuantile | StudentQuantile):
            quantile = call(
                "normal quantile" if isinstance(expr, NormalQuantile) else "student quantile", *given, p
            )
            return -quantile if from_above else quantile
        side = "upper" if from_above != isinstance(expr, GammaQInverse) else "lower"
        return call(f"{'beta' if isinstance(expr, BetaIInverse) else 'gamma'} {side} quantile", *given, p)

    if mass.is_Symbol:
        return at(views.value(mass), False)
    if (1 - mass).is_Symbol:
        return at(views.value(1 - mass), True)
    p = views.value(mass)
    by_tails = where(p < 0.5, at(p, False), at(-views.less_one(mass), True))
    if isinstance(expr, NormalQuantile) and sp.expand(mass).as_coeff_Add()[0] == sp.S.Half:
        centred = views.value(sp.expand(2 * mass - 1))
        return where(abs(centred) < 0.5, 2**0.5 * kernels.inverse_erf(centred), by_tails)
    return by_tails
