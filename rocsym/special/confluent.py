"""Tricomi's confluent hypergeometric function, which SymPy lacks."""

import sympy as sp

from rocsym.numeric.elementary import no_box
from rocsym.numeric.functions import accurate
from rocsym.numeric.graph import Node, Operation, at
from rocsym.special.base import Forms, SpecialFunction
from rocsym.symbolic.implicit import integral
from rocsym.symbolic.terms import Routine

_tricomi: Operation = Operation(
    "tricomi",
    accurate(lambda a, b, z: z.hypgeom_u(a, b)),
    lambda a, b, z: -a * _tricomi(a + 1, b + 1, z),
    no_box,
    at(0),
)


class TricomiU(SpecialFunction):
    r"""$U(a, b, z) = \int_0^\infty t^{a-1} (1 + t)^{b-a-1} e^{-zt} \, dt / \Gamma(a)$ is Tricomi's confluent
    hypergeometric function.
    """

    nargs = 3
    edges = (0,)
    latex_form = r"U\left({0}, {1}, {2}\right)"
    text_form = "U({0}, {1}, {2})"
    routine = Routine(
        "Tricomi's U",
        "_by_mpmath('hyperu', {0}, {1}, {2})",
        mpmath="_mp.hyperu(_tame({0}, 1e6), _tame({1}, 1e6), _tame({2}))",
    )

    @staticmethod
    def graph(a: Node, b: Node, z: Node) -> Node:
        return _tricomi(a, b, z)

    def spelled_out(self, t: sp.Dummy) -> sp.Expr:
        a, b, z = self.args
        return integral(
            t ** (a - 1) * (1 + t) ** (b - a - 1) * sp.exp(-z * t) / sp.gamma(a), t, sp.S.Zero, sp.oo
        )

    def slope(self) -> sp.Expr:
        a, b, z = self.args
        return -a * TricomiU(a + 1, b + 1, z)

    def in_sympy(self) -> Forms:
        a, b, z = self.args
        return {sp.hyper: sp.hyper([a, a - b + 1], [], -1 / z) / z**a}
