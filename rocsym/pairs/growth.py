"""How fast a function of the likelihood ratio may grow: a bound c·uᵃ·(1 + ln u)ⁿ that holds for every u ≥ 1.

The bound is built from the inside out, by the triangle inequality. A divisor needs a bound from below, which a sum
has only if one term outweighs all those of the other sign. It need not be tight: it says which moment of the
ratio is enough for a mean to be finite, and how much of a series is left.
"""

from dataclasses import dataclass
from functools import reduce
from operator import mul

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, between, decline, is_at_most, is_positive, known, sign
from rocsym.algebra.powers import absolute
from rocsym.algebra.substitution import resolve
from rocsym.pairs.branches import Branch, branches
from rocsym.special import Probability
from rocsym.symbolic.conditions import NONNEGATIVE, NONPOSITIVE, POSITIVE

_BELOW_TWO = (sp.sin, sp.cos, sp.atan, sp.tanh, sp.erf, sp.erfc, sp.Heaviside, Probability)


@dataclass(frozen=True)
class Growth:
    """scale · u^power · (1 + ln u)^logs."""

    scale: sp.Expr = sp.S.One
    power: sp.Expr = sp.S.Zero
    logs: int = 0

    def __mul__(self, other: "Growth") -> "Growth":
        return Growth(self.scale * other.scale, self.power + other.power, self.logs + other.logs)

    def __add__(self, other: "Growth") -> "Growth":
        """A bound on the sum."""
        side = sign(self.power - other.power) or self.logs - other.logs
        fast, slow = (self, other) if side >= 0 else (other, self)
        scale, extra = slow.scale, slow.logs - fast.logs
        if extra > 0:  # 1 + ln u ≤ m u^(1/m) for any m ≥ 1
            scale *= (1 + extra / (fast.power - slow.power)) ** extra
        return Growth(fast.scale + scale, fast.power, fast.logs)

    @property
    def is_bounded(self) -> bool:
        return not is_at_most(sp.S.Zero, self.power) if self.logs else not is_positive(self.power)


def growth_of(expr: sp.Expr, u: sp.Symbol, upper: bool = True) -> Growth:
    """A bound on |expr| from above, or from below. It declines if the rules find none."""
    if not expr.has(u):
        return Growth(absolute(expr))
    if expr.as_base_exp()[0] == u and not expr.as_base_exp()[1].has(u):
        return Growth(power=expr.as_base_exp()[1])
    if expr.is_Mul:
        return reduce(mul, (growth_of(factor, u, upper) for factor in expr.args))
    if expr.is_Pow and not expr.exp.has(u):
        base = growth_of(expr.base, u, upper == is_positive(expr.exp))
        logs = (sp.ceiling if upper else sp.floor)(base.logs * safe.release(expr.exp))
        scale = safe.power(base.scale, expr.exp)
        return Growth(scale, base.power * expr.exp, int(logs)) if logs.is_Integer else decline()
    if isinstance(expr, sp.cosh | sp.sinh):
        rising, falling = safe.exp(expr.args[0]) / 2, safe.exp(-expr.args[0]) / 2
        return growth_of(rising + falling if isinstance(expr, sp.cosh) else rising - falling, u, upper)
    return _from_above(expr, u) if upper else _from_below(expr, u)


def growth_by_branches(expr: sp.Expr, u: sp.Symbol) -> Growth:
    """A bound from above, for a `Piecewise` with a branch that has none outside its own interval."""
    found = branches(expr, u, sp.S.One) if expr.has(sp.Piecewise) else decline()
    at_cuts = sp.Add(*(absolute(resolve(expr, {u: each.low})) for each in found))
    return reduce(Growth.__add__, (_on_branch(each, u) for each in found), Growth(at_cuts))


def _on_branch(branch: Branch, u: sp.Symbol) -> Growth:
    """The variable is scaled so that it starts from 1 at an end of the interval."""
    expr, low, high = branch
    with between(u, sp.S.One, sp.oo):
        bound = attempt(growth_of, safe.replace(expr, {u: low * u}), u)
        if high == sp.oo:
            bound = bound or decline()
            return Growth(bound.scale / safe.power(low, bound.power), bound.power, max(bound.logs, 0))
        bound = bound or growth_of(safe.replace(expr, {u: high / u}), u)
    return Growth(bound.scale * safe.power(high / low, absolute(bound.power) + abs(bound.logs)))


def _from_above(expr: sp.Expr, u: sp.Symbol) -> Growth:
    if expr.is_Add or isinstance(expr, sp.Max | sp.Min | sp.Piecewise):
        parts = [piece.expr for piece in expr.args] if isinstance(expr, sp.Piecewise) else expr.args
        return reduce(Growth.__add__, (growth_of(part, u) for part in parts if part != 0))
    if isinstance(expr, _BELOW_TWO) or (isinstance(expr, sp.exp) and known(expr.exp, NONPOSITIVE)):
        return Growth(sp.S(2))
    if not isinstance(expr, sp.log):
        decline()
    bounds = [growth_of(expr.args[0], u, upper) for upper in (False, True)]
    slope = sp.Add(*(absolute(each.power) + abs(each.logs) for each in bounds))
    return Growth(slope + sp.Add(*(each.scale + 1 / each.scale for each in bounds)), logs=int(slope != 0))


def _from_below(expr: sp.Expr, u: sp.Symbol) -> Growth:
    constant, rest = expr.as_independent(u, as_Add=True) if expr.is_Add else decline()
    terms = [(sign(term), term) for term in (constant, *sp.Add.make_args(rest))]
    for side in sorted({side for side, _ in terms} - {0}):
        bounds = (growth_of(term, u, upper=False) for own, term in terms if own == side)
        lead = reduce(lambda one, other: other if is_positive(other.power - one.power) else one, bounds)
        if not (others := [growth_of(term, u) for own, term in terms if own == -side]):
            return lead
        against = reduce(Growth.__add__, others)
        is_faster = known(lead.power - against.power, NONNEGATIVE) and lead.logs >= against.logs
        if is_faster and known(lead.scale - against.scale, POSITIVE):
            return Growth(lead.scale - against.scale, lead.power, lead.logs)
    decline()
