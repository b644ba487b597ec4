"""Families on whole numbers."""

from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra.cases import assume, is_zero
from rocsym.distributions.base import Array, Distribution
from rocsym.distributions.family import NONNEGATIVE, POSITIVE, Domain, Parameter, Parametric
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.masses import (
    BinomialMasses,
    KatzMasses,
    NegativeBinomialMasses,
    PoissonMasses,
)
from rocsym.distributions.parts import Parts
from rocsym.symbolic import conditions as signs

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

PROBABILITY = Domain("between 0 and 1", signs.NONNEGATIVE, signs.NONNEGATIVE)
CHANCE = Domain("above 0 and at most 1", signs.POSITIVE, signs.NONNEGATIVE)
COUNT = Domain("a whole number that is not negative", signs.NONNEGATIVE, integer=True)

_MOST_BITS_IN_A_TALLY = 3000


class DiscreteFamily(Parametric, Distribution):
    """A discrete family. It declares its `parameters`, and states its `parts`."""


class _Trials(DiscreteFamily):
    n: sp.Expr
    p: sp.Expr

    def parts(self) -> Parts:
        if is_zero(self.n) or is_zero(self.p):
            return Parts.certain(0)
        assume(self.n - 1, signs.NONNEGATIVE)
        return Parts.certain(self.n) if is_zero(1 - self.p) else _counts(BinomialMasses(self.n, self.p))

    @cached_property
    def tally(self) -> "Tally | None":
        n, p = self.n, self.p
        if not (n.is_Integer and p.is_Rational) or n * p.q.bit_length() > _MOST_BITS_IN_A_TALLY:
            return None
        from rocsym.distributions.sample_tally import binomial_tally  # loads NumPy

        return binomial_tally(int(n), p.p, p.q - p.p)

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        if not self.n.is_Integer or self.n >= most:
            return None
        return {k: BinomialMasses(self.n, self.p).mass(k) for k in map(sp.S, range(self.n + 1))}


def _moderate(mean: Array) -> Array:
    if mean.max() > 1e13:
        raise ValueError("NumPy's counts lose their accuracy past 10¹³, and then overflow")
    return mean


def _counts(masses: KatzMasses, first: int = 0) -> Parts:
    return Parts(runs=(Lattice(masses, shift=sp.S(first)),))


class Binomial(_Trials):
    """The number of successes in `n` trials, each with the chance `p`.

    >>> Binomial(3, 0.5).pdf(1).expr
    3/8
    """

    parameters = (Parameter("n", COUNT), Parameter("p", PROBABILITY))
    generator = staticmethod(lambda rng, size, n, p: rng.binomial(_moderate(n).astype(int), p, size))


class Bernoulli(_Trials):
    """1 with the chance `p`, and otherwise 0.

    >>> Bernoulli(0.3).cdf(0).expr
    7/10
    """

    parameters = (Parameter("p", PROBABILITY),)
    n = sp.S.One
    generator = staticmethod(lambda rng, size, p: rng.binomial(1, p, size))


class Poisson(DiscreteFamily):
    """The number of events, whose mean is `rate`.

    >>> Poisson(2).cdf(1).expr
    3*exp(-2)
    """

    parameters = (Parameter("rate", NONNEGATIVE),)
    generator = staticmethod(lambda rng, size, rate: rng.poisson(_moderate(rate), size))

    def parts(self) -> Parts:
        rate = self.values["rate"]
        return Parts.certain(0) if is_zero(rate) else _counts(PoissonMasses(rate))


class Geometric(DiscreteFamily):
    """The number of trials up to the first success, each with the chance `p`: 1, 2, and so on.

    >>> Geometric(0.5).sf(3).expr
    1/8
    """

    parameters = (Parameter("p", CHANCE),)
    generator = staticmethod(lambda rng, size, p: rng.geometric(1 / _moderate(1 / p), size))

    def parts(self) -> Parts:
        p = self.values["p"]
        return Parts.certain(1) if is_zero(1 - p) else _counts(NegativeBinomialMasses(sp.S.One, p), first=1)


class NegativeBinomial(DiscreteFamily):
    """The number of failures before success number `n`, which need not be whole; `p` is the chance of success.

    >>> NegativeBinomial(2, 0.5).pdf(1).expr
    1/4
    """

    parameters = (Parameter("n", POSITIVE), Parameter("p", CHANCE))
    generator = staticmethod(lambda rng, size, n, p: rng.negative_binomial(n, p, size))

    def parts(self) -> Parts:
        n, p = self.values.values()
        return Parts.certain(0) if is_zero(1 - p) else _counts(NegativeBinomialMasses(n, p))


DISCRETE_FAMILIES = (Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial)
