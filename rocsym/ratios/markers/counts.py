"""Discrete markers: finite ones are enumerated, and counts with one ratio per event add."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, known_equal
from rocsym.algebra.rational import factored
from rocsym.distributions.affine import moved
from rocsym.distributions.base import Distribution
from rocsym.distributions.families.discrete import Binomial, NegativeBinomial, Poisson
from rocsym.distributions.parts import (
    MOST_ATOMS,
    Atom,
    K,
    Parts,
    gathered,
    parts_of,
    require_listable,
)
from rocsym.errors import DerivationError
from rocsym.ratios.atoms.ranking import TooManyRanked, ranking

MarkerLaws = tuple[Distribution, Distribution]
Table = tuple[tuple[sp.Expr, sp.Expr], ...]
"""The positive, finite values of a likelihood ratio, each with the controls' mass."""


def has_density(pair: MarkerLaws) -> bool:
    return any(parts_of(law).densities for law in pair)


def _parts(pair: MarkerLaws) -> Sequence[Parts]:
    """Both laws. Those without a least value are relabelled to have one, where that can keep their ratio."""
    both: Sequence[Parts] = [parts_of(law) for law in pair]
    if not any(run.low == -sp.oo for parts in both for run in parts.runs):
        return both
    with suppress(TooManyRanked, Declined):
        both = ranking(both[0], both[1]).laws
    if all(run.high != sp.oo for parts in both for run in parts.runs):
        return [moved(parts, sp.S.NegativeOne, sp.S.Zero) for parts in both]
    return both


def is_endless(pair: MarkerLaws) -> bool:
    """Whether the laws share infinitely many values."""
    return all(any(run.high == sp.oo for run in parts.runs) for parts in _parts(pair))


def _values(parts: Parts, stop: sp.Expr = sp.oo) -> list[sp.Expr]:
    """Its single atoms, and those of its runs below `stop`."""
    counts = [(run.high + 1 if stop == sp.oo else min(run.high + 1, stop)) - run.low for run in parts.runs]
    if any(run.low == -sp.oo for run in parts.runs):
        raise DerivationError(
            "beside other markers, a marker's two laws must both have a least value, or neither"
        )
    if not all(count.is_Integer for count in counts):
        raise DerivationError(
            "beside other markers, the number of a marker's values must not depend on a symbol"
        )
    require_listable(sum(counts))
    more = [
        (run.low + k, sp.S.Zero) for run, count in zip(parts.runs, counts, strict=True) for k in range(count)
    ]
    return [value for value, _ in gathered([*parts.atoms, *more])]


def table_of(pair: MarkerLaws) -> Table:
    """For laws of which one has finitely many values."""
    controls, cases = both = _parts(pair)
    finite = next(parts for parts in both if all(run.high != sp.oo for run in parts.runs))
    masses = ((controls.mass(value), cases.mass(value)) for value in _values(finite))
    return gathered((factored(other / own), own) for own, other in masses if own != 0 and other != 0)


class Listing(NamedTuple):
    """A law on the values that it shares with another: atoms, and runs as first value, last, and mass at `K`."""

    atoms: tuple[Atom, ...]
    runs: tuple[tuple[sp.Expr, sp.Expr, sp.Expr], ...]
    total: sp.Expr


Counts = tuple[Listing, ...]
"""The two laws of a marker that has infinitely many values under both."""


def _outward(both: Sequence[Parts]) -> Iterator[Listing]:
    """Laws without a least value: the values among which their formulas change, and the runs on either side."""
    ends = [end for parts in both for run in parts.runs for end in (run.low, run.high) if end.is_finite]
    left, right = min(ends, default=sp.S.Zero) - 1, max(ends, default=-sp.S.One) + 1
    require_listable(right - left)
    values = {*map(sp.S, range(left + 1, right)), *(value for parts in both for value, _ in parts.atoms)}
    shared = [value for value in sorted(values) if all(parts.mass(value) != 0 for parts in both)]
    sides = [
        (left, -sp.oo),
        *[(right, sp.oo)] * all(any(run.high == sp.oo for run in each.runs) for each in both),
    ]
    for parts in both:
        atoms = tuple((k, parts.mass(k) if left < k < right else parts.single(k)) for k in shared)
        runs = [(*side, run) for side in sides for run in parts.runs if side[1] in (run.low, run.high)]
        outer = (run.between(*sorted(side)).total for *side, run in runs)
        total = sp.Add(*(mass for _, mass in atoms), *outer)
        yield Listing(atoms, tuple((first, last, run.mass(K)) for first, last, run in runs), total)


def counts_of(pair: MarkerLaws) -> Counts:
    both = _parts(pair)
    if all(any(run.low == -sp.oo for run in parts.runs) for parts in both):
        return tuple(_outward(both))
    if not all(value.is_Rational for parts in both for value, _ in parts.atoms):
        raise DerivationError(
            "beside other markers, a marker with infinitely many values must have rational ones"
        )
    start = max(min(run.low for run in parts.runs if run.high == sp.oo) for parts in both)
    singles = {
        value for parts in both for value in _values(parts, start) if value < start or not value.is_Integer
    }
    shared = sorted(value for value in singles if all(parts.mass(value) != 0 for parts in both))
    return tuple(
        Listing(
            (
                *((value, parts.mass(value)) for value in shared),
                *((value, mass) for value, mass in parts.atoms if value not in singles),
            ),
            tuple((max(run.low, start), run.high, run.mass(K)) for run in parts.runs if run.high >= start),
            1 - sp.Add(*(parts.mass(value) for value in sorted(singles.difference(shared)))),
        )
        for parts in both
    )


def combined(tables: Sequence[Table]) -> Table:
    """The law of a product of independent likelihood ratios."""
    total = {sp.S.One: sp.S.One}
    for table in tables:
        products: dict[sp.Expr, sp.Expr] = {}
        for ratio, mass in total.items():
            for other, share in table:
                value = factored(ratio * other)
                products[value] = factored(products.get(value, sp.S.Zero) + mass * share)
            if len(products) > MOST_ATOMS:
                raise DerivationError(
                    f"the likelihood ratio of these discrete markers has more than {MOST_ATOMS:,} values, "
                    "which is the limit; use fewer markers"
                )
        total = products
    return tuple(total.items())


def _spelt_alike(chance: sp.Expr) -> sp.Expr:
    """1/(1 + exp(-ε)) as exp(ε)/(1 + exp(ε)), so that the ties of randomised response show."""
    names = {each: sp.Dummy() for each in chance.atoms(sp.exp) if each.exp.could_extract_minus_sign()}
    plain = chance.xreplace(
        {**{1 / e: name for e, name in names.items()}, **{e: 1 / name for e, name in names.items()}}
    )
    return factored(plain).xreplace({name: 1 / each for each, name in names.items()})


def as_trials(tables: Mapping[MarkerLaws, sp.Expr]) -> MarkerLaws | None:
    """The laws of the number of high ratios, if all the markers have the same two and no other."""
    first, *others = {table_of(pair) for pair in tables}
    if others or len(first) != 2:
        return None
    masses = [[factored(mass * ratio**group) for ratio, mass in first] for group in (0, 1)]
    if not all(known_equal(factored(sp.Add(*each)), 1) for each in masses):
        return None
    controls, cases = (
        Binomial(sp.Add(*tables.values()), _spelt_alike(safe.release(high))) for _, high in masses
    )
    return controls, cases


def as_one_count(pairs: Mapping[MarkerLaws, sp.Expr]) -> MarkerLaws | None:
    """The laws of the sum, if it is sufficient and stays in Katz's class."""
    growths = []
    for pair, copies in pairs.items():
        both = [parts_of(law) for law in pair]
        if any(parts.atoms or parts.densities or len(parts.runs) != 1 for parts in both):
            return None
        first, second = (parts.runs[0] for parts in both)
        if (
            any(not run.is_whole_katz or run.high != sp.oo for run in (first, second))
            or first.low != second.low
        ):
            return None
        (c0, d0), (c1, d1) = first.require_katz().growth, second.require_katz().growth
        growths.append((copies * c0, d0, copies * c1, d1))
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
