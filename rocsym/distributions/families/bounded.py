"""Families on a bounded interval."""

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import is_below
from rocsym.algebra.ordinary import product, quotient
from rocsym.algebra.variables import X
from rocsym.distributions.families.cores import ONE, ZERO
from rocsym.distributions.family import POSITIVE, REAL, Family, Parameter
from rocsym.distributions.pieces import Piece
from rocsym.special import BetaI
from rocsym.symbolic import conditions
from rocsym.symbolic.conditions import Condition


class Uniform(Family):
    """The law of constant density between `low` and `high`."""

    parameters = (Parameter("low", REAL), Parameter("high", REAL))
    generator = staticmethod(lambda rng, size, low, high: rng.uniform(low, high, size))

    @staticmethod
    def constraints(**values: sp.Expr) -> list[Condition]:
        return [Condition(values["high"] - values["low"], conditions.POSITIVE, reason="low < high")]

    @staticmethod
    def formulas(low: sp.Expr, high: sp.Expr) -> list[Piece]:
        width = high - low
        return [Piece(low, high, 1 / width, (X - low) / width, (high - X) / width)]


class Beta(Family):
    """The law on [0, 1] with a density proportional to x^(a-1) (1 - x)^(b-1)."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE))
    generator = staticmethod(lambda rng, size, a, b: rng.beta(a, b, size))

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr) -> list[Piece]:
        density = quotient(product(safe.power(X, a - 1), safe.power(1 - X, b - 1)), safe.beta(a, b))
        return [Piece(ZERO, ONE, density, BetaI(a, b, X), BetaI(b, a, 1 - X))]


class Kumaraswamy(Family):
    """The law on [0, 1] with upper tail (1 - x^a)^b."""

    parameters = (Parameter("a", POSITIVE), Parameter("b", POSITIVE))
    generator = staticmethod(lambda rng, size, a, b: (1 + 1 / rng.pareto(b, size)) ** (-1 / a))

    @staticmethod
    def formulas(a: sp.Expr, b: sp.Expr) -> list[Piece]:
        sf = (1 - X**a) ** b
        return [Piece(ZERO, ONE, a * b * X ** (a - 1) * (1 - X**a) ** (b - 1), 1 - sf, sf)]


class Triangular(Family):
    """The law whose density rises in a line from `low` to `mode`, and falls in a line to `high`."""

    parameters = (Parameter("low", REAL), Parameter("mode", REAL), Parameter("high", REAL))
    generator = staticmethod(lambda rng, size, low, mode, high: rng.triangular(low, mode, high, size))

    @staticmethod
    def constraints(**values: sp.Expr) -> list[Condition]:
        low, mode, high = values["low"], values["mode"], values["high"]
        return [
            Condition(mode - low, conditions.NONNEGATIVE, reason="low ≤ mode"),
            Condition(high - mode, conditions.NONNEGATIVE, reason="mode ≤ high"),
            Condition(high - low, conditions.POSITIVE, reason="low < high"),
        ]

    @staticmethod
    def formulas(low: sp.Expr, mode: sp.Expr, high: sp.Expr) -> list[Piece]:
        width, pieces = high - low, []
        if is_below(low, mode):
            area = width * (mode - low)
            cdf = (X - low) ** 2 / area
            above = (high - mode) / width if is_below(mode, high) else ZERO
            pieces.append(Piece(low, mode, 2 * (X - low) / area, cdf, 1 - cdf, above=above))
        if not pieces or is_below(mode, high):
            area = width * (high - mode)
            sf = (high - X) ** 2 / area
            below = (mode - low) / width if pieces else ZERO
            pieces.append(Piece(mode, high, 2 * (high - X) / area, 1 - sf, sf, below=below))
        return pieces
