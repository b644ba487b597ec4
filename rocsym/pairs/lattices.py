"""Means of a function of the likelihood ratio over the whole numbers, for lattices and their mixtures.

Katz's masses go up in steps (α + βj)/(j + 1), which tend monotonically to β (Johnson, Kemp and Kotz, "Univariate
Discrete Distributions"). So the class is closed under exponential tilting, β decides whether a series converges, and
a geometric series bounds what is left of one that does. For other masses, the integral test decides.
"""

from collections import defaultdict
from functools import partial, reduce

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.asymptotics import Approach, ends
from rocsym.algebra.cases import (
    attempt,
    between,
    decline,
    is_at_most,
    is_positive,
    known,
    known_equal,
    note,
    sign,
)
from rocsym.algebra.powers import split_log
from rocsym.algebra.rational import factored
from rocsym.distributions.lattice import Lattice
from rocsym.distributions.parts import K, Parts, gathered
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.pairs.base import UNKNOWN_GROWTH
from rocsym.pairs.function import Monomial, RatioFunction
from rocsym.pairs.growth import Growth
from rocsym.summation.sums import Span, sum_over
from rocsym.symbolic.conditions import NONPOSITIVE
from rocsym.symbolic.discrete import Sum, Summand

_Lattices = list[list[Lattice]]
"""Those of the controls and those of the cases that have mass on a span."""


def by_tilting(controls: Parts, cases: Parts, term: Monomial) -> sp.Expr:
    """The sum over the atoms, where the log ratio of two lattices is linear in the count."""
    if len(controls.runs) != 1 or len(cases.runs) != 1 or term.n > 2:
        decline()
    (own,), (other,) = cases.runs, controls.runs
    if not (own.katz and other.katz) or own.katz.carrier(K - own.shift) != other.katz.carrier(
        K - other.shift
    ):
        decline()
    if not is_at_most(other.low, own.low):
        return (-1) ** term.n * by_tilting(cases, controls, Monomial(1 - term.s, term.n))
    if not own.is_whole_katz or not (other.holds(own.low) and is_at_most(own.high, other.high)):
        decline()

    def log_ratio(k: sp.Expr) -> sp.Expr:
        bases: dict[sp.Expr, sp.Expr] = defaultdict(lambda: sp.S.One)
        total = safe.log(own.weight / other.weight)
        for lattice, side in ((own, 1), (other, -1)):
            for base, exponent in lattice.require_katz().powers(k - lattice.shift):
                if base == sp.E:
                    total += side * exponent
                else:
                    bases[factored(exponent)] *= base**side
        return total + sp.Add(*(exponent * safe.log(base) for exponent, base in bases.items()))

    tilt, (alpha, beta) = term.s - 1, own.require_katz().growth
    total, mean, z = own.weight, own.require_katz().mean, sp.S.One
    if tilt != 0:
        # Each step grows by the factor z, and the masses add up to the first of them times this series.
        z = safe.power(safe.hold_awkward(factored(own.step(K) / other.step(K))), tilt)
        series = safe.exp(alpha * z) if beta == 0 else safe.power(1 - beta * z, factored(-alpha / beta))
        total = safe.power(own.mass(own.low), term.s) * safe.power(other.mass(own.low), -tilt) * series
        mean = alpha * z / (1 - beta * z)
    variance = log_ratio(K).diff(K) ** 2 * mean / (1 - beta * z) if term.n == 2 else 0
    total *= log_ratio(own.shift + mean) ** term.n + variance
    for point, _ in gathered((*cases.atoms, *controls.atoms)):
        first, second, counted = cases.mass(point), controls.mass(point), Parts(runs=(own,)).mass(point)
        total += first and second and first * term.function.per_mass(first / second)
        total -= counted and counted * safe.exp(tilt * log_ratio(point)) * log_ratio(point) ** term.n
    return note("the log ratio is linear in the count", total)


def _heaviest(lattices: list[Lattice]) -> Lattice:
    def heavier(one: Lattice, other: Lattice) -> Lattice:
        (alpha, beta), (other_alpha, other_beta) = one.require_katz().growth, other.require_katz().growth
        return other if (sign(other_beta - beta) or sign(other_alpha - alpha)) > 0 else one

    return reduce(heavier, lattices)


def series_diverges(own: Parts, other: Parts, growth: Growth | None) -> bool:
    """As `Pair.diverges`, for the first law. The log ratio grows like a polynomial, so only a power can diverge."""
    if not all(run.katz for law in (own, other) for run in law.runs):
        return any(_diverges_towards(end, own, other, growth) for end in ends(K, -sp.oo, sp.oo))
    endless = [[each for each in law.runs if each.high == sp.oo] for law in (own, other)]
    if not all(endless) or not is_positive((growth or decline(UNKNOWN_GROWTH)).power):
        return False
    assert growth is not None
    (alpha, beta), (other_alpha, other_beta) = (_heaviest(each).require_katz().growth for each in endless)
    if beta == 0 or other_beta == 0:
        return beta != 0
    if side := sign(1 - beta * safe.power(beta / other_beta, growth.power)):
        return side < 0
    # The terms are a power of k, since a mass is about βᵏ k^(α/β - 1).
    degree = (1 + growth.power) * (alpha / beta - 1) - growth.power * (other_alpha / other_beta - 1)
    return is_at_most(sp.S.NegativeOne, degree + growth.logs)


def _diverges_towards(end: Approach, own: Parts, other: Parts, growth: Growth | None) -> bool:
    """By the integral test. Where that cannot tell, the sum is left to show it."""
    mass, divisor = (
        sp.Add(*(run.mass(K) for run in law.runs if end.end in (run.low, run.high))) for law in (own, other)
    )
    if mass == 0 or divisor == 0 or (growth is None and not end.limit(mass / divisor).is_infinite):
        return False
    growth = growth or decline(UNKNOWN_GROWTH)
    with between(K, *sorted((sp.S.Zero, end.end))):
        statistic = split_log(mass / divisor) ** growth.logs
        return attempt(end.converges, mass * safe.power(mass / divisor, growth.power), statistic) is False


def over_span(f: RatioFunction, span: Span, lattices: _Lattices, closed: bool) -> sp.Expr:
    """One series for each of the cases' lattices, since each has its largest terms in a place of its own."""
    controls, cases = (sp.Add(*(each.mass(K) for each in law)) for law in lattices)
    factor, terms = f.per_mass(cases / controls), []
    is_katz = all(each.is_whole_katz for law in lattices for each in law)
    if closed:
        with between(K, span.first - sp.S.Half, span.last + sp.S.Half):
            factor = safe.replace(
                factor, {each: sp.expand_mul(split_log(*each.args)) for each in factor.atoms(sp.log)}
            )
    for own in lattices[CASES]:
        if closed or not factor.has(K):
            terms.append(sum_over(own, factor, span, closed))
            continue
        bounds = partial(_rests, own=own, span=span) if is_katz else _rests_if_bounded
        rests = [rest for group in Group for rest in bounds(f.end(group).growth, group, lattices)]
        below, above = (sp.oo if sp.oo in each else sp.Add(*each) for each in zip(*rests, strict=True))
        summand = Summand(own.mass(K) * factor, below, above, own.centre)
        terms.append(Sum(summand, (K, span.first, span.last)))
    return sp.Add(*terms)


def _rests_if_bounded(growth: Growth | None, group: Group, lattices: _Lattices) -> list[tuple[sp.Expr, ...]]:
    """Like `_rests`, for any masses. Without these bounds, the sum finds one from the form of its terms."""
    if growth is None or growth.logs > 0 or not known(growth.power, NONPOSITIVE):
        return [(sp.oo, sp.oo)]
    return [
        tuple(each.most_beyond(K, upper, growth.scale.__mul__) for upper in (False, True))
        for each in lattices[group]
    ]


def _rests(
    growth: Growth | None, group: Group, lattices: _Lattices, own: Lattice, span: Span
) -> list[tuple[sp.Expr, sp.Expr]]:
    """Bounds on the terms below `K` and above it, of those in which this group has the greater mass."""
    if growth is None or (is_positive(growth.power) and span.last != sp.oo):
        return [(sp.oo, sp.oo)] if span.last != sp.oo else decline(UNKNOWN_GROWTH)
    grows = is_positive(growth.power)
    is_own = not grows if group == CASES else is_at_most(growth.power, sp.S.NegativeOne)
    found = []
    for each in [own] if is_own else lattices[group]:
        j, beta = K - each.shift, each.require_katz().growth[1]
        size = growth.scale * (_log_ratio_bound(lattices, each) * (j + 1) ** 2) ** growth.logs
        step = sp.Max(each.step(K), beta, evaluate=False)
        below = sp.oo if grows else each.most_beyond(K, False, size.__mul__)
        if grows:
            other = _heaviest(lattices[group.other])
            size *= safe.power(len(lattices[group]) * each.mass(K) / other.mass(K), growth.power)
            step *= safe.power(_greatest_quotient(each, other), growth.power)
        step *= ((j + 2) / (j + 1)) ** (2 * growth.logs)
        # There is no finite bound until the steps are below 1.
        found.append((below, size * each.mass(K) * step / sp.Max(1 - step, 0, evaluate=False)))
    return found


def _greatest_quotient(own: Lattice, other: Lattice) -> sp.Expr:
    """Of the steps of two endless lattices, from `K` on."""
    (alpha, beta), (other_alpha, other_beta) = own.require_katz().growth, other.require_katz().growth
    if other_beta != 0:
        return sp.Max(own.step(K), beta, evaluate=False) / sp.Min(other.step(K), other_beta, evaluate=False)
    if not known_equal(beta, 0):
        decline(UNKNOWN_GROWTH)
    return sp.Max(own.step(K) / other.step(K), alpha / other_alpha, evaluate=False)


def _log_ratio_bound(lattices: _Lattices, own: Lattice) -> sp.Expr:
    """A c for which 1 + |ln t| ≤ c (j + 1)² at the count j of one lattice.

    Each law's mass lies between 1 and that of its first lattice, whose steps are at least least/(j + 1).
    """
    total = sp.S.One
    for each in (lattices[CONTROLS][0], lattices[CASES][0]):
        alpha, beta = each.require_katz().growth
        least = alpha if each.counts.top == sp.oo else -beta
        powers = each.require_katz().powers(sp.S.Zero)
        first = safe.log(each.weight) + sp.Add(*(exponent * safe.log(base) for base, exponent in powers))
        total += (1 + least + 1 / least - first) * (1 + abs(each.shift - own.shift)) ** 2
    return total
