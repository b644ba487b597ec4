"""Fast factoring of rational functions, by FLINT. Whatever is not arithmetic counts as an unknown."""

from functools import lru_cache
from typing import Any

import sympy as sp
from flint import fmpz_mpoly_ctx

_HIGHEST_POWER = 24
_MOST_TERMS = 400
_MOST_UNKNOWNS = 40


class _TooLarge(Exception):
    pass


def _as_whole_power(expr: sp.Expr) -> tuple[sp.Expr, int] | None:
    """A base and a small whole exponent other than 1. So a^(-k) is 1 over the unknown a^k."""
    if not (expr.is_Pow or isinstance(expr, sp.exp)):
        return None
    base, exponent = expr.as_base_exp()
    if exponent.is_Integer and expr.is_Pow:
        return (expr.base, int(expr.exp)) if abs(expr.exp.p) <= _HIGHEST_POWER else None
    if exponent.is_Mul and exponent.args[0].is_Rational and exponent.args[0].p < 0 and not base.is_Rational:
        return base**-exponent, -1
    return None


def _unknowns(expr: sp.Expr, found: dict[sp.Expr, None]) -> dict[sp.Expr, None]:
    if expr.is_Add or expr.is_Mul:
        for arg in expr.args:
            _unknowns(arg, found)
    elif power := _as_whole_power(expr):
        _unknowns(power[0], found)
    elif not expr.is_Rational:
        found[expr] = None
    return found


def _fraction(expr: sp.Expr, generators: dict[sp.Expr, Any], one: Any) -> tuple[Any, Any]:
    if expr.is_Rational:
        return one * int(expr.p), one * int(expr.q)
    if expr in generators:
        return generators[expr], one
    if power := _as_whole_power(expr):
        (top, bottom), times = _fraction(power[0], generators, one), power[1]
        if max(len(top), len(bottom)) ** min(abs(times), 4) > _MOST_TERMS**2 or (times < 0 and top == 0):
            raise _TooLarge
        return (top**times, bottom**times) if times > 0 else (bottom**-times, top**-times)
    top, bottom = _fraction(expr.args[0], generators, one)
    for arg in expr.args[1:]:
        other_top, other_bottom = _fraction(arg, generators, one)
        top = top * other_bottom + other_top * bottom if expr.is_Add else top * other_top
        bottom = bottom * other_bottom
        common = top.gcd(bottom)
        top, bottom = top / common, bottom / common
        if len(top) + len(bottom) > _MOST_TERMS:
            raise _TooLarge
    return top, bottom


def _expression(polynomial: Any, unknowns: list[sp.Expr]) -> sp.Expr:
    return sp.Add(
        *(
            sp.Mul(int(coefficient), *(base ** int(n) for base, n in zip(unknowns, powers, strict=True) if n))
            for powers, coefficient in polynomial.terms()
        )
    )


@lru_cache(maxsize=8192)
def factor_list(expr: sp.Expr) -> tuple[sp.Rational, tuple[tuple[sp.Expr, int], ...]]:
    """A rational constant, and irreducible factors with their powers, negative in the denominator.

    An expression that is too large to factor quickly is its own only factor.
    """
    if expr.is_Rational:
        return expr, ()
    unknowns = sorted(
        _unknowns(expr, {}), key=lambda each: (str(each) if each.is_Symbol else "~", _key(each))
    )
    if len(unknowns) > _MOST_UNKNOWNS or expr.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        return sp.S.One, ((expr, 1),)
    ring = fmpz_mpoly_ctx.get(("z", len(unknowns)), "lex")
    try:
        top, bottom = _fraction(expr, dict(zip(unknowns, ring.gens(), strict=True)), ring.constant(1))
    except _TooLarge:
        return sp.S.One, ((expr, 1),)
    if top == 0:
        return sp.S.Zero, ()
    (top_content, above), (bottom_content, below) = top.factor(), bottom.factor()
    factors = [(_expression(factor, unknowns), int(n)) for factor, n in above]
    factors += [(_expression(factor, unknowns), -int(n)) for factor, n in below]
    return sp.Rational(int(top_content), int(bottom_content)), tuple(factors)


_key = lru_cache(maxsize=4096)(sp.default_sort_key)


def factored(expr: sp.Expr) -> sp.Expr:
    """The expression over one denominator, cancelled and factored.

    >>> n = sp.Symbol("n")
    >>> factored(n + 1 / n - 2)
    (n - 1)**2/n
    """
    if expr.is_Atom:
        return expr
    constant, factors = factor_list(expr)
    return sp.Mul(constant, *(base**n for base, n in factors))
