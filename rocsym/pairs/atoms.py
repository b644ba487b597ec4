"""Two laws of which one has atoms: a sum over the atoms that they share, plus an integral of their densities."""

from collections.abc import Iterator
from functools import cached_property, partial
from typing import TYPE_CHECKING

import sympy as sp
from flint import arb, ctx

from rocsym.algebra import safe
from rocsym.algebra.cases import Declined, about, attempt, explore, is_at_most, is_coarse, note, only_case
from rocsym.algebra.variables import X
from rocsym.calculus.integration.terms import linear
from rocsym.distributions.base import Continuous, Distribution, Law
from rocsym.distributions.lattice import MOST_WRITTEN_OUT
from rocsym.distributions.parts import Parts, parts_of, require_listable
from rocsym.distributions.sample import Listed
from rocsym.distributions.tallied import MOST_MADE_AT_ONCE
from rocsym.groups import CASES, CONTROLS, Group
from rocsym.pairs.base import Pair
from rocsym.pairs.densities import DensityPair
from rocsym.pairs.function import RATIO, Monomial, RatioFunction
from rocsym.pairs.growth import Growth
from rocsym.pairs.lattices import by_tilting, over_span, series_diverges
from rocsym.paths.base import Order, Path
from rocsym.paths.densities import ratio_path
from rocsym.paths.polygons.ranked import LongPolygon, SharedPolygon, SummedPolygon, TurningPolygon
from rocsym.paths.polygons.threshold import AtomPath, RankedPath
from rocsym.paths.unordered import unordered_path
from rocsym.ratios.atoms.ranking import TooManyRanked, ranking
from rocsym.ratios.atoms.shared import Shared
from rocsym.summation.balls import ball, charge, column
from rocsym.summation.sums import Span, TwoLaws, added
from rocsym.symbolic.discrete import Data, LongSum, Lookup

if TYPE_CHECKING:
    from rocsym.distributions.sample_tally import Tally

_MOST_RATIOS_WRITTEN_OUT = 40
_MOST_TERMS_IN_A_SYMBOL = 100
_COST_OF_AN_EXACT_TERM = 100
_RULE = "the sum over the values"


def without_shared_map(first: Law, second: Law) -> tuple[Law, Law, sp.Expr, int]:
    """The laws of which these are images under one monotone map, that map, and whether it rises."""
    if isinstance(first, Distribution) and isinstance(second, Distribution):
        (one, function, trend), (other, *same) = first.as_monotone_image(), second.as_monotone_image()
        if same == [function, trend]:
            return one, other, function, trend
        if (line := _line_to_counts(first, second)) is not None:
            return one, (second - line[0]) / line[1], function, trend
        if (line := _line_to_counts(second, first)) is not None:
            return (first - line[0]) / line[1], other, *same  # type: ignore[return-value]
    return first, second, X, 1


def _line_to_counts(spaced: Distribution, other: Distribution) -> tuple[sp.Expr, sp.Expr] | None:
    """The line that spaces one law's counts out, if undoing it leaves the other law with no such atoms."""
    if not spaced.parts().mapped or other.parts().mapped or other.parts().listed_if_short().runs:
        return None
    function = spaced.as_monotone_image()[1]
    return None if function == X else linear(function, X)


def long_polygon(controls: Parts, cases: Parts) -> LongPolygon | None:
    """The likelihood-ratio test, if there are numbers for the parameters and too many atoms to rank one by one."""
    if controls.free_symbols | cases.free_symbols:
        return None
    if shared := Shared.between(controls, cases):
        if len(shared.rows) > MOST_MADE_AT_ONCE:
            return SharedPolygon(shared)
        controls, cases = shared.lumped()
    # Masses of single runs are multiples of each other, and those of mixtures are far slower to compare.
    is_plain = max(len(controls.runs), len(cases.runs)) < 2
    try:
        ranking(controls, cases, MOST_MADE_AT_ONCE if is_plain else MOST_WRITTEN_OUT)
    except TooManyRanked:
        return attempt(TurningPolygon.of, controls, cases) or SummedPolygon((controls, cases))
    except Declined:
        return SummedPolygon((controls, cases))
    return None


class AtomPair(Pair[Distribution]):
    def path(self, order: Order) -> Path:
        if (
            order == Order.RATIO
            and is_coarse()
            and (unordered := unordered_path([(self.controls, self.cases)]))
        ):
            return unordered
        if self._densities and not any(law.atoms or law.runs for law in self._parts):
            return self._densities.path(order)  # the atoms belong to other values of the symbols
        function, trend = without_shared_map(self.controls, self.cases)[2:]
        if order != Order.RATIO:
            return AtomPath(*self._parts, (order == Order.HIGHER) == (trend > 0), function, trend)
        if self._densities:
            return ratio_path(*self._parts)
        return long_polygon(*self._parts) or RankedPath.of(ranking(*self._parts))

    def densities(self) -> tuple[Continuous, ...]:
        has_both = self.controls.has_density and self.cases.has_density
        return self._densities.densities() if has_both and self._densities else ()

    @cached_property
    def _parts(self) -> tuple[Parts, Parts]:
        controls, cases, _, _ = without_shared_map(self.controls, self.cases)
        return parts_of(controls), parts_of(cases)

    @cached_property
    def _densities(self) -> DensityPair | None:
        laws = [law for parts in self._parts for _, law in parts.densities]
        return DensityPair(laws[0], laws[1]) if len(laws) == 2 else None

    @cached_property
    def _shared_rows(self) -> Shared | None:
        return Shared.between(*self._parts)

    @property
    def _is_apart(self) -> bool:
        """Whether one is a list of values and the other has no atoms, so that the values need not be sorted."""
        laws = self.controls, self.cases
        return any(
            isinstance(a, Listed) and not b.has_atoms and b.parts().densities for a, b in (laws, laws[::-1])
        )

    def unshared(self, group: Group) -> Iterator[sp.Expr]:
        if self._is_apart or self._shared_rows:
            yield sp.S.One if self._is_apart else self._shared_rows.alone(group)  # type: ignore[union-attr]
            return
        own, other = self._parts[group], self._parts[group.other]
        for weight, _ in own.densities:
            yield from (
                (weight * each for each in self._densities.unshared(group)) if self._densities else [weight]
            )
        for place in TwoLaws(self._parts).places(group):
            if not isinstance(place, Span):
                yield own.mass(place) if other.mass(place) == 0 else sp.S.Zero
            elif not place.runs_of(other) and is_at_most(place.first, place.last):
                yield from (
                    run.tail(place.first - 1, True) - run.tail(place.last, True) for run in place.runs_of(own)
                )

    def diverges(self, group: Group, growth: Growth | None) -> bool:
        if self._is_apart or series_diverges(self._parts[group], self._parts[group.other], growth):
            return not self._is_apart
        return self._densities is not None and self._densities.diverges(group, growth)

    def _moment(self, term: Monomial) -> sp.Expr:
        total = None if self._is_apart else attempt(by_tilting, *self._parts, term)
        return super()._moment(term) if total is None else total + self._over_densities(term.function, True)

    def _integrate(self, f: RatioFunction, closed: bool) -> sp.Expr:
        if self._is_apart:
            return sp.S.Zero
        if self._shared_rows and (table := self._as_table(f, len(self._shared_rows.rows))):
            return table
        if self._shared_rows:
            return note(_RULE, self._shared_rows.total(lambda q, p: p * f.per_mass(p / q)))
        series, singles = [], []
        for place in TwoLaws(self._parts).places(CASES):
            if not isinstance(place, Span):
                controls, cases = (law.mass(place) for law in self._parts)
                singles += [cases * f.per_mass(cases / controls)] if controls != 0 and cases != 0 else []
            elif place.runs_of(self._parts[CONTROLS]):
                series.append(over_span(f, place, [place.runs_of(law) for law in self._parts], closed))
        return note(_RULE, sp.Add(*series, added(singles), self._over_densities(f, closed)))

    def _as_table(self, f: RatioFunction, count: int) -> sp.Expr | None:
        """A long sum in which f has one symbol, such as an order. It is worked out once that has a value."""
        symbols, of_laws = f.expr.free_symbols - {RATIO}, self.controls.free_symbols | self.cases.free_symbols
        if count <= _MOST_TERMS_IN_A_SYMBOL or len(symbols) != 1 or of_laws:
            return None
        return Lookup(
            Data(f"sum of {count:,} terms", _sum_at, self.controls, self.cases, f.expr, *symbols), *symbols
        )

    def _over_densities(self, f: RatioFunction, closed: bool) -> sp.Expr:
        if self._densities is None:
            return sp.S.Zero
        controls, cases = (parts.densities[0][0] for parts in self._parts)
        with about(sp.Symbol("continuous part")):
            return self._densities.weighted_mean(f, (controls, cases), closed)


class TallyPair(AtomPair):
    """Two laws on finitely many fractions, such as samples, in whole-number arithmetic on arrays."""

    @property
    def _tallies(self) -> "tuple[Tally, Tally]":
        assert self.controls.tally and self.cases.tally
        return self.controls.tally, self.cases.tally

    def path(self, order: Order) -> Path:
        from rocsym.paths.polygons.tallies import TallyPolygon  # loads NumPy

        return TallyPolygon(*self._tallies, order)

    @cached_property
    def _ratios(self) -> "tuple[Tally, Tally]":
        from rocsym.ratios.atoms.tallies import ratio_tallies  # loads NumPy

        return ratio_tallies(*self._tallies)

    @cached_property
    def _has_lattices(self) -> bool:
        """Whether formulas may spare the arrays."""
        is_named = not any(isinstance(law, Listed) for law in (self.controls, self.cases))
        return is_named and all(parts.runs for parts in self._parts)

    def unshared(self, group: Group) -> Iterator[sp.Expr]:
        if self._has_lattices:
            yield from super().unshared(group)
        elif (ratios := self._ratios[group]).value(-group) == (sp.oo if group == CASES else 0):
            yield ratios.share(ratios.counts[-group])

    def diverges(self, group: Group, growth: Growth | None) -> bool:
        return False

    def _moment(self, term: Monomial) -> sp.Expr:
        return super()._moment(term) if self._has_lattices else self._integrate(term.function, True)

    def _integrate(self, f: RatioFunction, closed: bool) -> sp.Expr:
        ratios = self._ratios[CASES]
        count = len(ratios) - (ratios.value(-1) == sp.oo)
        if count > _MOST_RATIOS_WRITTEN_OUT and f.expr.free_symbols <= {RATIO}:
            return LongSum(f"sum of {count:,} terms", _mean_over, ratios, count, f.expr / RATIO)
        if table := self._as_table(f, count):
            return table
        require_listable(count)
        return note(
            _RULE, sp.Add(*(mass * f.per_mass(ratio) for ratio, mass in ratios.atoms() if ratio != sp.oo))
        )


def _sum_at(
    controls: Distribution, cases: Distribution, f: sp.Expr, symbol: sp.Symbol, value: sp.Expr
) -> sp.Expr:
    function = RatioFunction(safe.replace(f, {symbol: safe.hold_awkward(value)}))

    def total() -> sp.Expr:
        pair = pair_of_one_marker(controls, cases)
        exact = attempt(pair.over_shared, function, closed=True)
        return pair.over_shared(function, closed=False) if exact is None else exact

    return explore(total, ())[0].value


def _mean_over(ratios: "Tally", count: int, formula: sp.Expr) -> arb:
    """The part of a formula's mean that comes from so many of the least ratios."""
    balls = [arb(each.numerator) / each.denominator for each in ratios.values[:count]]
    values = list(column(formula, {RATIO: balls}))
    for row, value in enumerate(values):
        if value.rel_accuracy_bits() < ctx.prec // 4:  # as at a jump, where only the exact ratio can decide
            charge(_COST_OF_AN_EXACT_TERM)
            values[row] = ball(only_case(partial(RatioFunction(formula).at, ratios.value(row))))
    return sum(times * value for times, value in zip(ratios.counts, values, strict=False)) / ratios.total


def pair_of_one_marker(controls: Distribution, cases: Distribution) -> Pair:
    if isinstance(controls, Continuous) and isinstance(cases, Continuous):
        return DensityPair(controls, cases)
    return TallyPair(controls, cases) if controls.tally and cases.tally else AtomPair(controls, cases)
