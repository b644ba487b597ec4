"""Special functions for generated code that neither SciPy nor R offers to full accuracy."""

from math import log, nan, pi

from rocsym.special.gamma import GammaPInverse
from rocsym.symbolic.terms import ZERO, Term, as_term, call, where

_STIRLING_FROM = 30
_HANKEL_FROM = 5e4  # R has no Bessel function beyond 1e5, nor SciPy beyond 1e9


def log_near_one(value: Term, less_one: Term) -> Term:
    return where(abs(less_one) < 0.5, call("log1p", less_one), call("log", value))


def log_one_plus_exp(x: Term) -> Term:
    return call("max", x, 0) + call("log1p", call("exp", -abs(x)))


def log_one_less_exp(x: Term) -> Term:
    return where(x > -log(2), call("log", -call("expm1", x)), call("log1p", -call("exp", x)))


def _stirling_rest(x: Term) -> Term:
    square = x * x
    return (1 / 12 - (1 / 360 - (1 / 1260 - (1 / 1680) / square) / square) / square) / x


def log_gamma_ratio(top: Term, bottom: Term, gap: Term) -> Term:
    """ln |Γ(top)/Γ(bottom)|, where gap = top - bottom. For large arguments the two logarithms would cancel."""
    leading = (bottom - 0.5) * log_near_one(top / bottom, gap / bottom) + gap * (call("log", top) - 1)
    large = leading + (_stirling_rest(top) - _stirling_rest(bottom))
    return where(
        call("min", top, bottom) > _STIRLING_FROM, large, call("lgamma", top) - call("lgamma", bottom)
    )


def log_beta(a: Term, b: Term) -> Term:
    small, large = call("min", a, b), call("max", a, b)
    return call("lgamma", small) - log_gamma_ratio(a + b, large, small)


def inverse_erf(y: Term) -> Term:
    by_gamma = call("sign", y) * call("sqrt", GammaPInverse.routine(0.5, abs(y)))
    return where(abs(y) < 1e-8, y * (pi**0.5 / 2), by_gamma)


def exponential_integral(n: Term, x: Term) -> Term:
    """Eₙ(x), or NaN above its bound exp(-x)/x: mpmath gives 553 for n = 1870.8 and x = 691.3."""
    value = call("Eₙ", n, x)
    return where((n > 0) & (x * abs(value) > 2 * call("exp", -x)), nan, value)


def log_bessel(kind: str, order: Term, x: Term) -> Term:
    """The logarithm of "besseli" or "besselk"; far out, by Hankel's expansion."""
    if x == ZERO:  # Python would not divide by the constant
        return call("log", call(f"scaled {kind}", order, x))
    side = 1 if kind == "besseli" else -1
    square, series = 4 * order * order, as_term(0)
    for n in (4, 3, 2, 1):
        series = -side * (square - (2 * n - 1) ** 2) / (8 * n * x) * (series + 1)
    far = call("log1p", series) - call("log", 2 * pi**side * x) / 2
    is_far = (x > _HANKEL_FROM) & (x > 100 * square)
    return where(is_far, far, call("log", call(f"scaled {kind}", order, x))) + side * x
