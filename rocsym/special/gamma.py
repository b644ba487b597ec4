"""The regularized incomplete gamma functions and their inverses."""

import sympy as sp

from rocsym.numeric.graph import Node
from rocsym.special import values
from rocsym.special.base import Probability, SpecialFunction


def gamma_density(shape: sp.Expr, x: sp.Expr) -> sp.Expr:
    return x ** (shape - 1) * sp.exp(-x) / sp.gamma(shape)


class GammaP(Probability):
    """P(a, x), the distribution function of a gamma variable of shape a and rate 1."""

    nargs = 2
    edges = (0,)
    latex_form = r"P\left({0}, {1}\right)"
    text_form = "P({0}, {1})"

    @staticmethod
    def graph(a: Node, x: Node) -> Node:
        return values.gamma_probability(a, x, upper=False)

    @classmethod
    def eval(cls, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        if isinstance(x, GammaPInverse | GammaQInverse) and x.args[0] == a:
            return x.args[1] if isinstance(x, GammaPInverse) else 1 - x.args[1]
        return {sp.S.Zero: sp.S.Zero, sp.oo: sp.S.One}.get(x)

    def slope(self) -> sp.Expr:
        return gamma_density(*self.args)

    def inverse(self, probability: sp.Expr) -> sp.Expr:
        return GammaPInverse(self.args[0], probability)

    def complement(self) -> sp.Expr:
        return GammaQ(*self.args)


class GammaQ(Probability):
    """Q(a, x) = 1 - P(a, x)."""

    nargs = 2
    edges = (0,)
    rising = False
    latex_form = r"Q\left({0}, {1}\right)"
    text_form = "Q({0}, {1})"

    @staticmethod
    def graph(a: Node, x: Node) -> Node:
        return values.gamma_probability(a, x, upper=True)

    @classmethod
    def eval(cls, a: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        lower = GammaP.eval(a, x)
        return None if lower is None else 1 - lower

    def slope(self) -> sp.Expr:
        return -gamma_density(*self.args)

    def inverse(self, probability: sp.Expr) -> sp.Expr:
        return GammaQInverse(self.args[0], probability)

    def complement(self) -> sp.Expr:
        return GammaP(*self.args)


class GammaPInverse(SpecialFunction):
    """P⁻¹(a, p), the x at which P(a, x) = p."""

    nargs = 2
    edges = (0, 1)
    is_extended_nonnegative = True
    latex_form = r"P^{{-1}}\left({0}, {1}\right)"
    text_form = "P⁻¹({0}, {1})"

    @staticmethod
    def graph(a: Node, p: Node) -> Node:
        return values.gamma_quantile(a, p, 1 - p)

    @classmethod
    def eval(cls, a: sp.Expr, p: sp.Expr) -> sp.Expr | None:
        if isinstance(p, GammaP) and p.args[0] == a:
            return p.args[1]
        return {sp.S.Zero: sp.S.Zero, sp.S.One: sp.oo}.get(p)

    def slope(self) -> sp.Expr:
        return 1 / gamma_density(self.args[0], self)


class GammaQInverse(SpecialFunction):
    """Q⁻¹(a, q), the x at which Q(a, x) = q."""

    nargs = 2
    edges = (0, 1)
    is_extended_nonnegative = True
    latex_form = r"Q^{{-1}}\left({0}, {1}\right)"
    text_form = "Q⁻¹({0}, {1})"

    @staticmethod
    def graph(a: Node, q: Node) -> Node:
        return values.gamma_quantile(a, 1 - q, q)

    @classmethod
    def eval(cls, a: sp.Expr, q: sp.Expr) -> sp.Expr | None:
        if isinstance(q, GammaQ) and q.args[0] == a:
            return q.args[1]
        return {sp.S.One: sp.S.Zero, sp.S.Zero: sp.oo}.get(q)

    def slope(self) -> sp.Expr:
        return -1 / gamma_density(self.args[0], self)
