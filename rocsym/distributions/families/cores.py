"""The laws that many families are a monotone image of."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_positive
from rocsym.algebra.variables import X
from rocsym.distributions.pieces import Piece
from rocsym.special import BetaI, GammaP, GammaQ, NormalCDF
from rocsym.special.normal import normal_density

ZERO, ONE = sp.S.Zero, sp.S.One


def normal_image(z: sp.Expr, slope: sp.Expr, low: sp.Expr) -> list[Piece]:
    """The law under which z, a rising function of X with this slope, is standard normal."""
    return [Piece(low, sp.oo, normal_density(z) * slope, NormalCDF(z), NormalCDF(-z))]


def gamma_power(shape: sp.Expr, scale: sp.Expr, power: sp.Expr) -> list[Piece]:
    """The law under which (X/scale)^power is a gamma variable of rate 1."""
    z, rises = (X / scale) ** power, is_positive(power)
    height = (power if rises else -power) / (scale * safe.gamma(shape))
    tails = (1 - sp.exp(-z), sp.exp(-z)) if shape == 1 else (GammaP(shape, z), GammaQ(shape, z))
    return [
        Piece(
            ZERO,
            sp.oo,
            height * (X / scale) ** (shape * power - 1) * sp.exp(-z),
            *tails[:: 1 if rises else -1],
        )
    ]


def beta_prime_power(a: sp.Expr, b: sp.Expr, p: sp.Expr, q: sp.Expr) -> list[Piece]:
    """The law under which (X/b)^a is the odds of a Beta(p, q) variable."""
    odds = (X / b) ** a
    density = a / (b * safe.beta(p, q)) * (X / b) ** (a * p - 1) * (1 + odds) ** (-p - q)
    if p == 1:
        sf = (1 + odds) ** -q
        return [Piece(ZERO, sp.oo, a * q / b * (X / b) ** (a - 1) * (1 + odds) ** (-1 - q), 1 - sf, sf)]
    inverse_odds = (X / b) ** -a
    if q == 1:
        cdf = (1 + inverse_odds) ** -p
        return [Piece(ZERO, sp.oo, a * p / b * (X / b) ** (a * p - 1) * (1 + odds) ** (-p - 1), cdf, 1 - cdf)]
    return [Piece(ZERO, sp.oo, density, BetaI(p, q, 1 / (1 + inverse_odds)), BetaI(q, p, 1 / (1 + odds)))]
