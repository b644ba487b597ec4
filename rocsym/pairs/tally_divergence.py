"""The K-L divergence of two tallies."""

import sympy as sp
from flint import arb

from rocsym.algebra import safe
from rocsym.algebra.cases import note
from rocsym.distributions.sample_tally import Tally
from rocsym.pairs.atom_divergence import unmatched
from rocsym.ratios.atoms.tallies import ratio_tallies
from rocsym.symbolic.discrete import LongSum

_MOST_LOGARITHMS = 40


def kl_of_tallies(p: Tally, q: Tally) -> sp.Expr:
    ratios = ratio_tallies(q, p)[1]
    if ratios.value(-1) == sp.oo:
        return unmatched()
    if len(ratios) > _MOST_LOGARITHMS:
        return LongSum(f"sum of {len(ratios):,} logarithms", _mean_log, ratios)
    return note(
        "the sum over the values", sp.Add(*(mass * safe.log(ratio) for ratio, mass in ratios.atoms()))
    )


def _mean_log(tally: Tally) -> arb:
    rows = zip(tally.values, tally.counts, strict=True)
    return (
        sum(count * (arb(value.numerator) / value.denominator).log() for value, count in rows) / tally.total
    )
