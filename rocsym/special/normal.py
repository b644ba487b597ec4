"""The normal distribution function and its relatives."""

import sympy as sp

from rocsym.numeric.graph import Node
from rocsym.special import values
from rocsym.special.base import Probability, SpecialFunction


def normal_density(z: sp.Expr) -> sp.Expr:
    return sp.exp(-(z**2) / 2) / sp.sqrt(2 * sp.pi)


class NormalCDF(Probability):
    """Φ(z), the standard normal distribution function."""

    nargs = 1
    latex_form = r"\Phi\left({0}\right)"
    text_form = "Φ({0})"

    @staticmethod
    def graph(z: Node) -> Node:
        return values.normal_probability(z)

    @classmethod
    def eval(cls, z: sp.Expr) -> sp.Expr | None:
        if isinstance(z, NormalQuantile):
            return z.args[0]
        if z.is_Mul and isinstance(-z, NormalQuantile):
            return 1 - (-z).args[0]
        return {sp.S.Zero: sp.S.Half, sp.oo: sp.S.One, -sp.oo: sp.S.Zero}.get(z)

    def slope(self) -> sp.Expr:
        return normal_density(self.args[0])

    def inverse(self, probability: sp.Expr) -> sp.Expr:
        return NormalQuantile(probability)

    def complement(self) -> sp.Expr:
        return NormalCDF(-self.args[0])

    def _eval_rewrite_as_tractable(self, z: sp.Expr, **hints: object) -> sp.Expr | None:
        if z.has(SpecialFunction):
            return None
        return self._eval_rewrite_as_erf(z).rewrite("tractable", deep=True, limitvar=hints.get("limitvar"))

    def _eval_rewrite_as_erf(self, z: sp.Expr, **hints: object) -> sp.Expr:
        return (1 + sp.erf(z / sp.sqrt(2))) / 2


class NormalQuantile(SpecialFunction):
    """Φ⁻¹(p), the standard normal quantile."""

    nargs = 1
    edges = (0, 1)
    latex_form = r"\Phi^{{-1}}\left({0}\right)"
    text_form = "Φ⁻¹({0})"

    @staticmethod
    def graph(p: Node) -> Node:
        return values.normal_quantile(p)

    @classmethod
    def eval(cls, p: sp.Expr) -> sp.Expr | None:
        if isinstance(p, NormalCDF):
            return p.args[0]
        return {sp.S.Half: sp.S.Zero, sp.S.One: sp.oo, sp.S.Zero: -sp.oo}.get(p)

    def slope(self) -> sp.Expr:
        return 1 / normal_density(self)

    def _eval_rewrite_as_erf(self, p: sp.Expr, **hints: object) -> sp.Expr:
        return sp.sqrt(2) * sp.erfinv(2 * p - 1)


class OwenT(SpecialFunction):
    """Owen's T(h, a), the integral of exp(-h²(1 + t²)/2) / (2π(1 + t²)) over t from 0 to a."""

    nargs = 2
    latex_form = r"T\left({0}, {1}\right)"
    text_form = "T({0}, {1})"

    @staticmethod
    def graph(h: Node, a: Node) -> Node:
        return values.owen(h, a)

    @classmethod
    def eval(cls, h: sp.Expr, a: sp.Expr) -> sp.Expr | None:
        if a == 0:
            return sp.S.Zero
        return sp.atan(a) / (2 * sp.pi) if h == 0 else None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        h, a = self.args
        if argindex == 1:
            return -normal_density(h) * (NormalCDF(a * h) - sp.S.Half)
        return sp.exp(-(h**2) * (1 + a**2) / 2) / (2 * sp.pi * (1 + a**2))


class BivariateNormalCDF(SpecialFunction):
    """Φ₂(h, k; ρ), the chance that two standard normals of correlation ρ are below h and k."""

    nargs = 3
    edges = (-1, 1)
    latex_form = r"\Phi_2\left({0}, {1}; {2}\right)"
    text_form = "Φ₂({0}, {1}; {2})"

    @staticmethod
    def graph(h: Node, k: Node, rho: Node) -> Node:
        return values.bivariate_normal(h, k, rho)

    @classmethod
    def eval(cls, h: sp.Expr, k: sp.Expr, rho: sp.Expr) -> sp.Expr | None:
        if -sp.oo in (h, k):
            return sp.S.Zero
        if sp.oo in (h, k) or rho == 0:
            return NormalCDF(h) * NormalCDF(k)
        if h == 0 and k == 0:
            return sp.Rational(1, 4) + sp.asin(rho) / (2 * sp.pi)
        return None

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        h, k, rho = self.args
        spread = sp.sqrt(1 - rho**2)
        if argindex == 3:
            return normal_density(h) * normal_density((k - rho * h) / spread) / spread
        moved, other = (h, k) if argindex == 1 else (k, h)
        return normal_density(moved) * NormalCDF((other - rho * moved) / spread)
