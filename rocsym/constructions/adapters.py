"""Laws from scipy.stats and sympy.stats. Only their parameters are read; the formulas are rocsym's own."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from rocsym.constructions.formulas import require_not_random
from rocsym.constructions.transform import transform
from rocsym.constructions.typed import from_pdf
from rocsym.distributions.base import Law
from rocsym.distributions.families import bounded, detection, discrete, gamma_group, income, real_line
from rocsym.distributions.sample import Categorical
from rocsym.errors import ParameterError
from rocsym.symbolic.inputs import exact

_x = sp.Dummy("x")
_HALF = sp.S.Half


def _typed(density: sp.Expr, low: sp.Expr | int = 0, high: sp.Expr | int = sp.oo) -> Law:
    return from_pdf(density, _x, (low, high), normalize=True)


def _scaled(law: Law, scale: sp.Expr) -> Law:
    return law if scale == 1 else transform(law, scale * _x, _x)


# These take the shapes, then loc and scale.
_SCIPY_LOCATED: dict[str, Callable[..., Law]] = {
    "norm": real_line.Normal,
    "logistic": real_line.Logistic,
    "laplace": real_line.Laplace,
    "cauchy": real_line.Cauchy,
    "gumbel_r": real_line.Gumbel,
    "gumbel_l": lambda loc, scale: transform(real_line.Gumbel(-loc, scale), -_x, _x),
    "t": real_line.StudentT,
    "uniform": lambda loc, scale: bounded.Uniform(loc, loc + scale),
    "triang": lambda c, loc, scale: bounded.Triangular(loc, loc + c * scale, loc + scale),
}

# These take the shapes, then scale.
_SCIPY_SCALED: dict[str, Callable[..., Law]] = {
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
    "ncx2": lambda df, nc, scale: _scaled(detection.NoncentralChiSquared(df, nc), scale),
    "rice": lambda b, scale: detection.Rice(b * scale, scale),
    "beta": lambda a, b, scale: _scaled(bounded.Beta(a, b), scale),
    "powerlaw": lambda a, scale: _scaled(bounded.Beta(a, 1), scale),
    "arcsine": lambda scale: _scaled(bounded.Beta(_HALF, _HALF), scale),
    "gompertz": lambda c, scale: _typed(sp.exp(_x / scale - c * sp.exp(_x / scale))),
    "halfcauchy": lambda scale: income.GB2(2, scale, _HALF, _HALF),
}


_MOST_VALUES = 100_000
_MOST_UNIFORMS = 20


def _equally_likely(low: sp.Expr, stop: sp.Expr) -> Law:
    if not (low.is_Integer and stop.is_Integer and 0 < stop - low <= _MOST_VALUES):
        raise ParameterError(
            f"a discrete uniform law needs whole ends, and from 1 to {_MOST_VALUES:,} values"
        )
    return Categorical(dict.fromkeys(range(low, stop), 1))


# These take the shapes alone.
_SCIPY_DISCRETE: dict[str, Callable[..., Law]] = {
    "bernoulli": discrete.Bernoulli,
    "binom": discrete.Binomial,
    "poisson": discrete.Poisson,
    "geom": discrete.Geometric,
    "nbinom": discrete.NegativeBinomial,
    "randint": _equally_likely,
}


def from_scipy(law: Any) -> Law:
    """The rocsym law that equals a frozen `scipy.stats` one, with its `loc` and `scale`.

    >>> from scipy import stats
    >>> from_scipy(stats.gamma(2, scale=0.5))
    Gamma(shape=2, rate=2)
    """
    family = getattr(law, "dist", None)
    if not type(family).__module__.startswith("scipy.stats") or family is None:
        raise ParameterError(
            "from_scipy needs a frozen scipy.stats law, with its parameters, such as stats.norm(0, 1)"
        )
    name = family.name
    if name not in _SCIPY_LOCATED | _SCIPY_SCALED | _SCIPY_DISCRETE:
        raise ParameterError(
            f"rocsym has no twin of scipy.stats.{name}; type its density with from_pdf, or use Categorical"
        )
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = {"loc": 0, "scale": 1, **dict(zip(names, law.args, strict=False)), **law.kwds}
    *shapes, loc, scale = (exact(given[each], f"{each} of scipy.stats.{name}") for each in names)
    if not scale.is_positive:
        raise ParameterError(f"scale of scipy.stats.{name} must be positive, not {scale}")
    if name in _SCIPY_LOCATED:
        return _SCIPY_LOCATED[name](*shapes, loc, scale)
    scaled = (
        _SCIPY_DISCRETE[name](*shapes) if name in _SCIPY_DISCRETE else _SCIPY_SCALED[name](*shapes, scale)
    )
    return scaled if loc == 0 else transform(scaled, _x + loc, _x)


def _sum_of_uniforms(n: sp.Expr) -> Law:
    """The law of Irwin and Hall."""
    if not n.is_Integer or n > _MOST_UNIFORMS:
        raise ParameterError(f"a sum of uniform variables needs a number of terms, up to {_MOST_UNIFORMS}")
    terms = ((-1) ** k * sp.binomial(n, k) * (_x - k) ** (n - 1) * sp.Heaviside(_x - k) for k in range(n))
    return _typed(sp.Add(*terms), 0, n)


# By the name of the class, with the arguments in SymPy's order.
_SYMPY: dict[str, Callable[..., Law]] = {
    "Normal": real_line.Normal,
    "Logistic": real_line.Logistic,
    "Laplace": real_line.Laplace,
    "Cauchy": real_line.Cauchy,
    "Gumbel": lambda scale, loc, minimum: _SCIPY_LOCATED["gumbel_l" if minimum else "gumbel_r"](loc, scale),
    "StudentT": real_line.StudentT,
    "Exponential": gamma_group.Exponential,
    "Gamma": lambda shape, scale: gamma_group.Gamma(shape, scale=scale),
    "ChiSquared": gamma_group.ChiSquared,
    "GammaInverse": gamma_group.InverseGamma,
    "Weibull": lambda scale, shape: gamma_group.Weibull(shape, scale),
    "Rayleigh": gamma_group.Rayleigh,
    "Nakagami": gamma_group.Nakagami,
    "Frechet": lambda shape, scale, low: (
        gamma_group.Frechet(shape, scale)
        if low == 0
        else transform(gamma_group.Frechet(shape, scale), _x + low, _x)
    ),
    "LogNormal": income.LogNormal,
    "Pareto": lambda scale, shape: income.Pareto(shape, scale),
    "Lomax": income.Lomax,
    "LogLogistic": lambda scale, shape: income.LogLogistic(shape, scale),
    "BetaPrime": income.BetaPrime,
    "Dagum": lambda p, a, b: income.Dagum(a, b, p),
    "GaussianInverse": detection.InverseGaussian,
    "Uniform": bounded.Uniform,
    "Beta": bounded.Beta,
    "Kumaraswamy": bounded.Kumaraswamy,
    "Triangular": lambda low, high, mode: bounded.Triangular(low, mode, high),
    # SymPy gives the first a wrong support, and the others a density with a sum in it.
    "Davis": lambda b, n, low: _typed((_x - low) ** (-1 - n) / (sp.exp(b / (_x - low)) - 1), low),
    "BetaNoncentral": lambda a, b, shift: _typed(
        _x ** (a - 1) * (1 - _x) ** (b - 1) * sp.hyper([a + b], [a], shift * _x / 2), 0, 1
    ),
    "UniformSum": _sum_of_uniforms,
    "Poisson": discrete.Poisson,
    "Geometric": discrete.Geometric,
    "NegativeBinomial": discrete.NegativeBinomial,
    "Bernoulli": lambda p, success, failure: _rescored(discrete.Bernoulli(p), 1, success, failure),
    "Binomial": lambda n, p, success, failure: _rescored(discrete.Binomial(n, p), n, success, failure),
}


def _rescored(law: Law, trials: sp.Expr | int, success: sp.Expr, failure: sp.Expr) -> Law:
    return law if (success, failure) == (1, 0) else transform(law, success * _x + failure * (trials - _x), _x)


def from_sympy(variable: Any) -> Law:
    """The law of a `sympy.stats` random variable, or of a function of one.

    >>> from sympy import stats
    >>> from_sympy(stats.Weibull("W", 2, 3))
    Weibull(shape=3, scale=2)
    """
    # These are slow to import, and seldom needed.
    from sympy.stats.frv_types import SingleFiniteDistribution
    from sympy.stats.rv import RandomSymbol

    random = variable.atoms(RandomSymbol) if isinstance(variable, sp.Expr) else set()
    if random:
        # An Expectation or the like is a constant, though it holds the variable.
        require_not_random(variable, "the expression", RandomSymbol)
    if len(random) != 1:
        raise ParameterError(
            "from_sympy needs one sympy.stats random variable, such as stats.Normal('X', 0, 1)"
        )
    (symbol,) = random
    if variable != symbol:
        # SymPy has simplified the function by what the variable's own symbol assumes.
        marker = sp.Dummy(symbol.name, **symbol.symbol.assumptions0)
        return transform(from_sympy(symbol), variable.xreplace({symbol: marker}), marker)
    distribution = getattr(symbol.pspace, "distribution", None)
    name = type(distribution).__name__.removesuffix("Distribution")
    if distribution is not None:
        # Floats are made exact first: rounded within a density, they would leave it a mass that is not 1.
        distribution = distribution.xreplace(
            {each: exact(each, "a parameter") for each in distribution.atoms(sp.Float)}
        )
    if name in _SYMPY:
        return _SYMPY[name](*distribution.args)  # type: ignore[union-attr]
    if isinstance(distribution, SingleFiniteDistribution) and not distribution.is_symbolic:
        return Categorical(dict(distribution.dict))
    if distribution is None or not isinstance(getattr(distribution, "set", None), sp.Interval):
        raise ParameterError(
            f"rocsym has no twin of sympy.stats.{name}, and it has no density on an interval"
        )
    return from_pdf(distribution.pdf(_x), _x, distribution.set)
