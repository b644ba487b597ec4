"""Sums over the atoms of one law of a pair, of a function of what both laws have at each atom."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice, pairwise
from typing import NamedTuple

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import attempt, decline, is_at_most, is_below, note
from rocsym.algebra.variables import X
from rocsym.distributions.atoms import K, Parts, compare, gathered
from rocsym.distributions.lattice import MOST_WRITTEN_OUT, Run, floor
from rocsym.distributions.pieces import piece_around
from rocsym.special import Probability
from rocsym.symbolic.discrete import LongSum, Sum, Summand

_MOST_NODES = 400


class Rates(NamedTuple):
    """What a law has at a point: its mass there, and beyond it that of its atoms and that of its density."""

    mass: sp.Expr
    stepped: sp.Expr
    spread: sp.Expr

    @property
    def beyond(self) -> sp.Expr:
        return self.stepped + self.spread


Statistic = Callable[[Rates, Rates], sp.Expr]
Remainder = Callable[[Run, sp.Expr], sp.Expr]


class Span(NamedTuple):
    """The whole numbers after a cut, from `first` to `last`, on which each law has one formula."""

    cut: sp.Expr
    first: sp.Expr
    last: sp.Expr

    def runs_of(self, parts: Parts) -> list[Run]:
        return [
            run
            for run in parts.runs
            if is_below(self.cut, run.high) and is_at_most(run.low, self.cut + 1 / sp.S(2))
        ]


@dataclass(frozen=True)
class Pair:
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
        """As formulas in `K`."""
        return [self._formulas(law, span) for law in self.laws]

    def _formulas(self, law: Parts, span: Span) -> Rates:
        runs = span.runs_of(law)
        mass = sp.Add(*(run.mass(K) for run in runs))
        others = replace(law, runs=tuple(run for run in law.runs if run not in runs))
        stepped = others.stepped_beyond(span.cut, self.upper, closed=not self.upper)
        stepped += sp.Add(*(run.tail(K, self.upper) for run in runs)) - (0 if self.upper else mass)
        spread = sp.S.Zero
        for weight, density in law.densities:
            piece = piece_around(density.pieces_with_tails(), lambda end: is_below(span.cut, end))
            spread += weight * safe.replace(piece.tail(self.upper), {X: K})
        return Rates(mass, stepped, spread)

    def _cuts(self, own: Parts, more: Sequence[sp.Expr]) -> list[sp.Expr]:
        points = [value for value, _ in own.atoms]
        for law in self.laws if own.runs else ():
            points += [value for value, _ in law.atoms]
            # The formula of a tail fails at the top of a run, so that point stands alone.
            points += [end for run in law.runs for end in (run.low - sp.S.Half, run.high)]
            for _, density in law.densities:
                points += [safe.release(end) for piece in density.pieces() for end in (piece.low, piece.high)]
        return [point for point, _ in gathered((point, sp.S.Zero) for point in (*points, *more))]

    def places(
        self, of: int, beyond: sp.Expr | None = None, alone: Sequence[sp.Expr] = ()
    ) -> Iterator[sp.Expr | Span]:
        """Points and spans that hold every atom of one law, or those strictly beyond a threshold."""
        own, wholes = self.laws[of], (*self.laws[0].wholes, *self.laws[1].wholes)
        cuts = self._cuts(own, [*alone] if beyond is None else [*alone, beyond])
        side = 1 if self.upper else -1
        if beyond is not None:
            cuts = [cut for cut in cuts if side * compare(cut, beyond) >= 0]
        yield from (cut for cut in cuts if beyond is None or compare(cut, beyond))
        for left, right in pairwise(cuts) if own.runs else ():
            span = Span(left, floor(left, wholes) + 1, -floor(-right, tuple(-each for each in wholes)) - 1)
            if not span.runs_of(own):
                continue
            if (count := span.last - span.first + 1).is_Integer and count <= MOST_WRITTEN_OUT:
                yield from (span.first + step for step in range(count))
            else:
                yield span

    def mean(
        self,
        of: int,
        statistic: Statistic,
        closed: bool,
        beyond: sp.Expr | None = None,
        alone: Sequence[sp.Expr] = (),
    ) -> sp.Expr:
        """The sum of mass times a statistic in [0, 1], over the atoms of the first law (0) or the second (1)."""
        terms, singles = [], []
        # Spans go first, as they may decline.
        for place in sorted(self.places(of, beyond, alone), key=lambda place: not isinstance(place, Span)):
            if isinstance(place, Span):
                factor, running = statistic(*self.rates_on(place)), self._running(place)
                terms += [
                    sum_over(run, factor, place, closed, running=running)
                    for run in place.runs_of(self.laws[of])
                ]
            elif (mass := self.laws[of].mass(place)) != 0:
                singles.append(mass * statistic(*self.rates_at(place)))
        return sp.Add(*terms, added(singles))

    def _running(self, span: Span) -> list[sp.Expr]:
        """Each tail that is a special function, followed by its gain from one whole number to the next."""
        found = []
        for run in (run for law in self.laws for run in span.runs_of(law)):
            if isinstance(tail := run.counts.tail(K - run.shift, self.upper), Probability):
                found += [tail, run.counts.mass(K - run.shift) * (-1 if self.upper else 1)]
        return found


def added(terms: Sequence[sp.Expr]) -> sp.Expr:
    """The sum. One of numbers that is too long to read is folded, which also spares tidying it."""
    if any(term.free_symbols for term in terms):
        return sp.Add(*terms)
    nodes = (node for term in terms for node in sp.preorder_traversal(term))
    if next(islice(nodes, _MOST_NODES, None), None) is not None:
        return LongSum(f"sum of {len(terms):,} terms", sp.Add, *terms)
    return sp.Add(*(sp.expand_mul(term, deep=False) for term in terms))


def sum_over(
    run: Run,
    factor: sp.Expr,
    span: Span,
    closed: bool,
    remainder: Remainder = lambda run, mass: mass,
    running: Sequence[sp.Expr] = (),
) -> sp.Expr:
    """The sum of the run's mass times a factor. `remainder` bounds any part of it, given that part's mass."""
    if not factor.has(K):
        return factor * (run.tail(span.first - 1, upper=True) - run.tail(span.last, upper=True))
    term = run.mass(K) * factor
    if closed:
        return attempt(_geometric, term, span) or decline()
    bounds = (run.most_beyond(K, upper, partial(remainder, run)) for upper in (False, True))
    return Sum(Summand(term, *bounds, run.shift + run.counts.mean, *running), (K, span.first, span.last))


def _geometric(term: sp.Expr, span: Span) -> sp.Expr:
    """For sums of polynomials times powers. Each ratio is a product of chances, and so below 1."""
    total, base = sp.S.Zero, sp.Dummy("r")
    for start, ratio, degree in _exponential_terms(term):
        for end, side in ((span.first, 1), (span.last + 1, -1)):
            if end != sp.oo:
                series = base**end / (1 - base)
                for _ in range(degree):
                    series = base * series.diff(base)
                total += side * start * safe.replace(series, {base: ratio})
    return note("geometric series", total, Sum(term, (K, span.first, span.last)))


def _exponential_terms(expr: sp.Expr) -> list[tuple[sp.Expr, sp.Expr, int]]:
    """The expression as a sum of start · ratio^k · k^degree."""
    one = sp.S.One
    if not expr.has(K) or expr == K:
        return [(one, one, 1) if expr == K else (expr, one, 0)]
    if expr.is_Add:
        return [term for arg in expr.args for term in _exponential_terms(arg)]
    base, exponent = expr.as_base_exp()
    if expr.is_Mul or exponent == 2:
        first, second = map(_exponential_terms, expr.as_two_terms() if expr.is_Mul else (base, base))
        return [(a * b, r * s, i + j) for a, r, i in first for b, s, j in second]
    if base.has(K) or not exponent.is_polynomial(K) or (slope := exponent.diff(K)).has(K):
        decline()
    return [(safe.power(base, safe.replace(exponent, {K: sp.S.Zero})), safe.power(base, slope), 0)]
