"""Marcum's Q function, the upper tail of a noncentral chi variable, and its complement."""

import sympy as sp

from rocsym.numeric.graph import Node
from rocsym.special import noncentral
from rocsym.special.base import Probability
from rocsym.special.gamma import GammaP


def noncentral_chi_density(order: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr:
    return b * (b / a) ** (order - 1) * sp.exp(-(a**2 + b**2) / 2) * sp.besseli(order - 1, a * b)


class MarcumP(Probability):
    """P_m(a, b) = 1 - Q_m(a, b)."""

    nargs = 3
    edges = (0,)
    latex_form = r"P_{{{0}}}\left({1}, {2}\right)"
    text_form = "P_{0}({1}, {2})"

    @staticmethod
    def graph(order: Node, a: Node, b: Node) -> Node:
        return noncentral.marcum(order, a, b, upper=False)

    @classmethod
    def eval(cls, order: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr | None:
        if a == 0:
            return GammaP(order, b**2 / 2)
        return {sp.S.Zero: sp.S.Zero, sp.oo: sp.S.One}.get(b)

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        return -self.complement().fdiff(argindex)

    def slope(self) -> sp.Expr:
        return noncentral_chi_density(*self.args)

    def complement(self) -> sp.Expr:
        return MarcumQ(*self.args)


class MarcumQ(Probability):
    """Q_m(a, b): the chance that a χ² of 2m degrees of freedom and noncentrality a² exceeds b²."""

    nargs = 3
    edges = (0,)
    rising = False
    latex_form = r"Q_{{{0}}}\left({1}, {2}\right)"
    text_form = "Q_{0}({1}, {2})"

    @staticmethod
    def graph(order: Node, a: Node, b: Node) -> Node:
        return noncentral.marcum(order, a, b, upper=True)

    @classmethod
    def eval(cls, order: sp.Expr, a: sp.Expr, b: sp.Expr) -> sp.Expr | None:
        lower = MarcumP.eval(order, a, b)
        if lower is None:
            return None
        return lower.complement() if isinstance(lower, GammaP) else 1 - lower

    def fdiff(self, argindex: int = 1) -> sp.Expr:
        order, a, b = self.args
        return a * (MarcumQ(order + 1, a, b) - self) if argindex == 2 else super().fdiff(argindex)

    def slope(self) -> sp.Expr:
        return -noncentral_chi_density(*self.args)

    def complement(self) -> sp.Expr:
        return MarcumP(*self.args)
