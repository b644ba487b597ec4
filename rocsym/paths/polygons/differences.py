"""The AUC of two counts, P(Y > X) + P(Y = X)/2, where the law of Y - X is known.

That chance is linear in each law, so mixtures, zero-inflated and zero-truncated laws are taken part by part. The
difference of two Poisson counts has Skellam's law, whose tails are Marcum's functions. Against its own length-biased
version a count has the AUC (1 + G)/2, for its Gini index G.
"""

from itertools import product

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import decline, is_zero, note
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice
from rocsym.distributions.masses import PoissonMasses
from rocsym.distributions.parts import Parts
from rocsym.special import MarcumP, MarcumQ
from rocsym.summation.sums import added

_MOST_PAIRS, _MOST_CUT = 9, 2


def chance_to_outrank(lower: Parts, higher: Parts) -> sp.Expr:
    """The chance that a draw from the second law exceeds one from the first, with ties counting half."""
    if not 0 < len(lower.runs) * len(higher.runs) <= _MOST_PAIRS:
        decline()
    (low_runs, low_atoms), (high_runs, high_atoms) = map(_uncut, (lower, higher))
    found = [(x.weight * y.weight, *_of_two_counts(x, y)) for x, y in product(low_runs, high_runs)]
    singles = [
        mass * (other.beyond(value, upper) + other.mass(value) / 2)
        for atoms, other, upper in ((low_atoms, higher, True), (high_atoms, Parts(runs=low_runs), False))
        for value, mass in atoms
    ]
    total = sp.Add(*(weight * chance for weight, chance, _ in found), added(singles))
    return note(f"by {' and '.join(dict.fromkeys(name for *_, name in found))}, ", total)


def _uncut(law: Parts) -> tuple[tuple[Lattice, ...], list[tuple[sp.Expr, sp.Expr]]]:
    """Whole counts and single atoms. The first few values that were cut off a count are atoms of negative mass."""
    is_katz = all(run.katz and run.last == sp.oo and run.skipped in range(_MOST_CUT + 1) for run in law.runs)
    if law.densities or not is_katz or len(law.atoms) > MOST_WRITTEN_OUT:
        decline()
    runs = tuple(run.starting_at(run.shift) for run in law.runs)
    cut = (atom for run, own in zip(runs, law.runs, strict=True) for atom in run.first_atoms(own.skipped))
    return runs, [*law.atoms, *((value, -mass) for value, mass in cut)]


def _of_two_counts(lower: Lattice, higher: Lattice) -> tuple[sp.Expr, str]:
    """The chance, and the name of the reason."""
    x, y, lead = lower.require_katz(), higher.require_katz(), higher.shift - lower.shift
    are_poisson = isinstance(x, PoissonMasses) and isinstance(y, PoissonMasses) and lead.is_Integer
    if lead == 0 and (x == y or (are_poisson and is_zero(x.mean - y.mean))):
        return sp.S.Half, "the symmetry of equal counts"
    for own, other, side in ((x, y, 1), (y, x, -1)):
        if other == own.biased() and side * lead in (0, 1):
            # Without the shift by 1, what the AUC has over 1/2 shrinks by Katz's factor beta.
            chance = (1 + side * own.gini * (1 if lead else own.growth[1])) / 2
            return chance, "Ramasubban's formula for a count against its length-biased version"
    if not are_poisson:
        decline()
    a, b = (safe.power(2 * each.mean, sp.S.Half) for each in (x, y))
    # The chances that the difference, without the shifts, is at least 1 - lead and at least -lead.
    tails = (MarcumP(least, a, b) if least > 0 else MarcumQ(1 - least, b, a) for least in (1 - lead, -lead))
    return sp.Add(*tails) / 2, "Skellam's law of the difference of two Poisson counts"
