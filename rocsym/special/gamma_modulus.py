"""The size of the gamma function off the real axis."""

import sympy as sp
from flint import acb

from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import Node, Operation
from rocsym.special.base import Forms, SpecialFunction
from rocsym.symbolic.implicit import integral

_OPERATION = Operation(
    "log gamma modulus", lambda a, y: acb(a, y).lgamma().real if a > 0 else NAN, breaks=lambda a, _: [a]
)


class LogGammaModulus(SpecialFunction):
    r"""$\ln|\Gamma(a + iy)|$, for $a > 0$, is the real part of the logarithm of the gamma function.

    >>> sp.exp(2 * LogGammaModulus(sp.S.Half, 1)).evalf(8), (sp.pi / sp.cosh(sp.pi)).evalf(8)
    (0.27101495, 0.27101495)
    """

    nargs = 2
    positive = slice(1)
    latex_form = r"\ln\left|\Gamma\left({0} + i \left({1}\right)\right)\right|"
    text_form = "ln|Γ({0} + i ({1}))|"

    @staticmethod
    def graph(a: Node, y: Node) -> Node:
        return _OPERATION(a, y)

    def slope(self) -> sp.Expr:
        """-Im ψ(a + iy), from Gauss's integral for the digamma function ψ."""
        (a, y), t = self.args, sp.Dummy("t", positive=True)
        return -integral(sp.exp(-a * t) * sp.sin(y * t) / (1 - sp.exp(-t)), t, sp.S.Zero, sp.oo)

    def in_sympy(self) -> Forms:
        a, y = self.args
        return {sp.loggamma: (sp.loggamma(a + sp.I * y) + sp.loggamma(a - sp.I * y)) / 2}
