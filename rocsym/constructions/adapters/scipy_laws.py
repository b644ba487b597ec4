"""SciPy's laws that are families here, or are built from families. Each takes SciPy's shapes, in its order."""

from collections.abc import Callable

import sympy as sp

from rocsym.algebra import safe
from rocsym.constructions.mixture import Mixture
from rocsym.constructions.sums.laws import sum_of
from rocsym.constructions.transform import transform
from rocsym.constructions.truncation import truncated
from rocsym.distributions.base import Distribution
from rocsym.distributions.families import bounded, detection, discrete, gamma_group, income, real_line
from rocsym.distributions.sample import Categorical
from rocsym.errors import ParameterError

_x = sp.Dummy("x")
_HALF = sp.S.Half
_MOST_VALUES = 100_000


def _equally_likely(low: sp.Expr, stop: sp.Expr) -> Distribution:
    if not (low.is_Integer and stop.is_Integer and 0 < stop - low <= _MOST_VALUES):
        raise ParameterError(
            f"a discrete uniform law needs whole ends, and from 1 to {_MOST_VALUES:,} values"
        )
    return Categorical(dict.fromkeys(range(low, stop), 1))


def _trapezoid(left: sp.Expr, right: sp.Expr) -> Distribution:
    parts = (
        (left, bounded.Triangular, (0, left, left)),
        (2 * (right - left), bounded.Uniform, (left, right)),
        (1 - right, bounded.Triangular, (right, right, 1)),
    )
    return Mixture((area, family(*corners)) for area, family, corners in parts if area != 0)


# These take the shapes, then loc and scale.
LOCATED: dict[str, Callable[..., Distribution]] = {
    "norm": real_line.Normal,
    "logistic": real_line.Logistic,
    "laplace": real_line.Laplace,
    "cauchy": real_line.Cauchy,
    "gumbel_r": real_line.Gumbel,
    "gumbel_l": lambda loc, scale: -real_line.Gumbel(-loc, scale),
    "t": lambda df, *place: real_line.Normal(*place) if df == sp.oo else real_line.StudentT(df, *place),
    "uniform": lambda loc, scale: bounded.Uniform(loc, loc + scale),
    "triang": lambda c, loc, scale: bounded.Triangular(loc, loc + c * scale, loc + scale),
}

# These take the shapes, then scale.
SCALED: dict[str, Callable[..., Distribution]] = {
    "expon": lambda scale: gamma_group.Exponential(scale=scale),
    "gamma": lambda a, scale: gamma_group.Gamma(a, scale=scale),
    "erlang": lambda a, scale: gamma_group.Gamma(a, scale=scale),
    "chi2": lambda df, scale: (
        gamma_group.ChiSquared(df) if scale == 1 else gamma_group.Gamma(df / 2, scale=2 * scale)
    ),
    "chi": lambda df, scale: gamma_group.Nakagami(df / 2, df * scale**2),
    "maxwell": lambda scale: gamma_group.Nakagami(3 * _HALF, 3 * scale**2),
    "invgamma": gamma_group.InverseGamma,
    "levy": lambda scale: gamma_group.InverseGamma(_HALF, scale / 2),
    "weibull_min": gamma_group.Weibull,
    "rayleigh": gamma_group.Rayleigh,
    "halfnorm": gamma_group.HalfNormal,
    "nakagami": lambda nu, scale: gamma_group.Nakagami(nu, scale**2),
    "invweibull": gamma_group.Frechet,
    "gengamma": lambda a, c, scale: (
        transform(gamma_group.GeneralizedGamma(a, 1 / scale, -c), 1 / _x, _x)
        if c.is_negative
        else gamma_group.GeneralizedGamma(a, scale, c)
    ),
    "lognorm": lambda s, scale: income.LogNormal(sp.log(scale), s),
    "pareto": income.Pareto,
    "lomax": income.Lomax,
    "fisk": income.LogLogistic,
    "betaprime": lambda a, b, scale: income.BetaPrime(a, b) if scale == 1 else income.GB2(1, scale, a, b),
    "f": lambda first, second, scale: income.GB2(1, scale * second / first, first / 2, second / 2),
    "burr12": lambda c, d, scale: income.SinghMaddala(c, scale, d),
    "burr": lambda c, d, scale: income.Dagum(c, scale, d),
    "invgauss": lambda mu, scale: detection.InverseGaussian(mu * scale, scale),
    "wald": lambda scale: detection.InverseGaussian(scale, scale),
    "rice": lambda b, scale: detection.Rice(b * scale, scale),
    "gibrat": lambda scale: income.LogNormal(sp.log(scale), 1),
    "halfgennorm": lambda power, scale: gamma_group.GeneralizedGamma(1 / power, scale, power),
    "kappa3": lambda a, scale: income.Dagum(a, scale * safe.power(a, 1 / a), 1 / a),
    "mielke": lambda k, s, scale: income.Dagum(s, scale, k / s),
    "levy_l": lambda scale: -gamma_group.InverseGamma(_HALF, scale / 2),
    "weibull_max": lambda c, scale: -gamma_group.Weibull(c, scale),
    "halfcauchy": lambda scale: income.GB2(2, scale, _HALF, _HALF),
}

# These take the shapes alone.
STANDARD: dict[str, Callable[..., Distribution]] = {
    "ncx2": detection.NoncentralChiSquared,
    "beta": bounded.Beta,
    "powerlaw": lambda a: bounded.Beta(a, 1),
    "arcsine": lambda: bounded.Beta(_HALF, _HALF),
    "rdist": lambda c: 2 * bounded.Beta(c / 2, c / 2) - 1,
    "semicircular": lambda: 2 * bounded.Beta(3 * _HALF, 3 * _HALF) - 1,
    "trapezoid": _trapezoid,
    "pearson3": lambda skew: (
        real_line.Normal(0, 1) if skew == 0 else gamma_group.Gamma(4 / skew**2, rate=1) * skew / 2 - 2 / skew
    ),
    "foldnorm": lambda c: transform(real_line.Normal(c, 1), abs(_x), _x),
    "foldcauchy": lambda c: transform(real_line.Cauchy(c, 1), abs(_x), _x),
    "tukeylambda": lambda power: (
        real_line.Logistic(0, 1)
        if power == 0
        else transform(bounded.Uniform(0, 1), (_x**power - (1 - _x) ** power) / power, _x)
    ),
    "truncnorm": lambda low, high: truncated(real_line.Normal(0, 1), low, high),
    "truncexpon": lambda high: truncated(gamma_group.Exponential(1), 0, high),
    "truncweibull_min": lambda c, low, high: truncated(gamma_group.Weibull(c, 1), low, high),
    "irwinhall": lambda n: sum_of(bounded.Uniform(0, 1), copies=n),
    "bernoulli": discrete.Bernoulli,
    "binom": discrete.Binomial,
    "poisson": discrete.Poisson,
    "geom": discrete.Geometric,
    "nbinom": discrete.NegativeBinomial,
    "randint": _equally_likely,
    "skellam": lambda first, second: sum_of(discrete.Poisson(first), -discrete.Poisson(second)),
    "poisson_binom": lambda *chances: sum_of(*map(discrete.Bernoulli, chances)),
    "planck": lambda rate: discrete.NegativeBinomial(1, 1 - sp.exp(-rate)),
}
