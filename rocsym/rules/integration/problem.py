"""What an integration rule is given, and what it gives back."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import between, known, known_equal, note
from rocsym.algebra.sums import addends
from rocsym.rules.integration.terms import Term, terms_of
from rocsym.symbolic.conditions import NONNEGATIVE
from rocsym.symbolic.implicit import integral


class Solved(NamedTuple):
    """The name of the identity that was used, and the integral's value."""

    rule: str
    value: sp.Expr


@dataclass(frozen=True)
class Problem:
    """The integral of a term's shape from `low` to `high`. `integrate` solves the simpler ones it leads to."""

    term: Term
    low: sp.Expr
    high: sp.Expr
    integrate: Callable[[sp.Expr, sp.Symbol, sp.Expr, sp.Expr], sp.Expr]
    fresh: sp.Symbol
    """A variable that is not yet in use."""

    @property
    def x(self) -> sp.Symbol:
        return self.term.x

    @property
    def integral(self) -> sp.Integral:
        return integral(self.term.shape, self.x, self.low, self.high)

    @property
    def is_on_half_line(self) -> bool:
        return self.high == sp.oo and known_equal(self.low, 0)

    @property
    def is_on_whole_line(self) -> bool:
        return (self.low, self.high) == (-sp.oo, sp.oo)

    @property
    def is_right_of_zero(self) -> bool:
        return known(self.low, NONNEGATIVE)

    def at(self, expr: sp.Expr, point: sp.Expr) -> sp.Expr:
        return safe.replace(expr, {self.x: point})

    def change_variable(self, old: sp.Expr, jacobian: sp.Expr, low: sp.Expr, high: sp.Expr) -> Solved:
        """Substitute x = `old`, a monotone function of the fresh variable with |dx/du| = `jacobian`."""
        with between(self.fresh, low, high):
            terms = terms_of(self.at(self.term.shape, old) * jacobian, self.fresh)
        kernels = sp.Add(*(term.coefficient * integral(term.shape, self.fresh, low, high) for term in terms))
        note("substitution", kernels, self.integral, given=((self.x, old),))
        values = ((term.coefficient, self.integrate(term.shape, self.fresh, low, high)) for term in terms)
        return Solved(
            "", sp.Add(*(coefficient * part for coefficient, value in values for part in addends(value)))
        )


Rule = Callable[[Problem], Solved | None]


def log_moments(cumulant: sp.Expr, orders: dict[sp.Symbol, sp.Expr]) -> sp.Expr:
    """Derivatives of exp(cumulant) at 0, divided by it: each one puts a logarithm under the integral."""
    moment = sp.S.One
    for symbol, order in orders.items():
        slope = cumulant.diff(symbol) if order else sp.S.Zero
        for _ in range(int(order)):
            moment = moment * slope + (moment.diff(symbol) if moment != 1 else 0)
    return safe.replace(moment, dict.fromkeys(orders, sp.S.Zero))


NUDGES = (sp.Dummy("epsilon"), sp.Dummy("delta"))
