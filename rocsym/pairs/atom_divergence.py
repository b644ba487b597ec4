"""The K-L divergence of laws with atoms: that of the atoms plus that of the densities."""

from collections import defaultdict
from functools import partial

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, is_at_most, note
from rocsym.calculus.summation.sums import Span, TwoLaws, added, sum_over
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import K, Parts, gathered
from rocsym.pairs import densities as continuous


def unmatched() -> sp.Expr:
    return note("the first law has mass where the second has none", sp.oo)


def kl_of_parts(p: Parts, q: Parts, closed: bool) -> sp.Expr:
    if p.densities and not q.densities:
        return unmatched()
    total = attempt(by_linearity, p, q) if closed else None
    total = _over_atoms(p, q, closed) if total is None else total
    if total == sp.oo or not p.densities:
        return total
    (weight, own), (other_weight, other) = p.densities[0], q.densities[0]
    spread = continuous.kl(own, other, closed)
    return spread if spread == sp.oo else total + weight * (spread + safe.log(weight / other_weight))


def _over_atoms(p: Parts, q: Parts, closed: bool) -> sp.Expr:
    places = list(TwoLaws((p, q)).places(0))
    spans = [place for place in places if isinstance(place, Span)]
    masses = [(p.mass(place), q.mass(place)) for place in places if not isinstance(place, Span)]
    if any(own != 0 and other == 0 for own, other in masses):
        return unmatched()
    spans = [span for span in spans if span.runs_of(q) or is_at_most(span.first, span.last)]
    if not all(span.runs_of(q) for span in spans):
        return unmatched()
    terms = [added([own * safe.log(own / other) for own, other in masses if own != 0])]
    for span in spans:
        runs = span.runs_of(p), span.runs_of(q)
        own, other = (sp.Add(*(run.mass(K) for run in each)) for each in runs)
        remainder = partial(_remainder, [each[0] for each in runs])
        terms += [sum_over(run, safe.log(own / other), span, closed, remainder) for run in runs[0]]
    return note("the sum over the values", sp.Add(*terms))


def by_linearity(p: Parts, q: Parts) -> sp.Expr:
    """Where the log ratio of two runs is linear in the count, its mean is its value at the mean."""
    if len(p.runs) != 1 or len(q.runs) != 1:
        decline()
    (own,), (other,) = p.runs, q.runs
    carriers = {run.counts.carrier(K - run.shift) for run in (own, other)}
    if len(carriers) > 1 or not (other.holds(own.low) and is_at_most(own.high, other.high)):
        decline()

    def log_ratio(k: sp.Expr) -> sp.Expr:
        bases: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.One)
        total = safe.log(own.weight / other.weight)
        for run, side in ((own, 1), (other, -1)):
            for base, exponent in run.counts.powers(k - run.shift):
                if base == sp.E:
                    total += side * exponent
                else:
                    bases[sp.factor(exponent)] *= base**side
        return total + sp.Add(*(exponent * safe.log(base) for exponent, base in bases.items()))

    total = own.weight * log_ratio(own.shift + own.counts.mean)
    for point, _ in gathered((*p.atoms, *q.atoms)):
        first, second, counted = p.mass(point), q.mass(point), Parts(runs=(own,)).mass(point)
        if first != 0 and second == 0:
            return unmatched()
        total += (first and first * safe.log(first / second)) - (counted and counted * log_ratio(point))
    return note("the log ratio is linear in the count", total)


def _remainder(floors: list[Lattice], run: Lattice, mass: sp.Expr) -> sp.Expr:
    """By Cauchy-Schwarz, with |ln(f/g)| ≤ c (j + 1)² and E[(j + 1)⁴] ≤ 64 (1 + reach)⁴ for the run's count j.

    Each of f and g lies between 1 and the mass of one of the `floors`, whose steps are at least least/(j + 1).
    """
    growth = sp.S.Zero
    for each in floors:
        alpha, beta = each.counts.growth
        least = alpha if each.high == sp.oo else -beta
        powers = each.counts.powers(sp.S.Zero)
        first = safe.log(each.weight) + sp.Add(*(exponent * safe.log(base) for base, exponent in powers))
        growth += (1 + least + 1 / least - first) * (1 + abs(each.shift - run.shift)) ** 2
    beta = run.counts.growth[1]
    reach = run.counts.mean + (3 * beta / (1 - beta) if run.high == sp.oo else 0)
    return 8 * growth * (1 + reach) ** 2 * sp.sqrt(mass)
