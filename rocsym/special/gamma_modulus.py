"""The size of the gamma function off the real axis."""

from flint import acb

from rocsym.numeric.elementary import NAN
from rocsym.numeric.graph import Node, Operation
from rocsym.special.base import SpecialFunction

_OPERATION = Operation(
    "log gamma modulus", lambda a, y: acb(a, y).lgamma().real if a > 0 else NAN, breaks=lambda a, _: [a]
)


class LogGammaModulus(SpecialFunction):
    r"""$\ln|\Gamma(a + iy)|$, for $a > 0$, is the real part of the logarithm of the gamma function.

    >>> import sympy as sp
    >>> sp.exp(2 * LogGammaModulus(sp.S.Half, 1)).evalf(8), (sp.pi / sp.cosh(sp.pi)).evalf(8)
    (0.27101495, 0.27101495)
    """

    nargs = 2
    latex_form = r"\ln\left|\Gamma\left({0} + i \left({1}\right)\right)\right|"
    text_form = "ln|Γ({0} + i ({1}))|"

    @staticmethod
    def graph(a: Node, y: Node) -> Node:
        return _OPERATION(a, y)
