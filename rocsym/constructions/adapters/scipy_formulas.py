"""SciPy's continuous laws that are no family here, by their formulas at loc = 0 and scale = 1.

Each takes SciPy's shapes, in its order.
"""

from collections.abc import Callable
from typing import TypeAlias

import sympy as sp
from sympy import atan, cos, exp, log, oo, pi, sin, sqrt

from rocsym.algebra import safe
from rocsym.algebra.cases import between, is_positive, is_zero
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.distributions.families.bounded import Beta
from rocsym.distributions.families.cores import ONE, ZERO, beta_prime_power, gamma_power
from rocsym.distributions.families.detection import InverseGaussian
from rocsym.distributions.families.real_line import Normal, StudentT
from rocsym.distributions.pieces import Piece, mixed_pieces
from rocsym.special import BetaI, BivariateNormalCDF, GammaP
from rocsym.special import NormalCDF as Phi
from rocsym.special.normal import normal_density

Pieces = list[Piece]
End: TypeAlias = sp.Expr | int
HALF = sp.S.Half
NORMAL = Normal.formulas(ZERO, ONE)


def pdf(density: sp.Expr, low: End = -oo, high: End = oo, *tails: sp.Expr) -> Pieces:
    """The cdf and the sf may follow; without them they are found by integration."""
    return [Piece(*(safe.hold_awkward(sp.S(each)) for each in (low, high, density, *tails)))]


def cdf(below: sp.Expr, low: End = -oo, high: End = oo) -> Pieces:
    return pdf(_slope(below, low, high), low, high, below, 1 - below)


def sf(above: sp.Expr, low: End = -oo, high: End = oo) -> Pieces:
    return cdf(1 - above, low, high)


def image(z: sp.Expr, law: Pieces, low: End = -oo, high: End = oo, trend: int = 1) -> Pieces:
    """The law under which z, a function of X that rises (1) or falls (-1), has that law of one piece."""
    density, *tails = (safe.replace(each, {X: z}) for each in (law[0].density, law[0].cdf, law[0].sf))
    return pdf(density * _slope(trend * z, low, high), low, high, *tails[::trend])


def _slope(function: sp.Expr, low: End, high: End) -> sp.Expr:
    with between(X, sp.S(low), sp.S(high)):
        return tidy(safe.hold_awkward(function).diff(X))


def mixed(*parts: tuple[sp.Expr, Pieces]) -> Pieces:
    """In proportion to the weights."""
    total = sp.Add(*(weight for weight, _ in parts))
    return mixed_pieces([(weight / total, law) for weight, law in parts])


def two_sided(size: Pieces, left: sp.Expr = ONE, right: sp.Expr = ONE) -> Pieces:
    """A law of positive values and its mirror image, stretched by these factors, with one height at 0."""
    return mixed((left, image(-X / left, size, -oo, 0, trend=-1)), (right, image(X / right, size, 0)))


def _decay(rate: sp.Expr, z: sp.Expr) -> sp.Expr:
    """(1 - rate·z)^(1/rate), and its limit at rate = 0."""
    return exp(-z) if is_zero(rate) else (1 - rate * z) ** safe.hold_awkward(1 / rate)


def _kappa(h: sp.Expr, k: sp.Expr) -> Pieces:
    """Hosking's law of four parameters, IBM Journal of Research and Development 38 (1994)."""
    if is_positive(h):
        low = log(h) if is_zero(k) else (1 - safe.power(h, -k)) / k
    else:
        low = 1 / k if is_positive(-k) else -oo
    return cdf(_decay(h, _decay(k, X)), low, 1 / k if is_positive(k) else oo)


def _normal_plus_exponential(mean: sp.Expr) -> Pieces:
    delayed = exp(1 / (2 * mean**2) - X / mean) * Phi(X - 1 / mean)
    return pdf(delayed / mean, -oo, oo, Phi(X) - delayed, Phi(-X) + delayed)


def _hyperbolic(p: sp.Expr, a: sp.Expr, b: sp.Expr) -> Pieces:
    gap, radius = sqrt(a**2 - b**2), sqrt(1 + X**2)
    height = 2 ** (p + 1) / safe.gamma(-p) if is_zero(a**2 - b**2) else gap**p / sp.besselk(p, gap)
    return pdf(
        height * (radius / a) ** (p - HALF) * sp.besselk(p - HALF, a * radius) * exp(b * X) / sqrt(2 * pi)
    )


def _noncentral_f(first: sp.Expr, second: sp.Expr, shift: sp.Expr) -> Pieces:
    (central,) = beta_prime_power(ONE, second / first, first / 2, second / 2)
    series = sp.hyper([(first + second) / 2], [first / 2], shift * first * X / (2 * (second + first * X)))
    return [central] if is_zero(shift) else pdf(central.density * exp(-shift / 2) * series, 0)


def _noncentral_t(df: sp.Expr, shift: sp.Expr) -> Pieces:
    (central,), w, a = StudentT.formulas(df, ZERO, ONE), shift * X / sqrt(2 * (df + X**2)), (df + 1) / 2
    odd = 2 * w * safe.gamma(a + HALF) / safe.gamma(a) * sp.hyper([a + HALF], [3 * HALF], w**2)
    series = sp.hyper([a], [HALF], w**2) + odd
    return [central] if is_zero(shift) else pdf(central.density * exp(-(shift**2) / 2) * series)


def _skew_t(a: sp.Expr, b: sp.Expr) -> Pieces:
    """Jones and Faddy's law, under which `share` is a beta variable."""
    share = (1 + X / sqrt(a + b + X**2)) / 2
    density = 4 * share ** (a + HALF) * (1 - share) ** (b + HALF) / (sqrt(a + b) * safe.beta(a, b))
    return pdf(density, -oo, oo, BetaI(a, b, share), BetaI(b, a, 1 - share))


def _wrapped_cauchy(c: sp.Expr) -> Pieces:
    below = X / (2 * pi) + atan(c * sin(X) / (1 - c * cos(X))) / pi
    return pdf((1 - c**2) / (2 * pi * (1 + c**2 - 2 * c * cos(X))), 0, 2 * pi, below, 1 - below)


FORMULAS: dict[str, Callable[..., Pieces]] = {
    "alpha": lambda a: cdf(Phi(a - 1 / X) / Phi(a), 0),
    "anglit": lambda: cdf((1 + sin(2 * X)) / 2, -pi / 4, pi / 4),
    "argus": lambda chi: sf(GammaP(3 * HALF, chi**2 * (1 - X**2) / 2) / GammaP(3 * HALF, chi**2 / 2), 0, 1),
    "bradford": lambda c: cdf(log(1 + c * X) / log(1 + c), 0, 1),
    "cosine": lambda: cdf((pi + X + sin(X)) / (2 * pi), -pi, pi),
    "crystalball": lambda b, m: mixed(
        (m * normal_density(b) / (b * (m - 1)), cdf((1 - b * (X + b) / m) ** (1 - m), -oo, -b)),
        (Phi(b), sf(Phi(-X) / Phi(b), -b)),
    ),
    "dgamma": lambda a: two_sided(gamma_power(a, ONE, ONE)),
    "dpareto_lognorm": lambda u, s, a, b: mixed(
        (b, image((log(X) - u) / s, _normal_plus_exponential(1 / (a * s)), 0)),
        (a, image((u - log(X)) / s, _normal_plus_exponential(1 / (b * s)), 0, trend=-1)),
    ),
    "dweibull": lambda c: two_sided(gamma_power(ONE, ONE, c)),
    "exponnorm": _normal_plus_exponential,
    "exponpow": lambda b: sf(exp(1 - exp(X**b)), 0),
    "exponweib": lambda a, c: cdf((1 - exp(-(X**c))) ** a, 0),
    "fatiguelife": lambda c: image((sqrt(X) - 1 / sqrt(X)) / c, NORMAL, 0),
    "gausshyper": lambda a, b, c, z: pdf(
        Beta.formulas(a, b)[0].density * (1 + z * X) ** -c / sp.hyper([c, a], [a + b], -z), 0, 1
    ),
    "genexpon": lambda a, b, c: sf(exp(b * (1 - exp(-c * X)) / c - (a + b) * X), 0),
    "genextreme": lambda c: _kappa(ZERO, c),
    "genhalflogistic": lambda c: sf(2 * _decay(c, X) / (1 + _decay(c, X)), 0, 1 / c),
    "genhyperbolic": _hyperbolic,
    "geninvgauss": lambda p, b: pdf(X ** (p - 1) * exp(-b * (X + 1 / X) / 2) / (2 * sp.besselk(p, b)), 0),
    "genlogistic": lambda c: cdf((1 + exp(-X)) ** -c),
    "gennorm": lambda power: two_sided(gamma_power(1 / power, ONE, power)),
    "genpareto": lambda c: _kappa(ONE, -c),
    "gompertz": lambda c: sf(exp(c - c * exp(X)), 0),
    "halflogistic": lambda: sf(2 / (1 + exp(X)), 0),
    "hypsecant": lambda: pdf(
        2 * exp(X) / (pi * (1 + exp(2 * X))), -oo, oo, 2 * atan(exp(X)) / pi, 2 * atan(exp(-X)) / pi
    ),
    "jf_skew_t": _skew_t,
    "johnsonsb": lambda a, b: image(a + b * log(X / (1 - X)), NORMAL, 0, 1),
    "johnsonsu": lambda a, b: image(a + b * sp.asinh(X), NORMAL),
    "kappa4": _kappa,
    "laplace_asymmetric": lambda kappa: two_sided(gamma_power(ONE, ONE, ONE), kappa, 1 / kappa),
    "loggamma": lambda c: image(exp(X), gamma_power(c, ONE, ONE)),
    "loglaplace": lambda c: mixed((ONE, cdf(X**c, 0, 1)), (ONE, sf(X**-c, 1))),
    "loguniform": lambda a, b: cdf(log(X / a) / log(b / a), a, b),
    "moyal": lambda: image(exp(-X), gamma_power(HALF, 2 * ONE, ONE), trend=-1),
    "ncf": _noncentral_f,
    "nct": _noncentral_t,
    "norminvgauss": lambda a, b: _hyperbolic(-HALF, a, b),
    "powerlognorm": lambda c, s: sf(Phi(-log(X) / s) ** c, 0),
    "powernorm": lambda c: sf(Phi(-X) ** c),
    "recipinvgauss": lambda mu: image(1 / X, InverseGaussian.formulas(mu, ONE), 0, trend=-1),
    "reciprocal": lambda a, b: FORMULAS["loguniform"](a, b),
    "rel_breitwigner": lambda rho: pdf(
        2
        * rho
        * sqrt(2 * rho * (rho**2 + 1) / (rho + sqrt(rho**2 + 1)))
        / (pi * ((X**2 - rho**2) ** 2 + rho**2)),
        0,
    ),
    "skewcauchy": lambda a: two_sided(cdf(2 * atan(X) / pi, 0), 1 - a, 1 + a),
    "skewnorm": lambda a: pdf(
        2 * normal_density(X) * Phi(a * X),
        -oo,
        oo,
        *(2 * BivariateNormalCDF(side * X, 0, -side * a / sqrt(1 + a**2)) for side in (1, -1)),
    ),
    "truncpareto": lambda b, c: cdf((1 - X**-b) / (1 - safe.power(c, -b)), 1, c),
    # SciPy repeats this density along the line. Its cdf runs from 0 to 1 on the turn around loc.
    "vonmises": lambda kappa: FORMULAS["vonmises_line"](kappa),
    "vonmises_line": lambda kappa: pdf(exp(kappa * cos(X)) / (2 * pi * sp.besseli(0, kappa)), -pi, pi),
    "wrapcauchy": _wrapped_cauchy,
}
