"""Families on the whole real line."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.ordinary import product, quotient, total
from rocsym.algebra.variables import X
from rocsym.distributions.families.cores import ONE, normal_image
from rocsym.distributions.family import POSITIVE, REAL, Family, Parameter
from rocsym.distributions.pieces import Piece
from rocsym.special import StudentCDF

HALF = sp.S.Half


class Normal(Family):
    """The normal law. Its second parameter is the standard deviation, not the variance."""

    parameters = (Parameter("mean", REAL), Parameter("sd", POSITIVE))
    generator = staticmethod(lambda rng, size, mean, sd: rng.normal(mean, sd, size))

    @staticmethod
    def formulas(mean: sp.Expr, sd: sp.Expr) -> list[Piece]:
        return normal_image((X - mean) / sd, 1 / sd, -sp.oo)


class Logistic(Family):
    """The law with distribution function 1/(1 + exp(-(x - loc)/scale))."""

    parameters = (Parameter("loc", REAL), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, size, loc, scale: rng.logistic(loc, scale, size))

    @staticmethod
    def formulas(loc: sp.Expr, scale: sp.Expr) -> list[Piece]:
        z = quotient(X - loc, scale)
        cdf, sf = (safe.power(total(ONE, safe.exp(each)), -1) for each in (-z, z))
        return [Piece(-sp.oo, sp.oo, product(safe.exp(z), safe.power(sf, 2), 1 / scale), cdf, sf)]


class Laplace(Family):
    """The double exponential law, with density exp(-|x - loc|/scale)/(2 scale)."""

    parameters = (Parameter("loc", REAL), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, size, loc, scale: rng.laplace(loc, scale, size))

    @staticmethod
    def formulas(loc: sp.Expr, scale: sp.Expr) -> list[Piece]:
        left, right = sp.exp((X - loc) / scale) / 2, sp.exp((loc - X) / scale) / 2
        return [
            Piece(-sp.oo, loc, left / scale, left, 1 - left, above=HALF),
            Piece(loc, sp.oo, right / scale, 1 - right, right, below=HALF),
        ]


class Cauchy(Family):
    """The law with density 1/(π scale (1 + z²)), where z = (x - loc)/scale."""

    parameters = (Parameter("loc", REAL), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, size, loc, scale: loc + scale * rng.standard_cauchy(size))

    @staticmethod
    def formulas(loc: sp.Expr, scale: sp.Expr) -> list[Piece]:
        z = quotient(X - loc, scale)
        density = quotient(1 / (sp.pi * scale), total(ONE, safe.power(z, 2)))
        return [Piece(-sp.oo, sp.oo, density, StudentCDF(1, z), StudentCDF(1, -z))]


class Gumbel(Family):
    """The law of a maximum, with distribution function exp(-exp(-(x - loc)/scale))."""

    parameters = (Parameter("loc", REAL), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, size, loc, scale: rng.gumbel(loc, scale, size))

    @staticmethod
    def formulas(loc: sp.Expr, scale: sp.Expr) -> list[Piece]:
        z = (loc - X) / scale
        cdf = sp.exp(-sp.exp(z))
        return [Piece(-sp.oo, sp.oo, sp.exp(z - sp.exp(z)) / scale, cdf, 1 - cdf)]


class StudentT(Family):
    """Student's t with `df` degrees of freedom, shifted and scaled."""

    parameters = (
        Parameter("df", POSITIVE),
        Parameter("loc", REAL, default=0),
        Parameter("scale", POSITIVE, default=1),
    )
    generator = staticmethod(lambda rng, size, df, loc, scale: loc + scale * rng.standard_t(df, size))

    @staticmethod
    def formulas(df: sp.Expr, loc: sp.Expr, scale: sp.Expr) -> list[Piece]:
        z = (X - loc) / scale
        density = (1 + z**2 / df) ** (-(df + 1) / 2) / (scale * sp.sqrt(df) * safe.beta(df / 2, HALF))
        return [Piece(-sp.oo, sp.oo, density, StudentCDF(df, z), StudentCDF(df, -z))]
