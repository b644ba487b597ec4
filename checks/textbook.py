"""The continuous families from their textbook formulas, sharing nothing with rocsym's own.

Each formula is written once, over a namespace `m` of functions: `Exact` gives SymPy expressions, and
`Floating` gives mpmath numbers.
"""

import inspect
from collections.abc import Callable
from fractions import Fraction
from typing import Any, NamedTuple

import mpmath as mp
import sympy as sp

from rocsym import special
from rocsym.symbolic.held import Held

Formula = Callable[[Any], Any]


class Exact:
    exp, log, atan, pi, inf, sqrt = sp.exp, sp.log, sp.atan, sp.pi, sp.oo, staticmethod(sp.sqrt)
    loggamma, besseli, normal = sp.loggamma, sp.besseli, special.NormalCDF
    gamma_p, gamma_q, beta_i, student = special.GammaP, special.GammaQ, special.BetaI, special.StudentCDF
    marcum_p, marcum_q = special.MarcumP, special.MarcumQ

    @staticmethod
    def number(value: Fraction) -> sp.Expr:
        return sp.sign(value) * Held(abs(sp.Rational(value))) if value else sp.S.Zero


def _marcum(order: Any, a: Any, b: Any, tail: Callable[[Any, Any], Any]) -> Any:
    """As a Poisson mixture of gamma laws."""
    total, weight, count = mp.mpf(0), mp.exp(-(a**2) / 2), 0
    while count < a**2 or weight > mp.eps:
        total += weight * tail(order + count, b**2 / 2)
        count += 1
        weight *= a**2 / 2 / count
    return total


class Floating:
    exp, log, atan, sqrt, loggamma = map(staticmethod, (mp.exp, mp.log, mp.atan, mp.sqrt, mp.loggamma))
    besseli, normal, pi, inf = staticmethod(mp.besseli), staticmethod(mp.ncdf), mp.pi, mp.inf
    number = staticmethod(lambda value: mp.mpf(value.numerator) / value.denominator)
    gamma_p = staticmethod(lambda a, x: mp.gammainc(a, 0, x, regularized=True))
    gamma_q = staticmethod(lambda a, x: mp.gammainc(a, x, regularized=True))
    beta_i = staticmethod(lambda a, b, x: mp.betainc(a, b, 0, x, regularized=True))
    marcum_p = staticmethod(lambda order, a, b: _marcum(order, a, b, Floating.gamma_p))
    marcum_q = staticmethod(lambda order, a, b: _marcum(order, a, b, Floating.gamma_q))

    @staticmethod
    def student(df: Any, t: Any) -> Any:
        tail = Floating.beta_i(df / 2, 0.5, df / (df + t**2)) / 2
        return tail if t < 0 else 1 - tail


class Stretch(NamedTuple):
    """A law's formulas between two points."""

    low: Any
    high: Any
    log_pdf: Formula
    cdf: Formula
    sf: Formula


Law = list[Stretch]


def _log_beta(m: Any, a: Any, b: Any) -> Any:
    return m.loggamma(a) + m.loggamma(b) - m.loggamma(a + b)


def _symmetric(m: Any, loc: Any, scale: Any, log_pdf: Formula, cdf: Formula) -> Law:
    return [
        Stretch(
            -m.inf,
            m.inf,
            lambda x: log_pdf((x - loc) / scale) - m.log(scale),
            lambda x: cdf((x - loc) / scale),
            lambda x: cdf((loc - x) / scale),
        )
    ]


def normal(m: Any, mean: Any, sd: Any) -> Law:
    return _symmetric(m, mean, sd, lambda z: -(z**2 + m.log(2 * m.pi)) / 2, m.normal)


def logistic(m: Any, loc: Any, scale: Any) -> Law:
    return _symmetric(m, loc, scale, lambda z: -z - 2 * m.log(1 + m.exp(-z)), lambda z: 1 / (1 + m.exp(-z)))


def cauchy(m: Any, loc: Any, scale: Any) -> Law:
    return _symmetric(
        m, loc, scale, lambda z: -m.log(m.pi * (1 + z**2)), lambda z: (1 + 2 * m.atan(z) / m.pi) / 2
    )


def student_t(m: Any, df: Any, loc: Any, scale: Any) -> Law:
    height = m.loggamma((df + 1) / 2) - m.loggamma(df / 2) - m.log(m.pi * df) / 2
    return _symmetric(
        m, loc, scale, lambda z: height - (df + 1) / 2 * m.log(1 + z**2 / df), lambda z: m.student(df, z)
    )


def laplace(m: Any, loc: Any, scale: Any) -> Law:
    def left(x: Any) -> Any:
        return m.exp((x - loc) / scale) / 2

    def right(x: Any) -> Any:
        return m.exp((loc - x) / scale) / 2

    return [
        Stretch(-m.inf, loc, lambda x: (x - loc) / scale - m.log(2 * scale), left, lambda x: 1 - left(x)),
        Stretch(loc, m.inf, lambda x: (loc - x) / scale - m.log(2 * scale), lambda x: 1 - right(x), right),
    ]


def gumbel(m: Any, loc: Any, scale: Any) -> Law:
    def cdf(x: Any) -> Any:
        return m.exp(-m.exp((loc - x) / scale))

    def log_pdf(x: Any) -> Any:
        return (loc - x) / scale - m.exp((loc - x) / scale) - m.log(scale)

    return [Stretch(-m.inf, m.inf, log_pdf, cdf, lambda x: 1 - cdf(x))]


def _powered(m: Any, scale: Any, power: Any, log_pdf: Formula, cdf: Formula, sf: Formula) -> Law:
    """The law of X, given that of Y = power × log(X/scale)."""

    def y(x: Any) -> Any:
        return power * (m.log(x) - m.log(scale))

    below, above = (cdf, sf) if float(power.evalf() if m is Exact else power) > 0 else (sf, cdf)
    return [
        Stretch(
            0,
            m.inf,
            lambda x: log_pdf(y(x)) + m.log(abs(power)) - m.log(x),
            lambda x: below(y(x)),
            lambda x: above(y(x)),
        )
    ]


def generalized_gamma(m: Any, shape: Any, scale: Any, power: Any) -> Law:
    return _powered(
        m,
        scale,
        power,
        lambda y: shape * y - m.exp(y) - m.loggamma(shape),
        lambda y: m.gamma_p(shape, m.exp(y)),
        lambda y: m.gamma_q(shape, m.exp(y)),
    )


def weibull(m: Any, shape: Any, scale: Any) -> Law:
    return _powered(
        m, scale, shape, lambda y: y - m.exp(y), lambda y: 1 - m.exp(-m.exp(y)), lambda y: m.exp(-m.exp(y))
    )


def gb2(m: Any, a: Any, b: Any, p: Any, q: Any) -> Law:
    return _powered(
        m,
        b,
        a,
        lambda y: p * y - (p + q) * m.log(1 + m.exp(y)) - _log_beta(m, p, q),
        lambda y: m.beta_i(p, q, 1 / (1 + m.exp(-y))),
        lambda y: m.beta_i(q, p, 1 / (1 + m.exp(y))),
    )


def singh_maddala(m: Any, a: Any, b: Any, q: Any) -> Law:
    def sf(y: Any) -> Any:
        return (1 + m.exp(y)) ** -q

    return _powered(m, b, a, lambda y: m.log(q) + y - (q + 1) * m.log(1 + m.exp(y)), lambda y: 1 - sf(y), sf)


def log_normal(m: Any, meanlog: Any, sdlog: Any) -> Law:
    return _powered(m, m.exp(meanlog), 1 / sdlog, *normal(m, 0, 1)[0][2:])


def pareto(m: Any, shape: Any, scale: Any) -> Law:
    (whole,) = _powered(m, scale, shape, lambda y: -y, lambda y: 1 - m.exp(-y), lambda y: m.exp(-y))
    return [whole._replace(low=scale)]


def inverse_gaussian(m: Any, mean: Any, shape: Any) -> Law:
    def tail(x: Any, side: int) -> Any:
        root = m.sqrt(shape) / m.sqrt(x)
        return m.normal(side * root * (x / mean - 1)) + side * m.exp(2 * shape / mean) * m.normal(
            -root * (x / mean + 1)
        )

    def log_pdf(x: Any) -> Any:
        return (m.log(shape / (2 * m.pi)) - 3 * m.log(x)) / 2 - shape * (x - mean) ** 2 / (2 * mean**2 * x)

    return [Stretch(0, m.inf, log_pdf, lambda x: tail(x, 1), lambda x: tail(x, -1))]


def _noncentral(m: Any, order: Any, a: Any, scale: Any, power: Any) -> Law:
    def log_pdf(y: Any) -> Any:
        bessel = m.log(m.besseli(order - 1, a * m.exp(y)))
        return (order + 1) * y - (order - 1) * m.log(a) - (a**2 + m.exp(2 * y)) / 2 + bessel

    return _powered(
        m,
        scale,
        power,
        log_pdf,
        lambda y: m.marcum_p(order, a, m.exp(y)),
        lambda y: m.marcum_q(order, a, m.exp(y)),
    )


def beta(m: Any, a: Any, b: Any) -> Law:
    def log_pdf(x: Any) -> Any:
        return (a - 1) * m.log(x) + (b - 1) * m.log(1 - x) - _log_beta(m, a, b)

    return [Stretch(0, 1, log_pdf, lambda x: m.beta_i(a, b, x), lambda x: m.beta_i(b, a, 1 - x))]


def kumaraswamy(m: Any, a: Any, b: Any) -> Law:
    def log_pdf(x: Any) -> Any:
        return m.log(a * b) + (a - 1) * m.log(x) + (b - 1) * m.log(1 - x**a)

    return [Stretch(0, 1, log_pdf, lambda x: 1 - (1 - x**a) ** b, lambda x: (1 - x**a) ** b)]


def uniform(m: Any, low: Any, high: Any) -> Law:
    width = high - low
    return [
        Stretch(low, high, lambda x: -m.log(width), lambda x: (x - low) / width, lambda x: (high - x) / width)
    ]


def triangular(m: Any, low: Any, mode: Any, high: Any) -> Law:
    def side(end: Any) -> tuple[Formula, Formula, Formula]:
        size = (high - low) * (mode - end)
        sign = 1 if end == low else -1
        return (
            lambda x: m.log(2 * (x - end) / size),
            lambda x: sign * (x - end) ** 2 / size,
            lambda x: 1 - sign * (x - end) ** 2 / size,
        )

    log_pdf, sf, cdf = side(high)
    return [Stretch(low, mode, *side(low)), Stretch(mode, high, log_pdf, cdf, sf)]


FAMILIES: dict[str, Callable[..., Law]] = {
    "Normal": normal,
    "Logistic": logistic,
    "Laplace": laplace,
    "Cauchy": cauchy,
    "Gumbel": gumbel,
    "StudentT": student_t,
    "Exponential": lambda m, scale: weibull(m, scale**0, scale),
    "Gamma": lambda m, shape, scale: generalized_gamma(m, shape, scale, scale**0),
    "ChiSquared": lambda m, df: generalized_gamma(m, df / 2, 2, df**0),
    "InverseGamma": lambda m, shape, scale: generalized_gamma(m, shape, scale, -(scale**0)),
    "Weibull": weibull,
    "Rayleigh": lambda m, scale: weibull(m, 2 * scale**0, m.sqrt(2) * scale),
    "HalfNormal": lambda m, scale: generalized_gamma(m, scale**0 / 2, m.sqrt(2) * scale, 2 * scale**0),
    "Nakagami": lambda m, shape, spread: generalized_gamma(m, shape, m.sqrt(spread / shape), 2 * shape**0),
    "Frechet": lambda m, shape, scale: weibull(m, -shape, scale),
    "GeneralizedGamma": generalized_gamma,
    "LogNormal": log_normal,
    "Pareto": pareto,
    "Lomax": lambda m, shape, scale: singh_maddala(m, scale**0, scale, shape),
    "LogLogistic": lambda m, shape, scale: singh_maddala(m, shape, scale, scale**0),
    "BetaPrime": lambda m, a, b: gb2(m, a**0, 1, a, b),
    "GB2": gb2,
    "SinghMaddala": singh_maddala,
    "Dagum": lambda m, a, b, p: singh_maddala(m, -a, b, p),
    "InverseGaussian": inverse_gaussian,
    "NoncentralChiSquared": lambda m, df, noncentrality: _noncentral(
        m, df / 2, m.sqrt(noncentrality), 1, df**0 / 2
    ),
    "Rice": lambda m, nu, scale: _noncentral(m, nu**0, nu / scale, scale, nu**0),
    "Uniform": uniform,
    "Beta": beta,
    "Kumaraswamy": kumaraswamy,
    "Triangular": triangular,
}


class Named(NamedTuple):
    """A family's name and the values of its parameters."""

    family: str
    values: tuple[Fraction, ...]

    def keywords(self) -> dict[str, Fraction]:
        return dict(zip(parameters_of(self.family), self.values, strict=True))

    def law(self, m: Any) -> Law:
        return FAMILIES[self.family](m, *(m.number(Fraction(value)) for value in self.values))

    def __str__(self) -> str:
        return f"{self.family}({', '.join(f'{name}={value}' for name, value in self.keywords().items())})"


def parameters_of(family: str) -> list[str]:
    return list(inspect.signature(FAMILIES[family]).parameters)[1:]
