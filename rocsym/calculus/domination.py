"""Bounds on an integrand that hold for all small steps, and whether their integrals or sums converge.

The asymptotics at the ends are worked out with the step as a bound variable. They decline wherever they would depend on
it, as those of exp(-h·x) do, so a convergence that is found is uniform in the step.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from itertools import islice, product

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import ends
from rocsym.algebra.cases import (
    Declined,
    assume,
    attempt,
    between,
    briefly,
    decline,
    gap,
    known,
    signs,
    unrecorded,
)
from rocsym.algebra.continuity import operations_on
from rocsym.algebra.domains import smooth_where
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.algebra.series import STEP
from rocsym.algebra.sums import addends
from rocsym.algebra.tidy import tidy
from rocsym.calculus.integration import integrate
from rocsym.special import Probability
from rocsym.special.shapes import variable_for
from rocsym.symbolic.conditions import NONNEGATIVE, NONZERO, POSITIVE
from rocsym.symbolic.discrete import RoughSummand, Sum, Summand
from rocsym.symbolic.implicit import integral

CLOSE = sp.Rational(1, 10**9)
"""What holds for all steps below this holds for all small ones."""
EFFORT_OF_A_CLOSED_FORM = 1000
_MOST_BOUNDS = 6


@dataclass(frozen=True)
class Span:
    """What an integral runs over, or a sum if it `is_whole`."""

    x: sp.Symbol
    low: sp.Expr
    high: sp.Expr
    is_whole: bool
    bounds: tuple[sp.Expr, ...] = ()
    """Those of a `Summand`, which show where the large terms lie."""

    @contextmanager
    def inside(self) -> Iterator[None]:
        with between(self.x, self.low - int(self.is_whole), self.high + int(self.is_whole)):
            for room in (self.x - self.low, self.high - self.x) if self.is_whole else ():
                if not room.has(sp.oo, -sp.oo):
                    assume(room, NONNEGATIVE)
            yield

    def total(self, body: sp.Expr) -> sp.Expr:
        """The integral or the sum, in closed form if the rules find one."""
        if not self.is_whole and known(gap(self.high, self.low), POSITIVE):
            return -replace(self, low=self.high, high=self.low).total(body)
        with self.inside():
            factor, body = tidy(body).as_independent(self.x, as_Add=False)
        if factor == 0:
            return sp.S.Zero
        with suppress(Declined), briefly(EFFORT_OF_A_CLOSED_FORM):
            return factor * self.closed(body)
        if self.is_whole:
            bounds = [at_zero(each) for each in self.bounds]
            is_guided = bounds and not sp.Tuple(*bounds).has(sp.nan, sp.zoo)
            return factor * Sum(
                RoughSummand(body, *bounds) if is_guided else body, (self.x, self.low, self.high)
            )
        if self.low == -self.high:
            # At the chance line, what is odd often drops out.
            with suppress(Declined), briefly(EFFORT_OF_A_CLOSED_FORM):
                return factor * self.closed(_even_part(body, self.x))
        return factor * integral(body, self.x, self.low, self.high)

    def closed(self, body: sp.Expr) -> sp.Expr:
        with unrecorded():
            return self._mass(body) if self.is_whole else integrate(body, self.x, self.low, self.high)

    def _mass(self, body: sp.Expr) -> sp.Expr:
        """The sum of a Poisson or negative binomial series, whose terms have the ratio (αk + β)/(k + 1) (Panjer)."""
        if self.low.is_infinite:
            decline()
        k, term = self.x, safe.replace(body, {self.x: self.x + self.low})
        with between(k, -sp.S.One, sp.oo):
            line = factored(tidy((k + 1) * safe.replace(term, {k: k + 1}) / term))
        alpha, beta = factored(line.diff(k)), safe.replace(line, {k: sp.S.Zero})
        if (
            self.high != sp.oo
            or alpha.has(k)
            or not line.is_polynomial(k)
            or not known(1 - alpha**2, POSITIVE)
        ):
            decline()
        first = safe.replace(term, {k: sp.S.Zero})
        if alpha == 0:
            return first * safe.exp(beta)
        return first * safe.power(1 - alpha, -beta / alpha) if known(alpha, NONZERO) else decline()

    def converges(self, term: sp.Expr) -> bool:
        """Whether a product converges absolutely, by asymptotics that are alike for all steps."""
        factors = sp.Mul.make_args(term)
        divisors = (each.base for each in factors if each.is_Pow and not known(each.exp, NONNEGATIVE))
        if not all(known(each, NONZERO) for each in divisors if each.has(self.x)):
            return False
        # These are bounded by their terms, though they may vanish.
        loose = [each for each in factors if whole_base(each).is_Add or isinstance(whole_base(each), sp.log)]
        firm = sp.Mul(*(each for each in factors if each not in loose))
        open_ends = [
            each for each in ends(self.x, self.low, self.high) if each.end.is_infinite or not self.is_whole
        ]
        return all(attempt(each.converges, firm, sp.Mul(*loose)) for each in open_ends)


def whole_base(factor: sp.Expr) -> sp.Expr:
    return factor.base if factor.is_Pow and factor.exp.is_Integer and factor.exp > 0 else factor


def _even_part(body: sp.Expr, x: sp.Symbol) -> sp.Expr:
    both = sp.expand_power_exp(body + safe.replace(body, {x: -x}))
    # Factoring must see that exp(-x) is 1/exp(x).
    slot = sp.Dummy(positive=True)
    slots = {each: slot**rate for each in both.atoms(sp.exp) if (rate := each.args[0] / x).is_Integer}
    return tidy(safe.replace(factored(safe.replace(both, slots)), {slot: sp.exp(x)}) / 2)


def body_and_span(node: sp.Expr) -> tuple[sp.Expr, Span]:
    if len(node.limits) != 1 or len(node.limits[0]) != 3:
        decline()
    if any(node.variables[0] in each.variables for each in node.function.atoms(sp.Integral, sp.Sum)):
        # Else that inner one would seem to depend on the variable.
        renamed = {node.variables[0]: variable_for(node, "x")}
        node = safe.build(node, [safe.replace(arg, renamed) for arg in node.args])
    body, *bounds = node.function.args[:4] if isinstance(node.function, Summand) else [node.function]
    # The rules know the signs and the asymptotics of Γ.
    body = safe.replace(
        body, {each: each.rewrite(sp.gamma, deep=False) for each in body.atoms(sp.factorial, sp.binomial)}
    )
    x, low, high = node.limits[0]
    return body, Span(x, low, high, isinstance(node, sp.Sum), tuple(bounds))


@contextmanager
def close_by(body: sp.Expr, over: Span, least: sp.Expr) -> Iterator[None]:
    """Reason about the whole range, and all steps from the least to a little above 0, at once."""
    with between(STEP, least, CLOSE):
        for node in operations_on(STEP, body):
            part = node.as_independent(over.x, as_Add=True)[0] if node.is_Add else sp.S.Zero
            if part.has(STEP) and part.is_polynomial(STEP) and (found := signs(at_zero(part))) <= NONZERO:
                assume(part, found)
        with over.inside():
            yield


def at_zero(expr: sp.Expr) -> sp.Expr:
    return safe.replace(expr, {STEP: sp.S.Zero})


def is_smooth(body: sp.Expr, over: Span) -> bool:
    """Whether it is so in the step, at 0 too, all over the range."""
    with close_by(body, over, -CLOSE):
        needs = (smooth_where(node) for node in operations_on(STEP, body) if node != STEP)
        return all(each is not None and all(known(need.expr, need.signs) for need in each) for each in needs)


def is_dominated(term: sp.Expr, over: Span) -> bool:
    """Whether its integral converges absolutely, and alike for all steps around 0."""
    if not is_smooth(term, over):
        return False
    with close_by(term, over, -CLOSE):
        return term == 0 or over.converges(term)


def separate_terms(expr: sp.Expr, x: sp.Symbol) -> list[sp.Expr]:
    """Its terms multiplied out, with ln(a + b) as ln a + ln(1 + b/a), where b/a stays finite as the step falls."""

    def split(log: sp.log) -> sp.Expr:
        total = log.args[0]
        if not total.is_Add:
            parts = split_log(total) if known(total, POSITIVE) else log
            return (
                log
                if parts == log
                else safe.replace(parts, {each: split(each) for each in moving_logs(parts)})
            )
        weights: dict[sp.Expr, sp.Expr] = {}
        for weight, shape in (each.as_independent(x, as_Add=False) for each in total.args):
            weights[shape] = weights.get(shape, sp.S.Zero) + weight
        terms = [weight * shape for shape, weight in weights.items()]
        for first in terms:
            ratio = sp.Add(*(each / first for each in terms if each != first))
            if known(first, POSITIVE) and not at_zero(factored(ratio)).has(sp.nan, sp.zoo):
                return split_log(first) + safe.log(1 + ratio)
        return log

    def moving_logs(part: sp.Expr) -> list[sp.log]:
        return [each for each in part.atoms(sp.log) if each.has(STEP) and each.has(x)]

    return list(addends(safe.replace(expr, {each: split(each) for each in moving_logs(expr)})))


def bounds_of(term: sp.Expr) -> list[sp.Expr]:
    """Simpler products that are at least as large in size, and last the term itself.

    A probability is at most 1, a positive sum in the denominator is at least any of its terms, and ln(1 + u) ≤ u.
    """

    def options(factor: sp.Expr) -> list[sp.Expr]:
        if isinstance(factor, sp.log) and factor.has(STEP) and known(factor.args[0] - 1, NONNEGATIVE):
            return [factor.args[0] - 1, factor]
        base, times = factor.as_base_exp()
        if not (base.is_Add and times.is_Integer and times < 0 and factor.has(sp.Function)):
            return [factor]
        is_positive = all(known(each, POSITIVE) for each in base.args)
        return [*(each**times for each in base.args if is_positive), factor]

    def without(is_bounded: Callable[[sp.Expr], bool], bound: sp.Expr) -> sp.Expr:
        return sp.Mul(*(each for each in sp.Mul.make_args(bound) if not is_bounded(each)))

    choices = islice(product(*map(options, sp.Mul.make_args(term))), _MOST_BOUNDS)
    products = [without(is_probability, sp.Mul(*each)) for each in choices]
    return list(dict.fromkeys([*products, *(without(_is_moving_share, each) for each in products), term]))


def is_probability(factor: sp.Expr) -> bool:
    return isinstance(whole_base(factor), Probability)


def is_share(factor: sp.Expr) -> bool:
    base, times = factor.args if factor.is_Pow else (factor, sp.S.One)
    return all(known(each, NONNEGATIVE) for each in (base, 1 - base, times)) or (
        known(base - 1, NONNEGATIVE) and known(-times, NONNEGATIVE)
    )


def _is_moving_share(factor: sp.Expr) -> bool:
    return factor.has(STEP) and is_share(factor)
