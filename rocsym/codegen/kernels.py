"""Small numerical building blocks that neither SciPy nor R offers to full accuracy."""

from math import log

from rocsym.codegen.terms import Term, call, where

_STIRLING_FROM = 30


def scaled(factor: Term, logarithm: Term) -> Term:
    """The logarithm of a power, in which 0⁰ is 1."""
    product = factor * logarithm
    return product if factor.operation == "number" else where(call("==", factor, 0), 0, product)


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
