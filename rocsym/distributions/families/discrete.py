"""Families on whole numbers."""

from abc import abstractmethod
from functools import cached_property
from typing import TYPE_CHECKING

import sympy as sp

from rocsym.algebra.cases import is_below, is_zero
from rocsym.distributions.family import NONNEGATIVE, POSITIVE, Domain, Parameter, Parametric
from rocsym.distributions.lattice import BinomialMasses, Lattice, NegativeBinomialMasses, PoissonMasses
from rocsym.distributions.parts import Atomic, Parts
from rocsym.symbolic import conditions as signs

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

PROBABILITY = Domain("between 0 and 1", signs.NONNEGATIVE, signs.NONNEGATIVE)
CHANCE = Domain("above 0 and at most 1", signs.POSITIVE, signs.NONNEGATIVE)
COUNT = Domain("a whole number that is not negative", signs.NONNEGATIVE, integer=True)

_MOST_BITS_IN_A_TALLY = 3000


def _certain(value: sp.Expr | int) -> Parts:
    return Parts(atoms=((sp.S(value), sp.S.One),))


class DiscreteFamily(Parametric, Atomic):
    """A discrete family. It declares its `parameters`, and `masses` takes them by name."""

    @staticmethod
    @abstractmethod
    def masses(*args: sp.Expr, **values: sp.Expr) -> Parts: ...

    def parts(self) -> Parts:
        return self.masses(**self.values)


class Binomial(DiscreteFamily):
    """The number of successes in `n` trials, each with the chance `p`.

    >>> Binomial(3, 0.5).pdf(1).expr
    3/8
    """

    parameters = (Parameter("n", COUNT), Parameter("p", PROBABILITY))

    @staticmethod
    def masses(n: sp.Expr, p: sp.Expr) -> Parts:
        if is_below(n, sp.S.One) or is_zero(p):
            return _certain(0)
        return _certain(n) if is_zero(1 - p) else Parts(runs=(Lattice(BinomialMasses(n, p)),))

    @cached_property
    def tally(self) -> "Tally | None":
        return _binomial_tally(**self.values)

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        return _binomial_table(most, **self.values)


class Bernoulli(DiscreteFamily):
    """1 with the chance `p`, and otherwise 0.

    >>> Bernoulli(0.3).cdf(0).expr
    7/10
    """

    parameters = (Parameter("p", PROBABILITY),)

    @staticmethod
    def masses(p: sp.Expr) -> Parts:
        return Binomial.masses(sp.S.One, p)

    @cached_property
    def tally(self) -> "Tally | None":
        return _binomial_tally(sp.S.One, **self.values)

    def short_table(self, most: int) -> dict[sp.Expr, sp.Expr] | None:
        return _binomial_table(most, sp.S.One, **self.values)


def _binomial_table(most: int, n: sp.Expr, p: sp.Expr) -> dict[sp.Expr, sp.Expr] | None:
    if not n.is_Integer or n >= most:
        return None
    return {k: BinomialMasses(n, p).mass(k) for k in map(sp.S, range(n + 1))}


def _binomial_tally(n: sp.Expr, p: sp.Expr) -> "Tally | None":
    if not (n.is_Integer and p.is_Rational) or n * p.q.bit_length() > _MOST_BITS_IN_A_TALLY:
        return None
    from rocsym.distributions.sample_tally import binomial_tally  # loads NumPy

    return binomial_tally(int(n), p.p, p.q - p.p)


class Poisson(DiscreteFamily):
    """The number of events, whose mean is `rate`.

    >>> Poisson(2).cdf(1).expr
    3*exp(-2)
    """

    parameters = (Parameter("rate", NONNEGATIVE),)

    @staticmethod
    def masses(rate: sp.Expr) -> Parts:
        return _certain(0) if is_zero(rate) else Parts(runs=(Lattice(PoissonMasses(rate)),))


class Geometric(DiscreteFamily):
    """The number of trials up to the first success, each with the chance `p`: 1, 2, and so on.

    >>> Geometric(0.5).sf(3).expr
    1/8
    """

    parameters = (Parameter("p", CHANCE),)

    @staticmethod
    def masses(p: sp.Expr) -> Parts:
        return (
            _certain(1)
            if is_zero(1 - p)
            else Parts(runs=(Lattice(NegativeBinomialMasses(sp.S.One, p), shift=sp.S.One),))
        )


class NegativeBinomial(DiscreteFamily):
    """The number of failures before success number `n`, which need not be whole; `p` is the chance of success.

    >>> NegativeBinomial(2, 0.5).pdf(1).expr
    1/4
    """

    parameters = (Parameter("n", POSITIVE), Parameter("p", CHANCE))

    @staticmethod
    def masses(n: sp.Expr, p: sp.Expr) -> Parts:
        return _certain(0) if is_zero(1 - p) else Parts(runs=(Lattice(NegativeBinomialMasses(n, p)),))


DISCRETE_FAMILIES = (Bernoulli, Binomial, Poisson, Geometric, NegativeBinomial)
