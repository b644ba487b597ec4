"""Families for incomes and other sizes."""

import sympy as sp

from rocsym.algebra.variables import X
from rocsym.distributions.families.cores import ONE, ZERO, BetaPrimePower, normal_image
from rocsym.distributions.family import POSITIVE, REAL, Family, Parameter
from rocsym.distributions.pieces import Piece


class LogNormal(Family):
    """The law under which ln X is normal, with mean `meanlog` and standard deviation `sdlog`."""

    parameters = (Parameter("meanlog", REAL), Parameter("sdlog", POSITIVE))
    generator = staticmethod(lambda rng, size, meanlog, sdlog: rng.lognormal(meanlog, sdlog, size))

    @staticmethod
    def formulas(meanlog: sp.Expr, sdlog: sp.Expr) -> list[Piece]:
        return normal_image((sp.log(X) - meanlog) / sdlog, 1 / (sdlog * X), ZERO)


class Pareto(Family):
    """The law with upper tail (scale/x)^shape, from `scale` on."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, size, shape, scale: scale * (1 + rng.pareto(shape, size)))

    @staticmethod
    def formulas(shape: sp.Expr, scale: sp.Expr) -> list[Piece]:
        sf = (X / scale) ** -shape
        return [Piece(scale, sp.oo, shape * sf / X, 1 - sf, sf)]


class Lomax(BetaPrimePower):
    """The law with upper tail (1 + x/scale)^(-shape): a Pareto law moved to start at 0."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    core = staticmethod(lambda shape, scale: (ONE, scale, ONE, shape))


class LogLogistic(BetaPrimePower):
    """Fisk's law, with upper tail 1/(1 + (x/scale)^shape)."""

    parameters = (Parameter("shape", POSITIVE), Parameter("scale", POSITIVE))
    core = staticmethod(lambda shape, scale: (shape, scale, ONE, ONE))


class BetaPrime(BetaPrimePower):
    """The odds B/(1 - B) of a Beta(a, b) variable."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE))
    core = staticmethod(lambda a, b: (ONE, ONE, a, b))


class GB2(BetaPrimePower):
    """The generalized beta law of the second kind, under which (X/b)^a is a BetaPrime(p, q) variable."""

    parameters = tuple(Parameter(name, POSITIVE) for name in "abpq")
    core = staticmethod(lambda a, b, p, q: (a, b, p, q))


class SinghMaddala(BetaPrimePower):
    """Burr's type XII, with upper tail (1 + (x/b)^a)^(-q)."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE), Parameter("q", POSITIVE))
    core = staticmethod(lambda a, b, q: (a, b, ONE, q))


class Dagum(BetaPrimePower):
    """Burr's type III, with distribution function (1 + (x/b)^(-a))^(-p)."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE), Parameter("p", POSITIVE))
    core = staticmethod(lambda a, b, p: (a, b, p, ONE))
