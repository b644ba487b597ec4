"""Lattices: atoms on consecutive whole numbers, with Poisson, binomial or negative binomial masses.

These three are the laws in which the mass at j + 1 over that at j is (alpha + beta·j)/(j + 1) (Katz, 1965; Johnson,
Kemp and Kotz, Univariate Discrete Distributions, chapter 2). Means, bounds on tails and the turns of a likelihood
ratio follow from alpha and beta alone, so each law states little more than these.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, replace
from itertools import accumulate
from operator import mul

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_at_most, is_below, known_equal
from rocsym.algebra.rational import factored
from rocsym.numeric import approximate
from rocsym.special import BetaI, GammaP, GammaQ

MOST_WRITTEN_OUT = 24
_MOST_DOUBLINGS = 400


class KatzMasses(ABC):
    """A law on 0, 1, ..., `top`, with a positive mass at each."""

    @property
    def top(self) -> sp.Expr:
        return sp.oo

    @property
    @abstractmethod
    def growth(self) -> tuple[sp.Expr, sp.Expr]:
        """alpha and beta."""

    @abstractmethod
    def carrier(self, j: sp.Expr) -> sp.Expr:
        """The factor of the mass that is not a power."""

    @abstractmethod
    def powers(self, j: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        """The other factors, as bases with exponents that are linear in j."""

    @abstractmethod
    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        """The mass above j, or up to it, for 0 ≤ j < top."""

    @abstractmethod
    def biased(self) -> "KatzMasses":
        """The length-biased law, less 1."""

    @property
    def mean(self) -> sp.Expr:
        alpha, beta = self.growth
        return factored(alpha / (1 - beta))

    def mass(self, j: sp.Expr) -> sp.Expr:
        return self.carrier(j) * sp.Mul(*(safe.power(*each) for each in self.powers(j)))


@dataclass(frozen=True)
class PoissonMasses(KatzMasses):
    rate: sp.Expr

    @property
    def growth(self) -> tuple[sp.Expr, sp.Expr]:
        return self.rate, sp.S.Zero

    def carrier(self, j: sp.Expr) -> sp.Expr:
        return 1 / safe.apply(sp.factorial, j)

    def powers(self, j: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        return [(self.rate, j), (sp.E, -self.rate)]

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        return (GammaP if upper else GammaQ)(j + 1, self.rate)

    def biased(self) -> KatzMasses:
        return self


@dataclass(frozen=True)
class BinomialMasses(KatzMasses):
    n: sp.Expr
    p: sp.Expr

    @property
    def top(self) -> sp.Expr:
        return self.n

    @property
    def growth(self) -> tuple[sp.Expr, sp.Expr]:
        return self.n * self.p / (1 - self.p), -self.p / (1 - self.p)

    def carrier(self, j: sp.Expr) -> sp.Expr:
        return sp.S.One if j in (0, self.n) else safe.apply(sp.binomial, self.n, j)

    def powers(self, j: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        return [(self.p, j), (1 - self.p, self.n - j)]

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        if j.is_Integer and self.n.is_Integer and self.n <= MOST_WRITTEN_OUT:
            return sp.Add(
                *(self.mass(sp.S(i)) for i in (range(j + 1, self.n + 1) if upper else range(j + 1)))
            )
        return BetaI(j + 1, self.n - j, self.p) if upper else BetaI(self.n - j, j + 1, 1 - self.p)

    def biased(self) -> KatzMasses:
        return BinomialMasses(self.n - 1, self.p)


@dataclass(frozen=True)
class NegativeBinomialMasses(KatzMasses):
    n: sp.Expr
    p: sp.Expr

    @property
    def growth(self) -> tuple[sp.Expr, sp.Expr]:
        return self.n * (1 - self.p), 1 - self.p

    def carrier(self, j: sp.Expr) -> sp.Expr:
        if self.n.is_Integer and self.n <= 3:
            return sp.Mul(*((j + i) / i for i in range(1, self.n)))
        return safe.apply(sp.binomial, j + self.n - 1, j)

    def powers(self, j: sp.Expr) -> list[tuple[sp.Expr, sp.Expr]]:
        return [(1 - self.p, j), (self.p, self.n)]

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        if self.n.is_Integer and self.n <= 3:
            few = BinomialMasses(j + self.n, self.p)
            above = sp.Add(*(sp.expand_func(few.mass(sp.S(i))) for i in range(self.n)))
            return above if upper else 1 - above
        return BetaI(j + 1, self.n, 1 - self.p) if upper else BetaI(self.n, j + 1, self.p)

    def biased(self) -> KatzMasses:
        return NegativeBinomialMasses(self.n + 1, self.p)


@dataclass(frozen=True)
class Lattice:
    """`weight` times the law of `shift` plus a count, without its first `skipped` points."""

    counts: KatzMasses
    weight: sp.Expr = sp.S.One
    shift: sp.Expr = sp.S.Zero
    skipped: sp.Expr = sp.S.Zero

    @property
    def low(self) -> sp.Expr:
        return self.shift + self.skipped

    @property
    def high(self) -> sp.Expr:
        return sp.oo if self.counts.top == sp.oo else self.shift + self.counts.top

    @property
    def total(self) -> sp.Expr:
        return self.tail(self.low - 1, upper=True)

    @property
    def support(self) -> sp.Set:
        return sp.Range(self.low, self.high + 1)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(self.weight, self.shift, *self.counts.growth).free_symbols

    def times(self, share: sp.Expr) -> "Lattice":
        return replace(self, weight=share * self.weight)

    def has_at_most(self, count: int) -> bool:
        return bool((self.high - self.low).is_Integer and self.high - self.low < count)

    def first_atoms(self, count: int) -> list[tuple[sp.Expr, sp.Expr]]:
        """Each mass is a plain multiple of the first, so that sums of them collapse and ties show."""
        points = [self.low + index for index in range(count)]
        if self.step(self.low).free_symbols:
            return [(k, self.mass(k)) for k in points]
        return list(
            zip(points, accumulate(map(self.step, points), mul, initial=self.mass(self.low)), strict=False)
        )

    def holds(self, point: sp.Expr) -> bool:
        return is_at_most(self.low, point) and is_at_most(point, self.high)

    def mass(self, k: sp.Expr) -> sp.Expr:
        return self.weight * self.counts.mass(k - self.shift)

    def step(self, k: sp.Expr) -> sp.Expr:
        """The mass at k + 1 over that at k."""
        alpha, beta = self.counts.growth
        return beta + (alpha - beta) / (k - self.shift + 1)

    def tail(self, k: sp.Expr, upper: bool) -> sp.Expr:
        """The mass above k, or up to it, for low - 1 ≤ k ≤ high."""

        def whole(j: sp.Expr) -> sp.Expr:
            if j == -1 or known_equal(j, self.counts.top):
                return sp.S(int((j == -1) == upper))
            return self.counts.tail(j, upper)

        return self.weight * (whole(k - self.shift) - (0 if upper else whole(self.skipped - 1)))

    def most_beyond(self, k: sp.Expr, upper: bool, function: Callable[[sp.Expr], sp.Expr]) -> sp.Expr:
        """A function of a bound on the mass above k or below it. The steps are monotone, and tend to beta."""
        step, beta = self.step(k), self.counts.growth[1]
        times = 1 / (1 - step) + 1 / (1 - beta) if upper else k - self.shift
        if not step.has(k):
            return function(times * self.mass(k) if upper else sp.S.One)
        falls_away = (sp.Lt if upper else sp.Gt)(step, 1, evaluate=False)
        return sp.Piecewise(
            (function(times * self.mass(k)), falls_away), (function(sp.S.One), True), evaluate=False
        )

    def starting_at(self, k: sp.Expr) -> "Lattice":
        return replace(self, skipped=k - self.shift)


def floor(point: sp.Expr, wholes: tuple[sp.Expr, ...] = ()) -> sp.Expr:
    """The greatest whole number up to the point. The `wholes` are known to be whole."""
    if point.is_infinite:
        return point
    for whole in (sp.S.Zero, *wholes):
        if whole.is_finite is not False and (rest := point - whole).is_Rational:
            return whole + rest.p // rest.q
    if point.free_symbols:
        return sp.floor(point)
    near = sp.floor(approximate(point))
    if is_below(point, near):
        return -first_whole(lambda k: is_at_most(-k, point), -near, sp.oo)
    return first_whole(lambda k: is_below(point, k + 1), near, sp.oo)


def first_whole(test: Callable[[sp.Expr], bool], low: sp.Expr, high: sp.Expr) -> sp.Expr:
    """The least whole number from `low` on that passes a test which all later ones pass, or else `high`."""
    if not low.is_Integer or high.free_symbols:
        decline("it depends on where the symbols fall among the whole numbers")
    for doubling in range(_MOST_DOUBLINGS):
        probe = low + 2**doubling - 1
        if probe >= high or test(probe):
            high = min(probe, high)
            break
        low = probe + 1
    else:
        decline(f"the answer lies beyond 2^{_MOST_DOUBLINGS}")
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if test(middle) else (middle + 1, high)
    return high
