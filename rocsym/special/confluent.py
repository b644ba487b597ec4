"""Tricomi's confluent hypergeometric function, which SymPy lacks."""

import sympy as sp

from rocsym.numeric.graph import Node
from rocsym.special import values
from rocsym.special.base import SpecialFunction


class TricomiU(SpecialFunction):
    """U(a, b, z): the integral of t^(a-1) (1 + t)^(b-a-1) e^(-zt) / Γ(a) over t > 0."""

    nargs = 3
    edges = (0,)
    latex_form = r"U\left({0}, {1}, {2}\right)"
    text_form = "U({0}, {1}, {2})"

    @staticmethod
    def graph(a: Node, b: Node, z: Node) -> Node:
        return values.tricomi(a, b, z)

    def slope(self) -> sp.Expr:
        a, b, z = self.args
        return -a * TricomiU(a + 1, b + 1, z)
