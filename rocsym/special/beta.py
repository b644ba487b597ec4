"""The regularized incomplete beta function, Student's t, and their inverses."""

import sympy as sp

from rocsym.numeric.graph import Node
from rocsym.special import values
from rocsym.special.base import Probability, SpecialFunction


def beta_density(a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr:
    return x ** (a - 1) * (1 - x) ** (b - 1) * sp.gamma(a + b) / (sp.gamma(a) * sp.gamma(b))


def student_density(df: sp.Expr, t: sp.Expr) -> sp.Expr:
    height = sp.gamma((df + 1) / 2) / (sp.sqrt(sp.pi * df) * sp.gamma(df / 2))
    return height * (1 + t**2 / df) ** (-(df + 1) / 2)


class BetaI(Probability):
    """I_x(a, b), the distribution function of a beta variable; written `BetaI(a, b, x)`."""

    nargs = 3
    edges = (0, 1)
    latex_form = r"I_{{{2}}}\left({0}, {1}\right)"
    text_form = "I({2}; {0}, {1})"

    @staticmethod
    def graph(a: Node, b: Node, x: Node) -> Node:
        return values.beta_probability(a, b, x)

    @classmethod
    def eval(cls, a: sp.Expr, b: sp.Expr, x: sp.Expr) -> sp.Expr | None:
        if isinstance(x, BetaIInverse) and x.args[:2] == (a, b):
            return x.args[2]
        return x if x in (0, 1) or (x == sp.S.Half and a == b) else None

    def slope(self) -> sp.Expr:
        return beta_density(*self.args)

    def inverse(self, probability: sp.Expr) -> sp.Expr:
        return BetaIInverse(*self.args[:2], probability)

    def complement(self) -> sp.Expr:
        a, b, x = self.args
        return BetaI(b, a, 1 - x)


class BetaIInverse(SpecialFunction):
    """I⁻¹_p(a, b), the x at which I_x(a, b) = p; written `BetaIInverse(a, b, p)`."""

    nargs = 3
    edges = (0, 1)
    is_nonnegative = True
    latex_form = r"I^{{-1}}_{{{2}}}\left({0}, {1}\right)"
    text_form = "I⁻¹({2}; {0}, {1})"

    @staticmethod
    def graph(a: Node, b: Node, p: Node) -> Node:
        return values.beta_quantile(a, b, p)

    @classmethod
    def eval(cls, a: sp.Expr, b: sp.Expr, p: sp.Expr) -> sp.Expr | None:
        if isinstance(p, BetaI) and p.args[:2] == (a, b):
            return p.args[2]
        return p if p in (0, 1) or (p == sp.S.Half and a == b) else None

    def slope(self) -> sp.Expr:
        return 1 / beta_density(self.args[0], self.args[1], self)


class StudentCDF(Probability):
    """T_ν(t), the distribution function of Student's t with ν degrees of freedom."""

    nargs = 2
    latex_form = r"T_{{{0}}}\left({1}\right)"
    text_form = "T_{0}({1})"

    @staticmethod
    def graph(df: Node, t: Node) -> Node:
        return values.student_probability(df, t)

    @classmethod
    def eval(cls, df: sp.Expr, t: sp.Expr) -> sp.Expr | None:
        if isinstance(t, StudentQuantile) and t.args[0] == df:
            return t.args[1]
        if t.is_Mul and isinstance(-t, StudentQuantile) and (-t).args[0] == df:
            return 1 - (-t).args[1]
        return {sp.S.Zero: sp.S.Half, sp.oo: sp.S.One, -sp.oo: sp.S.Zero}.get(t)

    def slope(self) -> sp.Expr:
        return student_density(*self.args)

    def inverse(self, probability: sp.Expr) -> sp.Expr:
        return StudentQuantile(self.args[0], probability)

    def complement(self) -> sp.Expr:
        return StudentCDF(self.args[0], -self.args[1])


class StudentQuantile(SpecialFunction):
    """T_ν⁻¹(p), the quantile of Student's t."""

    nargs = 2
    edges = (0, 1)
    latex_form = r"T_{{{0}}}^{{-1}}\left({1}\right)"
    text_form = "T_{0}⁻¹({1})"

    @staticmethod
    def graph(df: Node, p: Node) -> Node:
        return values.student_quantile(df, p)

    @classmethod
    def eval(cls, df: sp.Expr, p: sp.Expr) -> sp.Expr | None:
        if isinstance(p, StudentCDF) and p.args[0] == df:
            return p.args[1]
        return {sp.S.Half: sp.S.Zero, sp.S.One: sp.oo, sp.S.Zero: -sp.oo}.get(p)

    def slope(self) -> sp.Expr:
        return 1 / student_density(self.args[0], self)
