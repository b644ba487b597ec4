"""A formula at fractions for its symbols, put straight into its graph, with no SymPy constructor on the way.

That is right only at an ordinary point, since a graph takes 0·Γ(0) for 0. So every part must be proved finite, the
conditions must hold with room to spare, and the value needs a proof within a small allowance of work. Anything else
raises `PrecisionError`, and is left to the rules that take limits and derive a formula again.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

import sympy as sp
from flint import arb

from rocsym.errors import PrecisionError
from rocsym.numeric import work
from rocsym.numeric.graph import RATIONAL, ZERO, Node, as_node
from rocsym.numeric.translate import Translation
from rocsym.numeric.walk import ball_sign, constant
from rocsym.symbolic.conditions import REAL, AnyOf, Condition
from rocsym.symbolic.implicit import PendingGuide

_MOST_BITS = 400
_EVALUATIONS_A_BIT = 80


class _Ordinary(Translation):
    """Follows only the case that holds, and refuses a singular part."""

    def _translate(self, expr: sp.Basic) -> Node:
        if expr.is_Relational and self(expr.lhs) is self(expr.rhs):
            raise PrecisionError("the point is on the boundary of a case")
        node = super()._translate(expr)
        if expr.is_Pow and self(expr.base) is ZERO and not constant(self(expr.exp)) > 0:
            raise PrecisionError("a power is singular")
        is_safe = expr.is_Atom or expr.is_Add or expr.is_Mul or node.variables or node.op is RATIONAL
        if not (is_safe or constant(node).is_finite()):
            raise PrecisionError("a part is singular")
        return node

    def _function(self, expr: sp.Basic) -> Node:
        for value, condition in expr.args if isinstance(expr, sp.Piecewise) else ():
            if (truth := self(condition)).variables:
                break
            if constant(truth) == 1:
                return self(value)
            if not constant(truth).is_zero():
                raise PrecisionError("the point is too near to the boundary of a case")
        return super()._function(expr)

    def is_inside(self, condition: Condition | AnyOf) -> bool:
        if isinstance(condition, AnyOf):
            return any(map(self.is_inside, condition.options))
        node = self(condition.expr)
        if condition.integer and not (node.op is RATIONAL and node.data.denominator == 1):
            return False
        return condition.signs == REAL or ball_sign(constant(node)) in condition.signs - {0}


@dataclass(eq=False)
class Point:
    """A formula with fractions for all its symbols. It keeps the best ball that it has found."""

    expr: sp.Expr
    values: Mapping[sp.Symbol, sp.Rational]
    conditions: Sequence[Condition | AnyOf] = ()
    guides: Sequence[PendingGuide] = ()
    was_costly: bool = field(default=False, init=False)
    """Whether it has taken a quadrature, a sum or a search."""
    _best: tuple[int, arb | None] = field(default=(0, None), init=False)

    def ball(self, bits: int) -> arb:
        """A proved ball, at a working precision of at least so many bits."""
        known, ball = self._best
        if ball is not None and known >= bits:
            return ball
        if bits > _MOST_BITS:
            raise PrecisionError("a formula that is derived again may give so many digits sooner")
        with work.working(may_estimate=False, allowance=_EVALUATIONS_A_BIT * bits, bits=bits) as accounts:
            numbers = {symbol: as_node(Fraction(value.p, value.q)) for symbol, value in self.values.items()}
            graph = _Ordinary(numbers, self.guides)
            try:
                if not all(map(graph.is_inside, self.conditions)):
                    raise PrecisionError("the point is not inside the conditions")
                ball = constant(graph(self.expr))
            except work.Unresolved as failure:
                raise PrecisionError(str(failure)) from None
            finally:
                self.was_costly = accounts.spent > 0
        self._best = bits, ball
        return ball
