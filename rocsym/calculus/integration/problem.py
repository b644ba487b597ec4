"""What an integration rule is given, and what it gives back."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from math import prod
from typing import NamedTuple

import sympy as sp
from sympy.utilities.iterables import multiset_partitions

from rocsym.algebra import safe
from rocsym.algebra.cases import between, decline, known, known_equal, note
from rocsym.algebra.ordinary import product, total
from rocsym.algebra.sums import addends
from rocsym.calculus.integration.terms import Term, terms_of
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
            terms = terms_of(product(self.at(self.term.shape, old), jacobian), self.fresh)
        note("substitution", term_by_term(terms, low, high), self.integral, given=((self.x, old),))
        return Solved("", weighted_sum((t, self.integrate(t.shape, self.fresh, low, high)) for t in terms))


def term_by_term(terms: list[Term], low: sp.Expr, high: sp.Expr) -> sp.Expr:
    return total(*(product(term.coefficient, integral(term.shape, term.x, low, high)) for term in terms))


def weighted_sum(values: Iterable[tuple[Term, sp.Expr]]) -> sp.Expr:
    return total(*(product(term.coefficient, part) for term, value in values for part in addends(value)))


Rule = Callable[[Problem], Solved | None]


def log_moments(
    gammas: list[tuple[int, sp.Expr]], logs: dict[sp.Symbol, sp.Expr], orders: dict[sp.Symbol, sp.Expr]
) -> sp.Expr:
    """Derivatives of an integral in its exponents, over the integral: each puts a logarithm under it.

    The integral is a product of gamma functions, each with its power and an argument that is linear in the nudges
    to the exponents, and of constants to the power of a nudge, whose `logs` are given.
    """
    nudges = [nudge for nudge, order in orders.items() for _ in range(int(order))]
    if len(nudges) > _MOST_LOGARITHMS:
        decline()
    at_zero = dict.fromkeys(NUDGES, sp.S.Zero)

    def cumulant(block: list[int]) -> sp.Expr:
        value = logs[nudges[block[0]]] if len(block) == 1 else sp.S.Zero
        for side, argument in gammas:
            if weight := side * prod(argument.coeff(nudges[index]) for index in block):
                value += weight * safe.apply(sp.polygamma, len(block) - 1, argument.xreplace(at_zero))
        return value

    partitions = multiset_partitions(list(range(len(nudges)))) if nudges else [[]]
    return total(*(sp.Mul(*map(cumulant, blocks)) for blocks in partitions))


_MOST_LOGARITHMS = 6
NUDGES = (sp.Dummy("epsilon"), sp.Dummy("delta"))
