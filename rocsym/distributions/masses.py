"""The masses of a lattice: a formula, or those of the Poisson, binomial or negative binomial law.

These three are the laws in which the mass at j + 1 over that at j is (alpha + beta·j)/(j + 1) (Katz, 1965; Johnson,
Kemp and Kotz, Univariate Discrete Distributions, chapter 2). Means, bounds on tails and the turns of a likelihood
ratio follow from alpha and beta alone, so each law states little more than these.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.rational import factored
from rocsym.algebra.substitution import resolve
from rocsym.algebra.variables import dummy
from rocsym.calculus.series import MOST_WRITTEN_OUT, step_of
from rocsym.special import BetaI, GammaP, GammaQ
from rocsym.symbolic.discrete import Sum, Summand

K = dummy("k")
"""The variable of a sum over whole numbers."""
_INDEX = dummy("j", "of a tail")

Sides = tuple[sp.Expr | None, sp.Expr | None]
"""Formulas in `K` for the mass up to it and for that above it, where they are known."""


class Masses(ABC):
    """A positive mass at each whole number from `bottom` to `top`."""

    bottom = property(lambda self: sp.S.Zero)
    top = property(lambda self: sp.oo)
    total = property(lambda self: sp.S.One)

    @property
    @abstractmethod
    def centre(self) -> sp.Expr:
        """A point near the largest masses."""

    @property
    @abstractmethod
    def free_symbols(self) -> set[sp.Symbol]: ...

    @abstractmethod
    def mass(self, j: sp.Expr) -> sp.Expr: ...

    @abstractmethod
    def step(self, j: sp.Expr) -> sp.Expr:
        """The mass at j + 1 over that at j."""

    @abstractmethod
    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        """The mass above j, or up to it, for bottom ≤ j < top."""

    def most(self, j: sp.Expr, upper: bool) -> sp.Expr:
        """A bound on the tail."""
        return self.tail(j, upper)

    def reflected(self) -> "Masses":
        return ReflectedMasses(self)


@dataclass(frozen=True)
class ReflectedMasses(Masses):
    """Those of minus a count."""

    original: Masses

    bottom = property(lambda self: -self.original.top)
    top = property(lambda self: -self.original.bottom)
    total = property(lambda self: self.original.total)
    centre = property(lambda self: -self.original.centre)
    free_symbols = property(lambda self: self.original.free_symbols)

    def mass(self, j: sp.Expr) -> sp.Expr:
        return self.original.mass(-j)

    def step(self, j: sp.Expr) -> sp.Expr:
        return 1 / self.original.step(-j - 1)

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        return self.original.tail(-j - 1, not upper)

    def most(self, j: sp.Expr, upper: bool) -> sp.Expr:
        return self.original.most(-j - 1, not upper)

    def reflected(self) -> Masses:
        return self.original


@dataclass(frozen=True)
class FormulaMasses(Masses):
    """A formula in `K`, with what is known of it. See `Lattice.of`."""

    formula: sp.Expr
    ends: tuple[sp.Expr, sp.Expr]
    middle: sp.Expr
    tails: Sides = (None, None)
    bounds: Sides = (None, None)
    known_total: sp.Expr | None = None

    bottom = property(lambda self: self.ends[0])
    top = property(lambda self: self.ends[1])
    centre = property(lambda self: self.middle)

    @property
    def total(self) -> sp.Expr:
        return self._between(*self.ends) if self.known_total is None else self.known_total

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(self.formula, *self.ends).free_symbols - {K}

    def mass(self, j: sp.Expr) -> sp.Expr:
        return _at(self.formula, j)

    @cached_property
    def _step(self) -> sp.Expr:
        return step_of(self.formula, K)

    def step(self, j: sp.Expr) -> sp.Expr:
        return _at(self._step, j)

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        ranges = (self.bottom, j), (j + 1, self.top)
        own, other = ranges[upper], ranges[not upper]
        formula = self.tails[upper]
        if formula is not None and not _is_short(*own) and not (formula.has(sp.hyper) and _is_short(*other)):
            return _at(formula, j)
        has_other = _is_short(*other) or self.tails[not upper] is not None
        if has_other and self.known_total is not None and not _is_short(*own):
            return self.known_total - self.tail(j, not upper)
        return self._between(*own)

    def most(self, j: sp.Expr, upper: bool) -> sp.Expr:
        return self.tail(j, upper) if (bound := self.bounds[upper]) is None else _at(bound, j)

    def _between(self, first: sp.Expr, last: sp.Expr) -> sp.Expr:
        if _is_short(first, last):
            return sp.Add(*(self.mass(first + place) for place in range(last - first + 1)))
        index = _INDEX if _INDEX not in sp.Tuple(first, last).free_symbols else sp.Dummy("j")
        bounds = (sp.oo if bound is None else _at(bound, index) for bound in self.bounds)
        return Sum(Summand(self.mass(index), *bounds, self.centre), (index, first, last))


def _at(formula: sp.Expr, j: sp.Expr) -> sp.Expr:
    return (resolve if j.is_Integer and formula.has(sp.Piecewise) else safe.replace)(formula, {K: j})


def _is_short(first: sp.Expr, last: sp.Expr) -> bool:
    return bool(first.is_Integer and last.is_Integer and last - first < MOST_WRITTEN_OUT)


class KatzMasses(Masses):
    """A law on 0, 1, ..., `top`, with a positive mass at each."""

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
    def biased(self) -> "KatzMasses":
        """The length-biased law, less 1."""

    @property
    def mean(self) -> sp.Expr:
        alpha, beta = self.growth
        return factored(alpha / (1 - beta))

    centre = mean

    @property
    def gini(self) -> sp.Expr:
        """E|X - X'| over twice the mean (Ramasubban, 1958), by Parseval's formula for the characteristic function."""
        alpha, beta = self.growth
        if beta == 0:
            return safe.exp(-2 * alpha) * (sp.besseli(0, 2 * alpha) + sp.besseli(1, 2 * alpha))
        z = factored(-4 * beta / (1 - beta) ** 2)
        return sp.hyper([factored(alpha / beta) + 1, sp.S.Half], [2], z) / factored(1 - beta)

    @property
    def free_symbols(self) -> set[sp.Symbol]:
        return sp.Tuple(*self.growth).free_symbols

    def step(self, j: sp.Expr) -> sp.Expr:
        alpha, beta = self.growth
        return beta + (alpha - beta) / (j + 1)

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
    top = property(lambda self: self.n)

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
        miss = 1 - self.p
        return [(sp.E, miss.exp * j) if isinstance(miss, sp.exp) else (miss, j), (self.p, self.n)]

    def tail(self, j: sp.Expr, upper: bool) -> sp.Expr:
        if self.n.is_Integer and self.n <= 3:
            terms = (sp.rf(j + 1, i) * self.p**i / sp.factorial(i) for i in range(self.n))
            above = safe.power(*self.powers(j + 1)[0]) * sp.Add(*terms)
            return above if upper else 1 - above
        return BetaI(j + 1, self.n, 1 - self.p) if upper else BetaI(self.n, j + 1, self.p)

    def biased(self) -> KatzMasses:
        return NegativeBinomialMasses(self.n + 1, self.p)
