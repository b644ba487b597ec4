"""SciPy's laws of counts that are no family here, by their masses at `K`. Each takes SciPy's shapes, in its order."""

from collections.abc import Callable
from functools import partial
from typing import Any

import sympy as sp
from sympy import oo

from rocsym.algebra import safe
from rocsym.algebra.safe import beta
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.masses import K, NegativeBinomialMasses

Runs = tuple[Lattice, ...]
choose = partial(safe.apply, sp.binomial)


def pmf(mass: sp.Expr, low: sp.Expr | int, high: sp.Expr, **known: Any) -> Runs:
    return (Lattice.of(safe.hold_awkward(mass), low, high, total=sp.S.One, **known),)


def _beta_binomial(n: sp.Expr, a: sp.Expr, b: sp.Expr) -> Runs:
    return pmf(choose(n, K) * beta(K + a, n - K + b) / beta(a, b), 0, n, centre=n * a / (a + b))


def _draws(size: sp.Expr, marked: sp.Expr, drawn: sp.Expr, odds: sp.Expr = sp.S.One) -> Runs:
    """The number of marked items among those drawn: hypergeometric, or Fisher's law if the odds are not even."""
    ways = choose(marked, K) * choose(size - marked, drawn - K) * odds**K
    low, high = max(sp.S.Zero, marked + drawn - size), min(marked, drawn)
    total = choose(size, drawn) if odds == 1 else None
    run = Lattice.of(safe.hold_awkward(ways), low, high, total=total, centre=marked * drawn / max(size, 1))
    return (run.times(1 / run.total),)


def _two_sided_geometric(rate: sp.Expr) -> Runs:
    ratio = sp.exp(-rate)
    run = Lattice(NegativeBinomialMasses(sp.S.One, 1 - ratio), 1 / (1 + ratio))
    return run.starting_at(sp.S.One).reflected(), run


MASSES: dict[str, Callable[..., Runs]] = {
    "betabinom": _beta_binomial,
    "betanbinom": lambda n, a, b: pmf(choose(K + n - 1, K) * beta(a + n, b + K) / beta(a, b), 0, oo),
    "boltzmann": lambda rate, n: pmf(
        sp.exp(-rate * K) * (1 - sp.exp(-rate)) / (1 - sp.exp(-rate * n)), 0, n - 1
    ),
    "dlaplace": _two_sided_geometric,
    "hypergeom": _draws,
    "logser": lambda p: pmf(-(p**K) / (K * safe.log(1 - p)), 1, oo),
    "nchypergeom_fisher": _draws,
    "nhypergeom": lambda size, n, r: _beta_binomial(n, r, size - n - r + 1) if r else pmf(sp.S.One, 0, r),
    "yulesimon": lambda a: pmf(a * beta(K, a + 1), 1, oo, tails=(None, K * beta(K, a + 1))),
    "zipf": lambda a: pmf(K**-a / safe.apply(sp.zeta, a), 1, oo),
    "zipfian": lambda a, n: pmf(K**-a / safe.apply(sp.harmonic, n, a), 1, n),
}
