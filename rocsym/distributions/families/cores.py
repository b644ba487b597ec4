"""The laws that many families are a monotone image of."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_positive
from rocsym.algebra.ordinary import difference, product, quotient, raised, total
from rocsym.algebra.variables import X
from rocsym.distributions.base import Array
from rocsym.distributions.family import Family
from rocsym.distributions.pieces import Piece
from rocsym.special import BetaI, GammaP, GammaQ, NormalCDF

ZERO, ONE = sp.S.Zero, sp.S.One
_NORMAL_PEAK = 1 / sp.sqrt(2 * sp.pi)


def normal_image(z: sp.Expr, slope: sp.Expr, low: sp.Expr) -> list[Piece]:
    """The law under which z, a rising function of X with this slope, is standard normal."""
    density = product(safe.exp(product(-sp.S.Half, safe.power(z, 2))), _NORMAL_PEAK, slope)
    return [Piece(low, sp.oo, density, NormalCDF(z), NormalCDF(-z))]


def gamma_power(shape: sp.Expr, scale: sp.Expr, power: sp.Expr) -> list[Piece]:
    """The law under which (X/scale)^power is a gamma variable of rate 1."""
    z, rises = safe.power(X / scale, power), is_positive(power)
    height = (power if rises else -power) / (scale * safe.gamma(shape))
    decay = safe.exp(-z)
    density = product(product(height, safe.power(X / scale, shape * power - 1)), decay)
    tails = (difference(ONE, decay), decay) if shape == 1 else (GammaP(shape, z), GammaQ(shape, z))
    return [Piece(ZERO, sp.oo, density, *tails[:: 1 if rises else -1])]


def beta_prime_power(a: sp.Expr, b: sp.Expr, p: sp.Expr, q: sp.Expr) -> list[Piece]:
    """The law under which (X/b)^a is the odds of a Beta(p, q) variable."""
    above, below = (total(ONE, raised(X / b, each)) for each in (a, -a))  # 1 + odds and 1 + 1/odds
    height = a * p * q / b if 1 in (p, q) else quotient(a, product(b, safe.beta(p, q)))
    density = product(product(height, raised(X / b, a * p - 1)), raised(above, -p - q))
    if p == 1:
        return [Piece(ZERO, sp.oo, density, difference(ONE, sf := raised(above, -q)), sf)]
    if q == 1:
        return [Piece(ZERO, sp.oo, density, cdf := raised(below, -p), difference(ONE, cdf))]
    return [Piece(ZERO, sp.oo, density, BetaI(p, q, quotient(ONE, below)), BetaI(q, p, quotient(ONE, above)))]


def _root(rng: Array, size: int, shape: Array, power: Array) -> Array:
    """Draws of a gamma variable to the power 1/`power`."""
    if not isinstance(shape, float) or shape < 0.1:  # the variable may underflow where its root does not
        return rng.standard_gamma(shape + 1, size) ** (1 / power) * rng.random(size) ** (1 / (shape * power))
    draws = rng.standard_normal(size) ** 2 / 2 if shape == 0.5 else rng.standard_gamma(shape, size)
    return draws ** (1 / power)


class GammaPower(Family):
    """A family whose `core` gives the arguments of `gamma_power`."""

    formulas = classmethod(lambda cls, **values: gamma_power(*cls.core(**values)))
    generator = staticmethod(lambda rng, n, shape, scale, power: scale * _root(rng, n, shape, power))


class BetaPrimePower(Family):
    """A family whose `core` gives the arguments of `beta_prime_power`."""

    formulas = classmethod(lambda cls, **values: beta_prime_power(*cls.core(**values)))

    @staticmethod
    def generator(rng: Array, size: int, a: Array, b: Array, p: Array, q: Array) -> Array:
        if q.size == p.size == 1 and 1 in (p, q) and p * q > 0.1:  # the quantile is a power, which is quicker
            return b * (rng.random(size) ** (-1 / (p * q)) - 1) ** (1 / a if p == 1 else -1 / a)
        return b * _root(rng, size, p, a) / _root(rng, size, q, a)
