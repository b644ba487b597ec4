"""Families of which some power is a gamma variable."""

import sympy as sp

from rocsym.distributions.families.cores import ONE, gamma_power
from rocsym.distributions.family import POSITIVE, Family, Parameter
from rocsym.distributions.pieces import Piece

HALF = sp.S.Half


class Exponential(Family):
    """The law with upper tail exp(-rate x). Give `rate`, or `scale` = 1/rate."""

    parameters = (Parameter("rate", POSITIVE, reciprocal="scale"),)

    @staticmethod
    def formulas(rate: sp.Expr) -> list[Piece]:
        return gamma_power(ONE, 1 / rate, ONE)


class Gamma(Family):
    """The gamma law. Name its `rate`, or its `scale` = 1/rate: tools disagree on which comes second."""

    parameters = (
        Parameter("shape", POSITIVE),
        Parameter("rate", POSITIVE, reciprocal="scale", keyword_only=True),
    )

    @staticmethod
    def formulas(shape: sp.Expr, rate: sp.Expr) -> list[Piece]:
        return gamma_power(shape, 1 / rate, ONE)


class ChiSquared(Family):
    """The chi-squared law: a gamma law of shape df/2 and scale 2."""

    parameters = (Parameter("df", POSITIVE),)

    @staticmethod
    def formulas(df: sp.Expr) -> list[Piece]:
        return gamma_power(df / 2, 2 * ONE, ONE)


class InverseGamma(Family):
    """The law under which scale/X is a gamma variable of rate 1."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        return gamma_power(shape, scale, -ONE)


class Weibull(Family):
    """The law with upper tail exp(-(x/scale)^shape)."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        return gamma_power(ONE, scale, shape)


class Rayleigh(Family):
    """The law with upper tail exp(-x²/(2 scale²))."""

    parameters = (Parameter("scale", POSITIVE),)

    @staticmethod
    def formulas(scale: sp.Expr) -> list[Piece]:
        return gamma_power(ONE, sp.sqrt(2) * scale, 2 * ONE)


class HalfNormal(Family):
    """The size of a normal variable of mean 0 and standard deviation `scale`."""

    parameters = (Parameter("scale", POSITIVE),)

    @staticmethod
    def formulas(scale: sp.Expr) -> list[Piece]:
        return gamma_power(HALF, sp.sqrt(2) * scale, 2 * ONE)


class Nakagami(Family):
    """The law under which X² is a gamma variable of this `shape`, with mean `spread`."""

    parameters = (Parameter("shape", POSITIVE), Parameter("spread", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, spread: sp.Expr) -> list[Piece]:
        return gamma_power(shape, sp.sqrt(spread) / sp.sqrt(shape), 2 * ONE)


class Frechet(Family):
    """The law with distribution function exp(-(x/scale)^(-shape))."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        return gamma_power(ONE, scale, -shape)


class GeneralizedGamma(Family):
    """Stacy's law, under which (X/scale)^power is a gamma variable of this `shape` and rate 1."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE), Parameter("power", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr, power: sp.Expr) -> list[Piece]:
        return gamma_power(shape, scale, power)
