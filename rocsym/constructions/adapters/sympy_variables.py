"""Laws of sympy.stats random variables."""

from collections.abc import Callable
from typing import Any

import sympy as sp

from rocsym.constructions.formulas import require_not_random
from rocsym.constructions.sums.laws import sum_of
from rocsym.constructions.transform import transform
from rocsym.constructions.typed import from_pdf
from rocsym.distributions.base import Law
from rocsym.distributions.families import bounded, detection, discrete, gamma_group, income, real_line
from rocsym.distributions.sample import Categorical
from rocsym.errors import ParameterError
from rocsym.symbolic.inputs import exact

_x = sp.Dummy("x")


def _typed(density: sp.Expr, low: sp.Expr | int = 0, high: sp.Expr | int = sp.oo) -> Law:
    return from_pdf(density, _x, (low, high), normalize=True)


# By the name of the class, with the arguments in SymPy's order.
_SYMPY: dict[str, Callable[..., Law]] = {
    "Normal": real_line.Normal,
    "Logistic": real_line.Logistic,
    "Laplace": real_line.Laplace,
    "Cauchy": real_line.Cauchy,
    "Gumbel": lambda scale, loc, minimum: (
        -real_line.Gumbel(-loc, scale) if minimum else real_line.Gumbel(loc, scale)
    ),
    "StudentT": real_line.StudentT,
    "Exponential": gamma_group.Exponential,
    "Gamma": lambda shape, scale: gamma_group.Gamma(shape, scale=scale),
    "ChiSquared": gamma_group.ChiSquared,
    "GammaInverse": gamma_group.InverseGamma,
    "Weibull": lambda scale, shape: gamma_group.Weibull(shape, scale),
    "Rayleigh": gamma_group.Rayleigh,
    "Nakagami": gamma_group.Nakagami,
    "Frechet": lambda shape, scale, low: gamma_group.Frechet(shape, scale) + low,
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
    "UniformSum": lambda n: sum_of(bounded.Uniform(0, 1), copies=n),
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
