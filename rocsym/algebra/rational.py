"""Fast factoring of rational functions, by FLINT. Whatever is not arithmetic counts as an unknown."""

from collections.abc import Collection
from functools import lru_cache
from itertools import combinations
from math import gcd, lcm
from typing import Any

import sympy as sp
from flint import fmpz_mpoly_ctx

from rocsym.algebra.ordinary import product, raised, total

_HIGHEST_POWER = 24
_MOST_TERMS = 400
_MOST_UNKNOWNS = 40


class _TooLarge(Exception):
    pass


def _is_small_power(expr: sp.Expr) -> bool:
    return expr.is_Pow and expr.exp.is_Integer and abs(expr.exp.p) <= _HIGHEST_POWER


def unknowns_of(expr: sp.Expr) -> dict[sp.Expr, None]:
    """The parts of which the expression is a rational function, in order."""
    if expr.is_Add or expr.is_Mul:
        return {each: None for arg in expr.args for each in unknowns_of(arg)}
    if _is_small_power(expr):
        return unknowns_of(expr.base)
    return {} if expr.is_Rational else {expr: None}


def _fraction(expr: sp.Expr, generators: dict[sp.Expr, Any], one: Any) -> tuple[Any, Any]:
    if expr.is_Rational:
        return one * int(expr.p), one * int(expr.q)
    if expr in generators:
        return generators[expr], one
    if expr.is_Pow:
        (top, bottom), times = _fraction(expr.base, generators, one), int(expr.exp)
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
    terms = (map(sp.Integer, (weight, *powers)) for powers, weight in polynomial.terms())
    return total(*(product(weight, *map(raised, unknowns, powers)) for weight, *powers in terms))


def _factors(polynomial: Any) -> tuple[Any, list]:
    try:
        return polynomial.factor()
    except OverflowError:  # python-flint 0.9 cannot sort factors that have long coefficients
        content, primitive = polynomial.primitive()
        side = 1 if primitive.leading_coefficient() > 0 else -1
        return side * content, [(side * primitive, 1)]


def _as_monomial(expr: sp.Expr) -> tuple[sp.Rational, tuple[tuple[sp.Expr, int], ...]] | None:
    constant, rest = expr.as_coeff_Mul(rational=True)
    powers = [factor.args if factor.is_Pow else (factor, sp.S.One) for factor in sp.Mul.make_args(rest)]
    if not all(base.is_Symbol and times.is_Integer for base, times in powers):
        return None
    return constant, tuple((base, int(times)) for base, times in powers)


@lru_cache(maxsize=8192)
def factor_list(expr: sp.Expr) -> tuple[sp.Rational, tuple[tuple[sp.Expr, int], ...]]:
    """A rational constant, and irreducible factors with their powers, negative in the denominator.

    An expression that is too large to factor quickly is its own only factor.
    """
    if expr.is_Rational:
        return expr, ()
    if (monomial := _as_monomial(expr)) is not None:
        return monomial
    unknowns = sorted(unknowns_of(expr), key=_place)
    if len(unknowns) > _MOST_UNKNOWNS or expr.has(sp.oo, -sp.oo, sp.zoo, sp.nan):
        return sp.S.One, ((expr, 1),)
    weights = {rest: n for n, rest in (term.as_coeff_Mul(rational=True) for term in sp.Add.make_args(expr))}
    is_linear = expr.is_Add and len(weights) == len(expr.args) and weights.keys() - {1} == set(unknowns)
    if is_linear and unknowns:
        constant = common_divisor(weights.values()) * (1 if weights[unknowns[0]].p > 0 else -1)
        return constant, ((product(1 / constant, expr), 1),)
    ring = fmpz_mpoly_ctx.get(("z", len(unknowns)), "lex")
    try:
        top, bottom = _fraction(expr, dict(zip(unknowns, ring.gens(), strict=True)), ring.constant(1))
    except _TooLarge:
        return sp.S.One, ((expr, 1),)
    if top == 0:
        return sp.S.Zero, ()
    (top_content, above), (bottom_content, below) = _factors(top), _factors(bottom)
    factors = [(_expression(factor, unknowns), int(n)) for factor, n in above]
    factors += [(_expression(factor, unknowns), -int(n)) for factor, n in below]
    return sp.Rational(int(top_content), int(bottom_content)), tuple(factors)


def common_divisor(numbers: Collection[sp.Rational]) -> sp.Rational:
    """The largest fraction of which all are whole multiples."""
    return sp.Rational(gcd(*(each.p for each in numbers)), lcm(*(each.q for each in numbers)))


@lru_cache(maxsize=4096)
def _place(unknown: sp.Expr) -> tuple:
    """Symbols come first, by their printed names."""
    return ("_" * unknown.is_Dummy + unknown.name if unknown.is_Symbol else "~"), unknown.sort_key()


@lru_cache(maxsize=8192)
def factored(expr: sp.Expr) -> sp.Expr:
    """The expression over one denominator, cancelled and factored.

    >>> n = sp.Symbol("n")
    >>> factored(n + 1 / n - 2)
    (n - 1)**2/n
    """
    if expr.is_Atom or _as_monomial(expr) is not None:
        return expr
    constant, factors = factor_list(expr)
    return product(constant, *(raised(base, sp.Integer(n)) for base, n in factors))


def with_squares_completed(polynomial: sp.Expr) -> sp.Expr:
    """With each c·a² ± 2c·ab + c·b² among the terms written as c(a ± b)²."""
    weights = polynomial.as_coefficients_dict()
    roots = {term: root for term in weights if (root := _exact_square_root(term)) is not None}
    for first, second in combinations(roots, 2):
        cross = roots[first] * roots[second]
        if weights[first] == weights[second] and abs(weights.get(cross, 0)) == 2 * abs(weights[first]):
            later, earlier = sorted((roots[first], roots[second]), key=sp.default_sort_key, reverse=True)
            square = (later + sp.sign(weights[cross] * weights[first]) * earlier) ** 2
            rest = sp.Add(*(weights[term] * term for term in weights if term not in (first, second, cross)))
            return weights[first] * square + with_squares_completed(rest)
    return polynomial


def _exact_square_root(monomial: sp.Expr) -> sp.Expr | None:
    factors = [factor.as_base_exp() for factor in sp.Mul.make_args(monomial) if factor != 1]
    if not all(base.is_Symbol and times.is_Integer and times.is_even for base, times in factors):
        return None
    return sp.Mul(*(base ** (times // 2) for base, times in factors))
