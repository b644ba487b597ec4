"""A function f of the likelihood ratio t = f₁/f₀, and what the rules need to know of its form."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple, TypeVar, cast

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach
from rocsym.algebra.cases import attempt, between, decline, sign
from rocsym.algebra.substitution import resolve
from rocsym.algebra.variables import dummy
from rocsym.calculus.integration.terms import degree, multiplied_out, polynomial
from rocsym.groups import CASES, Group
from rocsym.pairs.growth import Growth, growth_by_branches, growth_of

RATIO = dummy("t", "the likelihood ratio")
_FAR_OUT = Approach(RATIO, sp.oo, -1)
_Method = TypeVar("_Method", bound=Callable)


class Monomial(NamedTuple):
    """tˢ (ln t)ⁿ."""

    s: sp.Expr
    n: int

    @property
    def function(self) -> "RatioFunction":
        return RatioFunction(RATIO**self.s * sp.log(RATIO) ** self.n)


class Hinge(NamedTuple):
    """max(offset + slope·t, 0)."""

    offset: sp.Expr
    slope: sp.Expr


class End(NamedTuple):
    """What a unit of one group's mass adds to the mean, as that group's density outgrows the other's.

    That is f(u)/u for the cases and f(1/u) for the controls, as u → ∞. What is not known is `None`.
    """

    per_mass: sp.Expr
    limit: sp.Expr | None
    growth: Growth | None

    def infinity(self) -> sp.Expr:
        """The mean, where that of the bound on its growth is infinite. The bound must then be sharp."""
        assert self.growth is not None
        with between(RATIO, sp.S.One, sp.oo):
            scaled = self.per_mass / (RATIO**self.growth.power * sp.log(RATIO) ** self.growth.logs)
            side = sign(attempt(_FAR_OUT.limit, scaled) or sp.S.Zero)
        return side * sp.oo if side else decline("it is not known whether the mean of f is finite")


def _kept_without_symbols(method: _Method) -> _Method:
    """Without symbols, what is known of f is the same in every case of every derivation."""
    kept = lru_cache(maxsize=64)(method)
    return cast(_Method, lambda f, *args: (method if f.expr.free_symbols - {RATIO} else kept)(f, *args))


@dataclass(frozen=True)
class RatioFunction:
    """`expr` is written in `RATIO`, and is real and finite wherever that is positive."""

    expr: sp.Expr

    @property
    def mean(self) -> sp.Expr:
        """What the steps call its mean."""
        return sp.Function("E_q")(self.expr)

    def at(self, ratio: sp.Expr) -> sp.Expr:
        value = safe.replace(self.expr, {RATIO: ratio})
        return value if value.free_symbols else resolve(value, {})

    def per_mass(self, ratio: sp.Expr) -> sp.Expr:
        """f(t)/t, whose mean under the cases is that of f under the controls."""
        return RatioFunction(self.expr / RATIO).at(ratio)

    @_kept_without_symbols
    def end(self, group: Group) -> End:
        per_mass = self.expr / RATIO if group == CASES else safe.replace(self.expr, {RATIO: 1 / RATIO})
        with between(RATIO, sp.S.One, sp.oo):
            limit, growth = attempt(_FAR_OUT.limit, per_mass), attempt(growth_of, per_mass, RATIO)
        return End(per_mass, limit, growth or attempt(growth_by_branches, per_mass, RATIO))

    @_kept_without_symbols
    def monomials(self) -> dict[Monomial, sp.Expr] | None:
        """The coefficients, if f is a sum of powers of t times powers of ln t."""
        with between(RATIO, sp.S.Zero, sp.oo):
            terms = attempt(multiplied_out, self.expr, RATIO)
        if terms is None or not all(term.has_only("logs") and set(term.logs) <= {RATIO} for term in terms):
            return None
        logs = [degree(term.logs.get(RATIO, sp.S.Zero)) for term in terms]
        if None in logs:
            return None
        return {Monomial(term.power, n or 0): term.coefficient for term, n in zip(terms, logs, strict=True)}

    def hinges(self) -> tuple[list[tuple[sp.Expr, Hinge]], "RatioFunction"]:
        """The terms in which two lines meet at a kink, as multiples of hinges, and the rest of f."""
        found, rest = [], self.expr
        for kink in sorted(self.expr.atoms(sp.Max, sp.Min), key=sp.default_sort_key):
            slot = sp.Dummy()
            weight, (first, second, *more) = rest.xreplace({kink: slot}).diff(slot), kink.args
            side = 1 if isinstance(kink, sp.Max) else -1
            with between(RATIO, sp.S.Zero, sp.oo):
                line = None if more or weight.has(RATIO, slot) else polynomial(side * (first - second), RATIO)
            if line and max(line) == 1 and _is_linear_in(rest, kink):
                found.append((side * weight, Hinge(line.get(0, sp.S.Zero), line[1])))
                rest = safe.replace(rest, {kink: second})
        return found, RatioFunction(rest)


def _is_linear_in(expr: sp.Expr, part: sp.Expr) -> bool:
    """Whether the part stands in no function, such as a step, whose slope would hide it."""
    return not any(each != part and each.has(part) for each in expr.atoms(sp.Function, sp.Max, sp.Min))


def with_plain_kinks(expr: sp.Expr) -> sp.Expr:
    """With |z| and sign(z) written so that SymPy neither takes z for complex nor decides its sign in floats."""
    if safe.is_leaf(expr) or not expr.has(RATIO):
        return expr
    args = [with_plain_kinks(arg) for arg in expr.args]
    if isinstance(expr, sp.sign):
        return 2 * sp.Heaviside(args[0], evaluate=False) - 1
    return sp.Max(args[0], -args[0], evaluate=False) if isinstance(expr, sp.Abs) else safe.build(expr, args)
