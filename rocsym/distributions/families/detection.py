"""Families from the theory of signal detection and first passage."""

import sympy as sp

from rocsym.algebra.cases import is_zero
from rocsym.algebra.variables import X
from rocsym.distributions.base import Array
from rocsym.distributions.families.cores import ONE, ZERO, gamma_power
from rocsym.distributions.family import NONNEGATIVE, POSITIVE, Family, Parameter
from rocsym.distributions.pieces import Piece
from rocsym.special import MarcumP, MarcumQ, NormalCDF

HALF = sp.S.Half


class InverseGaussian(Family):
    """Wald's law, with this `mean` and variance mean³/shape."""

    parameters = (Parameter("mean", POSITIVE), Parameter("shape", POSITIVE))

    @staticmethod
    def generator(rng: Array, size: int, mean: Array, shape: Array) -> Array:
        """Michael, Schucany and Haas's method. NumPy's form of it cancels where the mean is far above the shape."""
        y = rng.standard_normal(size) ** 2 * (mean / shape / 2)
        root = 1 + y + (y * (y + 2)) ** 0.5
        return mean * root ** ((rng.random(size) * (1 + root) < 1) * 2.0 - 1)

    @staticmethod
    def formulas(mean: sp.Expr, shape: sp.Expr) -> list[Piece]:
        density = (
            sp.sqrt(shape / (2 * sp.pi))
            * X ** (-3 * HALF)
            * sp.exp(-shape * (X - mean) ** 2 / (2 * mean**2 * X))
        )
        near, far = (sp.sqrt(shape) * (X + shift) / (mean * sp.sqrt(X)) for shift in (-mean, mean))
        reflection = sp.exp(2 * shape / mean) * NormalCDF(-far)
        return [Piece(ZERO, sp.oo, density, NormalCDF(near) + reflection, NormalCDF(-near) - reflection)]


class NoncentralChiSquared(Family):
    """The sum of `df` squared unit normals whose squared means add up to `noncentrality`."""

    parameters = (Parameter("df", POSITIVE), Parameter("noncentrality", NONNEGATIVE))
    generator = staticmethod(lambda rng, size, df, offset: rng.noncentral_chisquare(df, offset, size))

    @staticmethod
    def formulas(df: sp.Expr, noncentrality: sp.Expr) -> list[Piece]:
        if is_zero(noncentrality):
            return gamma_power(df / 2, 2 * ONE, ONE)
        order, a, b = df / 2, sp.sqrt(noncentrality), sp.sqrt(X)
        bessel = (X / noncentrality) ** ((order - 1) / 2) * sp.besseli(order - 1, a * b)
        density = sp.exp(-(X + noncentrality) / 2) * bessel / 2
        return [Piece(ZERO, sp.oo, density, MarcumP(order, a, b), MarcumQ(order, a, b))]


class Rice(Family):
    """The length of a plane normal vector whose mean has length `nu`, with standard deviation `scale`."""

    parameters = (Parameter("nu", NONNEGATIVE), Parameter("scale", POSITIVE))
    generator = staticmethod(lambda rng, n, nu, sd: abs(rng.normal(nu, sd, n) + 1j * rng.normal(0, sd, n)))

    @staticmethod
    def formulas(nu: sp.Expr, scale: sp.Expr) -> list[Piece]:
        if is_zero(nu):
            return gamma_power(ONE, sp.sqrt(2) * scale, 2 * ONE)
        a, b = nu / scale, X / scale
        density = b / scale * sp.exp(-(a**2 + b**2) / 2) * sp.besseli(0, a * b)
        return [Piece(ZERO, sp.oo, density, MarcumP(1, a, b), MarcumQ(1, a, b))]
