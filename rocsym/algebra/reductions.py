"""Values of special functions that have a simpler name. The formulas are those of the DLMF, chapters 8 to 15."""

from collections.abc import Callable

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known
from rocsym.algebra.meijer import plainer_than_g
from rocsym.algebra.powers import real_power, square_root
from rocsym.algebra.rational import factor_list, factored
from rocsym.algebra.sums import is_rational_function
from rocsym.special import (
    BetaI,
    BetaIInverse,
    BivariateNormalCDF,
    GammaP,
    GammaPInverse,
    GammaQ,
    GammaQInverse,
    MarcumQ,
    NormalCDF,
    NormalQuantile,
    OwenT,
    StudentCDF,
    StudentQuantile,
)
from rocsym.special.meijer import meijerg
from rocsym.symbolic.conditions import POSITIVE

HALF = sp.S.Half
_MOST_TERMS = 8
_MOST_NUMERIC_TERMS = 60


def _count(expr: sp.Expr, most: int = _MOST_TERMS) -> int | None:
    number = safe.whole_number(expr)
    return number if number is not None and 0 < number <= most else None


def _rising(start: sp.Expr, steps: int) -> sp.Expr:
    return sp.Mul(*(start + step for step in range(steps)))


def _gamma_q(a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    if a == HALF:
        return 2 * NormalCDF(-square_root(2 * x))
    if (n := _count(a)) is None:
        return None
    return safe.exp(-x) * sp.Add(*(x**j / sp.factorial(j) for j in range(n)))


def _gamma_p(a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    if a == HALF:
        return 2 * NormalCDF(square_root(2 * x)) - 1
    upper = _gamma_q(a, x)
    return None if upper is None else 1 - upper


def _gamma_q_inverse(a: sp.Expr, q: sp.Expr) -> sp.Expr | None:
    if a == HALF:
        return NormalQuantile(q / 2) ** 2 / 2
    if a == 1:
        return -safe.log(q)
    return GammaPInverse(a, 1 - q) if _is_complement(q) else None


def _gamma_p_inverse(a: sp.Expr, p: sp.Expr) -> sp.Expr | None:
    if a == HALF:
        return NormalQuantile((1 + p) / 2) ** 2 / 2
    return GammaQInverse(a, 1 - p) if a == 1 or _is_complement(p) else None


def _is_complement(p: sp.Expr) -> bool:
    return p.is_Add and len(p.args) == 2 and p.args[0] == 1 and p.args[1].could_extract_minus_sign()


def _beta_i(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr | None:
    most = _MOST_NUMERIC_TERMS if all(arg.is_Rational for arg in (a, b, x)) else _MOST_TERMS
    first, second = _count(a, most), _count(b, most)
    if second is not None and (first is None or second <= first):
        series = sp.Add(*(_rising(a, j) * (1 - x) ** j / sp.factorial(j) for j in range(second)))
        return safe.power(x, a) * series
    if first is not None:
        series = sp.Add(*(_rising(b, j) * x**j / sp.factorial(j) for j in range(first)))
        return 1 - safe.power(1 - x, b) * series
    if a == b == HALF:
        return 2 * sp.atan(square_root(x / (1 - x))) / sp.pi
    if x == HALF and (steps := _count(abs(step := factored(b - a)))):
        low = a if step > 0 else b
        series = sp.Add(*(_rising(2 * low, j) / (2**j * _rising(low + 1, j)) for j in range(steps)))
        return HALF + sp.sign(step) * series * safe.gamma(low + HALF) / (
            2 * sp.sqrt(sp.pi) * safe.gamma(low + 1)
        )
    return None


def _beta_i_inverse(a: sp.Expr, b: sp.Expr, p: sp.Expr) -> sp.Expr | None:
    if b == 1:
        return real_power(p, 1 / a)
    if a == 1:
        return 1 - real_power(1 - p, 1 / b)
    return sp.sin(sp.pi * p / 2) ** 2 if a == b == HALF else None


def _student(df: sp.Expr, t: sp.Expr) -> sp.Expr | None:
    if df == 1:
        return HALF + sp.atan(t) / sp.pi
    return HALF + t / (2 * sp.sqrt(2 + t**2)) if df == 2 else None


def _student_quantile(df: sp.Expr, p: sp.Expr) -> sp.Expr | None:
    if _is_complement(p):
        return -StudentQuantile(df, 1 - p)
    if df == 1:
        return -sp.cot(sp.pi * p)
    return (2 * p - 1) / sp.sqrt(2 * p * (1 - p)) if df == 2 else None


def _normal_quantile(p: sp.Expr) -> sp.Expr | None:
    return -NormalQuantile(1 - p) if _is_complement(p) else None


def _bivariate_normal(h: sp.Expr, k: sp.Expr, rho: sp.Expr) -> sp.Expr | None:
    """At ρ = -1/√2 the region is half of a square corner: two independent normals below h, in a given order."""
    if 0 not in (h, k) or rho**2 != HALF:
        return None
    below = NormalCDF(h + k)
    return below**2 / 2 if rho.is_negative else below - below**2 / 2


def _arctangent(y: sp.Expr) -> sp.Expr | None:
    """Halve the angle, if that needs no root: arctan(2t/(1 - t²)) is 2 arctan t for |t| < 1."""
    if not (y.has(sp.Add) and is_rational_function(y)) or any(n % 2 for _, n in factor_list(1 + y**2)[1]):
        return None
    half = factored(y / (1 + square_root(1 + y**2)))
    return 2 * sp.atan(half) if is_rational_function(half) else None


def _bessel_k(order: sp.Expr, z: sp.Expr) -> sp.Expr | None:
    count = _count(abs(order) + HALF) if order.is_Rational else None
    if count is None:
        return None
    n = count - 1
    series = sp.Add(*(sp.binomial(n + j, j) * sp.ff(n, j) / (2 * z) ** j for j in range(count)))
    return sp.sqrt(sp.pi / 2) * real_power(z, -HALF) * safe.exp(-z) * series


def _hypergeometric(above: sp.Tuple, below: sp.Tuple, z: sp.Expr) -> sp.Expr | None:
    if z == 0:
        return sp.S.One
    stops = [n for a in above if (n := _count(1 - a)) is not None]
    if stops:
        return sp.Add(
            *(
                sp.Mul(*(_rising(a, j) for a in above), *(1 / _rising(b, j) for b in below))
                * z**j
                / sp.factorial(j)
                for j in range(min(stops))
            )
        )
    match (*above,), (*below,):
        case (), ():
            return safe.exp(z)
        case (), (b,) if known(z, POSITIVE) and known(b, POSITIVE):
            return safe.gamma(b) * real_power(z, (1 - b) / 2) * sp.besseli(b - 1, 2 * square_root(z))
        case (a,), ():
            return real_power(1 - z, -a)
        case (a,), (b,) if _count(factored(a - b) + 1):
            return safe.exp(z) * sp.hyper([factored(b - a)], [b], -z)
        case (a, b), (c,) if z == 1 and known(c - a - b, POSITIVE):
            return safe.gamma(c) * safe.gamma(c - a - b) / (safe.gamma(c - a) * safe.gamma(c - b))
        case (a, b), (c,) if _count(factored(a - c) + 1) or _count(factored(b - c) + 1):
            return real_power(1 - z, c - a - b) * sp.hyper([factored(c - a), factored(c - b)], [c], z)
    return None


REDUCTIONS: dict[type, Callable[..., sp.Expr | None]] = {
    GammaP: _gamma_p,
    GammaQ: _gamma_q,
    GammaPInverse: _gamma_p_inverse,
    GammaQInverse: _gamma_q_inverse,
    BetaI: _beta_i,
    BetaIInverse: _beta_i_inverse,
    StudentCDF: _student,
    StudentQuantile: _student_quantile,
    NormalQuantile: _normal_quantile,
    BivariateNormalCDF: _bivariate_normal,
    OwenT: lambda h, a: a * NormalCDF(h) * NormalCDF(-h) / 2 if a in (1, -1) else None,
    MarcumQ: lambda m, a, b: (1 + safe.exp(-(a**2)) * sp.besseli(0, a**2)) / 2 if (m, a) == (1, b) else None,
    sp.atan: _arctangent,
    sp.besselk: _bessel_k,
    sp.expint: lambda n, z: 1 / (n - 1) if z == 0 and known(n - 1, POSITIVE) else None,
    sp.hyper: _hypergeometric,
    meijerg: plainer_than_g,
    sp.erf: lambda z: 2 * NormalCDF(sp.sqrt(2) * z) - 1,
    sp.erfc: lambda z: 2 * NormalCDF(-sp.sqrt(2) * z),
}


def reduced(expr: sp.Expr) -> sp.Expr:
    """The expression with every special value replaced by its simpler form."""
    if safe.is_leaf(expr):
        return expr
    args = [reduced(arg) for arg in expr.args]
    rebuilt = expr if args == list(expr.args) else safe.build(expr, args)
    simpler = reduce_once(rebuilt)
    return rebuilt if simpler is None else reduced(simpler)


def reduce_once(expr: sp.Expr) -> sp.Expr | None:
    reduction = REDUCTIONS.get(type(expr))
    return None if reduction is None else reduction(*expr.args)
