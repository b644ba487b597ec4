"""Families for incomes and other sizes."""

import sympy as sp

from rocsym.algebra.variables import X
from rocsym.distributions.families.cores import ONE, ZERO, beta_prime_power, normal_image
from rocsym.distributions.family import POSITIVE, REAL, Family, Parameter
from rocsym.distributions.pieces import Piece


class LogNormal(Family):
    """The law under which ln X is normal, with mean `meanlog` and standard deviation `sdlog`."""

    parameters = (Parameter("meanlog", REAL), Parameter("sdlog", POSITIVE))

    @staticmethod
    def formulas(meanlog: sp.Expr, sdlog: sp.Expr) -> list[Piece]:
        return normal_image((sp.log(X) - meanlog) / sdlog, 1 / (sdlog * X), ZERO)


class Pareto(Family):
    """The law with upper tail (scale/x)^shape, from `scale` on."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        sf = (X / scale) ** -shape
        return [Piece(scale, sp.oo, shape * sf / X, 1 - sf, sf)]


class Lomax(Family):
    """The law with upper tail (1 + x/scale)^(-shape): a Pareto law moved to start at 0."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        return beta_prime_power(ONE, scale, ONE, shape)


class LogLogistic(Family):
    """Fisk's law, with upper tail 1/(1 + (x/scale)^shape)."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        return beta_prime_power(shape, scale, ONE, ONE)


class BetaPrime(Family):
    """The odds B/(1 - B) of a Beta(a, b) variable."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE))

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr) -> list[Piece]:
        return beta_prime_power(ONE, ONE, a, b)


class GB2(Family):
    """The generalized beta law of the second kind, under which (X/b)^a is a BetaPrime(p, q) variable."""

    parameters = (
        Parameter("a", POSITIVE),
        Parameter("b", POSITIVE),
        Parameter("p", POSITIVE),
        Parameter("q", POSITIVE),
    )

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr, p: sp.Expr, q: sp.Expr) -> list[Piece]:
        return beta_prime_power(a, b, p, q)


class SinghMaddala(Family):
    """Burr's type XII, with upper tail (1 + (x/b)^a)^(-q)."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE), Parameter("q", POSITIVE))

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr, q: sp.Expr) -> list[Piece]:
        return beta_prime_power(a, b, ONE, q)


class Dagum(Family):
    """Burr's type III, with distribution function (1 + (x/b)^(-a))^(-p)."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE), Parameter("p", POSITIVE))

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr, p: sp.Expr) -> list[Piece]:
        return beta_prime_power(a, b, p, ONE)
