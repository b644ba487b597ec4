"""Discrete markers: finite ones are enumerated, and counts with one ratio per event add."""

from collections.abc import Sequence
from typing import NamedTuple

import sympy as sp

from rocsym.algebra.cases import known_equal
from rocsym.algebra.rational import factored
from rocsym.distributions.atoms import MOST_ATOMS, Atom, K, Parts, gathered, parts_of, require_listable
from rocsym.distributions.base import Distribution
from rocsym.distributions.families.discrete import NegativeBinomial, Poisson
from rocsym.errors import ConditionError

Pair = tuple[Distribution, Distribution]
Table = tuple[tuple[sp.Expr, sp.Expr], ...]
"""The positive, finite values of a likelihood ratio, each with the controls' mass."""


def _listed(parts: Parts) -> Parts:
    if parts.densities or not all((run.high - run.low).is_Integer for run in parts.runs):
        raise ConditionError(
            "beside other markers, a law with atoms must have no density, be paired with another such law, "
            "and have a number of values that does not depend on a symbol"
        )
    require_listable(sum(run.high - run.low + 1 for run in parts.runs))
    points = [
        (run.low + k, run.mass(run.low + k)) for run in parts.runs for k in range(run.high - run.low + 1)
    ]
    return Parts(gathered([*parts.atoms, *points]))


def table_of(pair: Pair) -> Table:
    controls, cases = (_listed(parts_of(law)) for law in pair)
    ratios = ((factored(cases.single(value) / mass), mass) for value, mass in controls.atoms)
    return gathered((ratio, mass) for ratio, mass in ratios if ratio != 0)


class Listing(NamedTuple):
    """A discrete law: single atoms, and runs as their ends and their mass at `K`."""

    atoms: tuple[Atom, ...]
    runs: tuple[tuple[sp.Expr, sp.Expr, sp.Expr], ...]


Counts = tuple[Listing, ...]
"""The two laws of a marker that takes the same infinitely many values under both."""


def is_endless(pair: Pair) -> bool:
    both = [parts_of(law) for law in pair]
    has_no_end = any(run.high == sp.oo for parts in both for run in parts.runs)
    return has_no_end and not any(parts.densities for parts in both)


def counts_of(pair: Pair) -> Counts:
    both = [parts_of(law) for law in pair]
    first, second = ({(run.low, run.high) for run in parts.runs} for parts in both)
    values = [value for parts in both for value, _ in parts.atoms]
    if (
        first != second
        or not all(low.is_Integer for low, _ in first)
        or not all(value.is_Rational and parts.mass(value) != 0 for value in values for parts in both)
    ):
        raise ConditionError(
            "beside other markers, a marker with infinitely many values must take the same rational values "
            "under both laws"
        )
    return tuple(
        Listing(parts.atoms, tuple((run.low, run.high, run.mass(K)) for run in parts.runs)) for parts in both
    )


def combined(tables: Sequence[Table]) -> Table:
    """That of independent markers together."""
    total = {sp.S.One: sp.S.One}
    for table in tables:
        products: dict[sp.Expr, sp.Expr] = {}
        for ratio, mass in total.items():
            for other, share in table:
                value = factored(ratio * other)
                products[value] = factored(products.get(value, sp.S.Zero) + mass * share)
            if len(products) > MOST_ATOMS:
                raise ConditionError(
                    f"the likelihood ratio of these discrete markers has more than {MOST_ATOMS:,} values, "
                    "which is the limit; use fewer markers"
                )
        total = products
    return tuple(total.items())


def as_one_count(pairs: Sequence[Pair]) -> Pair | None:
    """The laws of the sum, if it is sufficient and stays in Katz's class."""
    growths = []
    for pair in pairs:
        both = [parts_of(law) for law in pair]
        if any(parts.atoms or parts.densities or len(parts.runs) != 1 for parts in both):
            return None
        first, second = (parts.runs[0] for parts in both)
        if any(run.skipped != 0 or run.high != sp.oo for run in (first, second)) or first.low != second.low:
            return None
        growths.append((*first.counts.growth, *second.counts.growth))
    a0, b0, a1, b1 = growths[0]
    # Each event multiplies the ratio by (α₁ + β₁j)/(α₀ + β₀j), which must be one number for all markers and all j.
    if not all(
        known_equal(factored(gap), 0)
        for c0, d0, c1, d1 in growths
        for gap in (c1 * a0 - a1 * c0, d1 * a0 - a1 * d0, d0 - b0)
    ):
        return None
    controls, cases = (
        Poisson(alpha) if beta == 0 else NegativeBinomial(factored(alpha / beta), 1 - beta)
        for alpha, beta in ((sp.Add(*(each[k] for each in growths)), b) for k, b in ((0, b0), (2, b1)))
    )
    return controls, cases
