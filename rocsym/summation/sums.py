"""Sums over the atoms of one law of a pair, of a function of what both laws have at each atom.

The line is cut where a formula of either law changes. Single atoms are added up, and a long span of whole numbers is a
series in closed form, or else a `Sum` with bounds on what its tails can add.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import known_equal, note
from rocsym.algebra.reductions import reduced
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.series import closed_sum
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Lattice, floor
from rocsym.distributions.parts import K, Parts, compare
from rocsym.groups import Group
from rocsym.numeric import approximate
from rocsym.special import Probability
from rocsym.summation.rates import Gap, Rates, cuts_of, runs_after
from rocsym.summation.rows import TallyRows, rows_of_tally
from rocsym.symbolic.discrete import LongSum, Sum, Summand

_MOST_NODES = 400
_SLIGHT_COST = 100
_COST_IF_SMOOTH = 5000
_COST_OF_A_POWER_TAIL = 10**6
_SERIES = {(0, 0): "the exponential series", (1, 0): "the binomial series", (0, 1): "Bessel's series"}


Statistic = Callable[[Rates, Rates], sp.Expr]
Remainder = Callable[[sp.Expr, sp.Expr], sp.Expr]


class Span(NamedTuple):
    """The whole numbers after a cut, from `first` to `last`, on which each law has one formula."""

    cut: sp.Expr
    first: sp.Expr
    last: sp.Expr

    def runs_of(self, parts: Parts) -> list[Lattice]:
        return runs_after(self.cut, parts)


@dataclass(frozen=True)
class TwoLaws:
    """Two laws, with rates counted from above if `upper`, and else from below."""

    laws: tuple[Parts, Parts]
    upper: bool = True

    def rates_at(self, point: sp.Expr) -> list[Rates]:
        return [
            Rates(
                law.mass(point), law.stepped_beyond(point, self.upper), law.spread_beyond(point, self.upper)
            )
            for law in self.laws
        ]

    def rates_on(self, span: Span) -> list[Rates]:
        """Both laws' rates on a span, as formulas in `K`."""
        return [self._formulas(law, span) for law in self.laws]

    def _formulas(self, law: Parts, span: Span) -> Rates:
        gap = Gap.after(span.cut, law, self.upper)
        mass = sp.Add(*(run.mass(K) for run in gap.runs))
        stepped = gap.stepped + sp.Add(*(run.tail(K, self.upper) for run in gap.runs))
        return Rates(mass, stepped - (0 if self.upper else mass), safe.replace(gap.spread, {X: K}))

    def _cuts(self, own: Parts, more: Sequence[sp.Expr]) -> list[sp.Expr]:
        return cuts_of(*(self.laws if own.runs else [Parts(tuple(own.atoms))]), more=more)

    def is_in_rows(self, group: Group) -> bool:
        """Whether a law is a tally that is better summed in arrays."""
        tally, other = self.laws[group].tally, self.laws[group.other]
        # A short sum against a density may still come out as a fraction.
        return tally is not None and (len(tally) > _MOST_NODES or bool(other.runs)) and not other.free_symbols

    def is_better_summed(self, group: Group, closed: bool = False) -> bool:
        """Whether a law has no density, and the other is too wide, or has a density, to be summed instead.

        A `closed` sum holds the other's tails, so it matters more whether those are elementary.
        """
        own, other = self.laws[group], self.laws[group.other]
        if own.densities or self.is_in_rows(group.other):
            return False
        if own.tally or (other.densities and any(not run.has_at_most(MOST_WRITTEN_OUT) for run in own.runs)):
            return True
        if closed and own.runs and other.runs and _has_plain_tails(own) != _has_plain_tails(other):
            return _has_plain_tails(other)
        return _cost(other, own) > max(_SLIGHT_COST, _cost(own, other))

    def places(
        self, group: Group, beyond: sp.Expr | None = None, alone: Sequence[sp.Expr] = ()
    ) -> Iterator[sp.Expr | Span]:
        """Points and spans that hold every atom of one law, or those strictly beyond a threshold."""
        own, wholes = self.laws[group], (*self.laws[0].wholes, *self.laws[1].wholes)
        cuts = self._cuts(own, [*alone] if beyond is None else [*alone, beyond])
        side = 1 if self.upper else -1
        if beyond is not None:
            cuts = [cut for cut in cuts if side * compare(cut, beyond) >= 0]
        yield from (cut for cut in cuts if beyond is None or compare(cut, beyond))
        for left, right in pairwise(cuts) if own.runs else ():
            span = Span(left, floor(left, wholes) + 1, -floor(-right, tuple(-each for each in wholes)) - 1)
            if not span.runs_of(own) or known_equal(span.first, span.last + 1):
                continue
            if (count := span.last - span.first + 1).is_Integer and count <= MOST_WRITTEN_OUT:
                yield from (span.first + step for step in range(count))
            else:
                yield span

    def mean(
        self,
        group: Group,
        statistic: Statistic,
        closed: bool,
        beyond: sp.Expr | None = None,
        alone: Sequence[sp.Expr] = (),
        remainder: Remainder = lambda mass, factor: mass,
    ) -> sp.Expr:
        """The sum of mass times a statistic, over the atoms of one group.

        Unless the statistic lies in [0, 1], it needs a `remainder`: a bound on the terms that have some
        mass, given the latest value of the statistic.
        """
        if self.is_in_rows(group) and (total := self._mean_of_rows(group, statistic, beyond)) is not None:
            return total
        terms, singles = [], []
        # Spans go first, as they may decline.
        places = sorted(self.places(group, beyond, alone), key=lambda place: not isinstance(place, Span))
        while places:
            if isinstance(place := places.pop(0), Span):
                factor, running = statistic(*self.rates_on(place)), self._running(place)
                runs, end = place.runs_of(self.laws[group]), place.last + 1
                # A series is whole only with its last term, where the formula of the span may hold too.
                if (
                    closed
                    and end in {run.high for run in runs} & {*places} - {sp.oo}
                    and not factor.has(*running[::2])
                ):
                    term = sp.Add(*(run.mass(end) for run in runs)) * safe.replace(factor, {K: end})
                    if tidy(term - self.laws[group].mass(end) * statistic(*self.rates_at(end))) == 0:
                        place = place._replace(last=places.pop(places.index(end)))
                terms += [sum_over(run, factor, place, closed, remainder, running) for run in runs]
            elif (mass := self.laws[group].mass(place)) != 0:
                singles.append(mass * statistic(*self.rates_at(place)))
        return sp.Add(*terms, added(singles))

    def _mean_of_rows(self, group: Group, statistic: Statistic, beyond: sp.Expr | None) -> sp.Expr | None:
        """The mean over a tally, in arrays; None if the statistic has symbols of its own."""
        alone, stretches = rows_of_tally(self.laws, group, self.upper, beyond)
        factors = [sp.S(statistic(*rows.rates())) for rows in stretches]
        if not all(map(TallyRows.has_only_own_symbols, stretches, factors)):
            return None
        singles = [self.laws[group].mass(point) * statistic(*self.rates_at(point)) for point in alone]
        terms = list(map(TallyRows.mean, stretches, factors))
        if not any(isinstance(term, LongSum) for term in terms) or any(each.free_symbols for each in singles):
            return sp.Add(*terms, added(singles))
        count = len(alone) + sum(rows.last + 1 - rows.first for rows in stretches)
        return LongSum(f"sum of {count:,} terms", sp.Add, *terms, *singles)

    def _running(self, span: Span) -> list[sp.Expr]:
        """Each tail that is a special function, followed by its gain from one whole number to the next."""
        found = []
        for run in (run for law in self.laws for run in span.runs_of(law)):
            tail = run.counts.tail(K - run.shift, self.upper)
            if isinstance(tail, Probability | Sum | sp.Piecewise):
                found += [tail, run.counts.mass(K - run.shift) * (-1 if self.upper else 1)]
        return found


def _cost(law: Parts, other: Parts) -> float:
    """The cost of a sum over a law's runs: their standard deviations, unless the other's tails let it skip terms."""
    if law.free_symbols:
        return 0
    variances = (run.katz.mean / (1 - run.katz.growth[1]) for run in law.runs if run.katz)
    width = sum(math.sqrt(approximate(variance)) for variance in variances)
    width += _COST_OF_A_POWER_TAIL * any(run.divergent_ends(K**64) for run in law.runs if not run.katz)
    return min(width, _COST_IF_SMOOTH) if _has_plain_tails(other) else width


def _has_plain_tails(law: Parts) -> bool:
    return not any(run.tail(K, upper=True).has(Probability, Sum) for run in law.runs)


def added(terms: Sequence[sp.Expr]) -> sp.Expr:
    """The sum. One of numbers that is too long to read is folded, which also spares tidying it."""
    if any(term.free_symbols for term in terms):
        return sp.Add(*terms)
    nodes = (node for term in terms for node in sp.preorder_traversal(term))
    if next(islice(nodes, _MOST_NODES, None), None) is not None:
        return LongSum(f"sum of {len(terms):,} terms", sp.Add, *terms)
    return sp.Add(*(sp.expand_mul(term, deep=False) for term in terms))


def sum_over(
    run: Lattice,
    factor: sp.Expr,
    span: Span,
    closed: bool,
    remainder: Remainder = lambda mass, factor: mass,
    running: Sequence[sp.Expr] = (),
) -> sp.Expr:
    """The sum of the run's mass times a factor. `remainder` bounds any part of it, given that part's mass."""
    if not factor.has(K):
        return factor * (run.tail(span.first - 1, upper=True) - run.tail(span.last, upper=True))
    term = run.mass(K) * factor
    if closed:
        total = (
            closed_sum(reduced(term), K, *span[1:])
            if run.is_whole_katz
            else run.between(*span[1:]).sum(factor)
        )
        shapes = sorted((len(each.ap), len(each.bq)) for each in total.atoms(sp.hyper))
        plain = "the geometric series" if run.katz else "a series in closed form"
        name = _SERIES.get(shapes[-1], "a hypergeometric series") if shapes else plain
        return note(name, total, Sum(term, (K, *span[1:])), sentence=(f"by {name}, ",))
    bounds = (run.most_beyond(K, upper, lambda mass: remainder(mass, factor)) for upper in (False, True))
    return Sum(Summand(term, *bounds, run.centre, *running), (K, span.first, span.last))
