"""The largest or the smallest of independent readings.

The maximum is at most x if every reading is, so its distribution function is the product of theirs. For the minimum
the upper tails multiply (David and Nagaraja, Order Statistics, section 2.1). An atom is a jump of that product, which
counts ties rightly, and the density is its slope between the jumps.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NoReturn, cast

import sympy as sp

from rocsym.algebra import safe
from rocsym.algebra.cases import (
    assume,
    attempt,
    between,
    is_at_most,
    is_positive,
    known_equal,
    note,
    remembered,
    sign,
)
from rocsym.algebra.facts import Facts
from rocsym.algebra.powers import real_power
from rocsym.algebra.substitution import Values, may_meet
from rocsym.algebra.tidy import tidy
from rocsym.algebra.variables import X
from rocsym.calculus.trends import is_monotone, trend
from rocsym.constructions.recoding import censored
from rocsym.constructions.tail_products import Powers, collected
from rocsym.constructions.truncation import Range, require_one_marker, total
from rocsym.distributions.base import Array, Continuous, Distribution, Drawing, Law
from rocsym.distributions.families.discrete import COUNT
from rocsym.distributions.lattice import K, Lattice, first_whole
from rocsym.distributions.parts import Parts, by_value, gathered, parts_of
from rocsym.distributions.pieces import Piece, overlaps
from rocsym.distributions.sample import MOST_PIECES, Categorical, Listed
from rocsym.errors import DerivationError, ParameterError
from rocsym.groups import CONTROLS
from rocsym.ratios.stretches import ratio_stretches
from rocsym.result.recipe import substituted
from rocsym.summation.sums import Span, TwoLaws
from rocsym.symbolic.conditions import POSITIVE, ZERO, Condition, Conditions, Signs, merged
from rocsym.symbolic.text import to_text

MOST_JUMPS = 100
_MOST_BITS_IN_A_COUNT, _MOST_BITS_IN_ALL = 10_000, 10**9

Readings = tuple[tuple[Distribution, sp.Expr], ...]
"""Laws, each with the number of times that it is read."""


@dataclass(frozen=True, repr=False)
class Extreme(Distribution):
    """The minimum of the readings if `upper`, for then their upper tails multiply, and else the maximum.

    `given` are the conditions but for that of some reading at all, which a larger pool may meet in another way.
    """

    readings: Readings
    upper: bool
    given: Conditions
    conditions: Conditions

    def sources(self) -> tuple[Distribution, ...]:
        return tuple(law for law, _ in self.readings)

    def _taken(self) -> Readings:
        """Without the laws that have 0 copies. Among densities on one support they do no harm, and need no case."""
        if all(copies.is_Integer for _, copies in self.readings):
            return self.readings
        smooth = [law for law, _ in self.readings if isinstance(law, Continuous)]
        supports = {tuple((piece.low, piece.high) for piece in law.pieces()) for law in smooth}
        if len(smooth) == len(self.readings) and len(supports) == 1:
            return self.readings
        return tuple((law, copies) for law, copies in self.readings if is_positive(copies))

    def _powers(self) -> Powers:
        return Powers(tuple(safe.hold_awkward(copies) for _, copies in self._taken()))

    def beyond(self, point: sp.Expr, upper: bool, inclusive: bool) -> sp.Expr:
        if upper != self.upper:
            return 1 - self.beyond(point, self.upper, not inclusive)
        return self._powers().product(law.beyond(point, upper, inclusive) for law, _ in self._taken())

    def mass_at(self, point: sp.Expr) -> sp.Expr:
        point = safe.release(point)
        if not any(law.mass_at(point) for law, _ in self._taken()):
            return sp.S.Zero
        return self.beyond(point, self.upper, inclusive=True) - self.beyond(
            point, self.upper, inclusive=False
        )

    def density_at(self, point: sp.Expr) -> sp.Expr:
        if (mass := self.mass_at(point)) or not self.has_density:
            return mass
        laws = [law for law, _ in self._taken()]
        tails = [law.tail_at(point, self.upper) for law in laws]
        densities = [sp.S.Zero if law.mass_at(point) else law.density_at(point) for law in laws]
        return self._powers().slope(densities, tails) if any(densities) else sp.S.Zero

    def quantile_at(self, p: sp.Expr) -> sp.Expr:
        (law, copies), *others = taken = self._taken()
        if known_equal(p, 0) or known_equal(p, 1):
            return (min if self.upper else max)((law.quantile_at(p) for law, _ in taken), key=by_value)
        if not others:
            return law.quantile_at(
                1 - real_power(1 - p, 1 / copies) if self.upper else real_power(p, 1 / copies)
            )
        if self.has_density and not p.free_symbols | self.free_symbols:
            # Between two whole numbers, the density has fewer jumps.
            top = first_whole(lambda k: is_at_most(p, self.cdf_at(k)), -sp.oo, sp.oo)
            near = tuple((censored(law, top - 1, top), copies) for law, copies in taken)
            return Distribution.quantile_at(replace(self, readings=near), p)
        return super().quantile_at(p)

    def _densities(self) -> tuple[tuple[sp.Expr, Continuous], ...]:
        return tuple(each for law, _ in self._taken() for each in law.parts().densities)

    def _reach(self) -> Range:
        """The values that it can take: a maximum is no less than the greatest of the lower ends."""
        ends = [law.parts().locate(sp.S.Zero, self.upper)[0] for law, _ in self._taken()]
        return Range(-sp.oo, min(ends, key=by_value)) if self.upper else Range(max(ends, key=by_value), sp.oo)

    @remembered
    def _jumps(self) -> Parts:
        """The atoms of the readings that are within reach, with their new masses."""
        laws, name = [parts_of(law) for law, _ in self._taken()], "T" if self.upper else "C"
        powers = (
            sp.Function(f"{name}_{place}")(X) ** copies for place, (_, copies) in enumerate(self.readings, 1)
        )
        kind = "upper tails" if self.upper else "distribution functions"
        note(f"the {kind} of independent readings multiply", sp.Mul(*powers), sp.Function(name)(X))
        steps = Parts.mixed((sp.S.One, self._reach().of(replace(law, densities=()), ())) for law in laws)
        beside = Parts(densities=self._densities())
        points, runs = [], []
        for place in TwoLaws((steps, beside)).places(CONTROLS):
            if not isinstance(place, Span):
                points.append(place)
            elif run := self._lattice(place, steps.runs[0].centre):
                runs.append(run)
            elif (count := place.last - place.first + 1).is_Integer and count <= MOST_JUMPS:
                points += [place.first + step for step in range(count)]
            else:
                self._refuse_jumps()
        if beside.densities and len(points) > MOST_JUMPS:
            self._refuse_jumps()
        atoms = ((point, self.mass_at(point)) for point in points)
        return Parts(gathered(atom for atom in atoms if atom[1] != 0), tuple(runs))

    def _refuse_jumps(self) -> NoReturn:
        raise DerivationError(
            f"the density of {self} may jump at more than {MOST_JUMPS} atoms, which is the limit; "
            "censor or bin the readings"
        )

    def _lattice(self, span: Span, centre: sp.Expr) -> Lattice | None:
        """The atoms on a run of whole numbers, unless a density lies between them."""
        laws = [law.parts() for law, _ in self._taken()]
        sides = [[TwoLaws((law, law), upper).rates_on(span)[0] for law in laws] for upper in (False, True)]
        if any(each.spread.has(K) for each in sides[0]):
            return None
        powers = self._powers()
        with between(K, span.first - sp.S.Half, span.last + sp.S.Half):
            inner = sides[self.upper]
            through = [tidy(each.beyond + each.mass) for each in inner]
            mass = collected(powers.product(through) - powers.product(each.beyond for each in inner), K)
            if mass.is_Add:
                mass = powers.difference(zip(through, (each.mass for each in inner), strict=True))
            tails = [each.beyond + each.mass for each in sides[0]], [each.beyond for each in sides[1]]
            near = powers.product(tails[self.upper])
            far = powers.difference((sp.S.One, each) for each in tails[not self.upper])
        up_to, above = (far, near) if self.upper else (near, far)
        before, after = self.beyond(span.first, False, False), self.beyond(span.last, True, False)
        return Lattice.of(
            mass, *span[1:], total=1 - before - after, tails=(up_to - before, above - after), centre=centre
        )

    @remembered
    def spread(self) -> list[Piece]:
        """The pieces between the jumps, in the law given that the extreme is no atom."""
        reach = self._reach()
        ends = [reach[self.upper], *(value for value, _ in self._jumps().atoms)]
        for _, law in self._densities():
            ends += [end for piece in law.pieces() for end in (piece.low, piece.high)]
        cuts = Parts(gathered((safe.hold_awkward(end), sp.S.One) for end in ends))
        pieces = (self._piece(low, high) for (low, _), (high, _) in pairwise(cuts.atoms[reach.rows(cuts)]))
        found = [piece for piece in pieces if piece]
        if found:  # With atoms taken out, these are 0 only after cancellation.
            found[0] = replace(found[0], below=sp.S.Zero)
            found[-1] = replace(found[-1], above=sp.S.Zero)
        return found

    def _piece(self, low: sp.Expr, high: sp.Expr) -> Piece | None:
        upper, near, rows = self.upper, safe.release(high if self.upper else low), []
        for parts in (law.parts() for law, _ in self._taken()):
            row = sp.Matrix([0, 1, 1, 1]) * parts.stepped_beyond(near, upper, inclusive=True)
            for weight, law in parts.densities:
                own = overlaps(law.pieces_with_tails(), low, high)[0][2]
                row += weight * sp.Matrix(
                    [own.density, own.tail(upper), *(own.tail_at(end, upper) for end in (low, high))]
                )
            rows.append(map(safe.hold_awkward, row))
        densities, *tails = zip(*rows, strict=True)
        if not any(densities):
            return None
        jumps, weight, powers = self._jumps(), self._weight(), self._powers()
        passed = safe.hold_awkward(jumps.stepped_beyond(near, upper, inclusive=True))
        ahead = safe.hold_awkward(jumps.stepped_beyond(near, not upper))
        with between(X, low, high):
            density = powers.slope(densities, tails[0]) / weight
            products = [collected(powers.product(each)) for each in tails]
        sides = (
            [(each - passed) / weight for each in products],
            [(1 - each - ahead) / weight for each in products],
        )
        (cdf, below, _), (sf, _, above) = sides[:: -1 if upper else 1]
        return Piece(low, high, density, cdf, sf, below, above)

    @remembered
    def parts(self) -> Parts:
        jumps = self._jumps()
        if not (self.has_density and self.spread()):
            return jumps
        return replace(
            jumps, densities=((safe.release(self._weight()), _BetweenAtoms(self, self.conditions)),)
        )

    def _weight(self) -> sp.Expr:
        weight = safe.hold_awkward(tidy(1 - total(self._jumps())))
        assume(weight, POSITIVE)
        return weight

    def trend_in(self, x: sp.Symbol) -> Signs:
        """It moves as each reading does, and outward with their number."""
        side = -1 if self.upper else 1
        found = ZERO.union(*(law.trend_in(x) | trend(side * copies, x) for law, copies in self.readings))
        return found if is_monotone(found) else super().trend_in(x)

    def draws(self, drawing: Drawing) -> Array:
        if any(drawing.is_many(copies) for _, copies in self.readings):
            return super().draws(drawing)
        way = ("minimum", sp.oo) if self.upper else ("maximum", -sp.oo)
        return drawing.combined([(law.draws, copies) for law, copies in self.readings], *way)

    def rebuilt(self, values: Values) -> Distribution:
        readings = substituted(self.readings, values)
        counted = (COUNT.read(copies, "copies").conditions for _, copies in readings)
        return _extreme(readings, self.upper, merged(*counted))

    def __repr__(self) -> str:
        def call(laws: Iterable[object], copies: sp.Expr) -> str:
            name = "min_of" if self.upper else "max_of"
            return f"{name}({', '.join(map(str, laws))}{f', copies={to_text(copies)}' * (copies != 1)})"

        laws, counts = zip(*self.readings, strict=True)
        if len(set(counts)) == 1:
            return call(laws, counts[0])
        return call((law if copies == 1 else call([law], copies) for law, copies in self.readings), sp.S.One)


@dataclass(frozen=True)
class _BetweenAtoms(Continuous):
    """The law of an extreme, given that it is no atom."""

    whole: Extreme
    conditions: Conditions

    def pieces(self) -> list[Piece]:
        return self.whole.spread()

    def rebuilt(self, values: Values) -> Continuous:
        return _BetweenAtoms(replace(self.whole, readings=substituted(self.whole.readings, values)), ())


class ExtremeDensity(Continuous, Extreme):
    readings: tuple[tuple[Continuous, sp.Expr], ...]

    @property
    def parent(self) -> Continuous:
        first, *others = {law.parent for law, _ in self.readings}
        return self if others else first

    def with_parent(self, parent: Continuous) -> Continuous:
        if self.parent == self:
            return parent
        readings = tuple((law.with_parent(parent), copies) for law, copies in self.readings)
        return replace(self, readings=readings)

    def trend_against(self, other: Continuous) -> int:
        """Against the maximum of n readings of F, the ratio is a sum of products of g/f, G/F and a power of F.

        If g/f rises then so does G/F (Shaked and Shanthikumar, Stochastic Orders, section 1.C).
        """
        is_alike = isinstance(other, ExtremeDensity) and other.upper == self.upper
        (common, count), *more = cast(ExtremeDensity, other).readings if is_alike else ((other, 1),)
        if more:
            return 0
        trends = {sign(sum(copies for _, copies in self.readings) - count) * (-1 if self.upper else 1)}
        for law, copies in self.readings:
            stretches = attempt(ratio_stretches, common, law) or []
            if len(stretches) != 1 or stretches[0].level.is_infinite:
                return 0
            trends.add(stretches[0].trend and stretches[0].trend * is_positive(copies))
        return sum(trends)

    def pieces(self) -> list[Piece]:
        return self.spread()


def _extreme(readings: Readings, upper: bool, conditions: Conditions) -> Distribution:
    pooled: dict[Distribution, sp.Expr] = {}
    for law, copies in readings:
        inner = law if isinstance(law, Extreme) and law.upper == upper else None
        conditions = merged(conditions, inner.given if inner else law.conditions)
        for each, times in inner.readings if inner else [(law, sp.S.One)]:
            pooled[each] = pooled.get(each, 0) + copies * times
    kept = tuple((law, copies) for law, copies in pooled.items() if copies != 0)
    count = sp.Add(*pooled.values())
    some = Condition(count.as_content_primitive()[1], POSITIVE)
    if not kept or not may_meet(some, Facts().given(conditions)):
        raise ParameterError("a maximum or a minimum needs at least one reading")
    if count == 1 and conditions == kept[0][0].conditions:
        return kept[0][0]
    if count.is_Integer and (table := _of_data(kept, upper)):
        return table
    kind = Extreme if any(law.has_atoms for law, _ in kept) else ExtremeDensity
    return kind(kept, upper, conditions, merged(conditions, [some]))


def _of_data(readings: Readings, upper: bool) -> Categorical | None:
    """Long samples are worked out in arrays, while the exact masses stay short enough."""
    tallies = [(law.tally, int(copies)) for law, copies in readings if isinstance(law, Listed) and law.tally]
    size = sum(len(tally) for tally, _ in tallies)
    if len(tallies) < len(readings) or size <= MOST_PIECES:
        return None
    from rocsym.distributions.sample_tally import extreme_tally  # loads NumPy

    bits = sum(copies * tally.total.bit_length() for tally, copies in tallies)
    is_short = bits <= min(_MOST_BITS_IN_A_COUNT, _MOST_BITS_IN_ALL / size)
    return Categorical.of_tally(extreme_tally(tallies, upper)) if is_short else None


def _read(name: str, laws: Sequence[Law], copies: object) -> Distribution:
    count = COUNT.read(copies, "copies")
    readings = tuple((require_one_marker(law, name), count.expr) for law in laws)
    return _extreme(readings, name == "min_of", count.conditions)


def max_of(*laws: Law, copies: object = 1) -> Distribution:
    """The law of the largest of independent readings, `copies` from each law.

    >>> import rocsym as rs
    >>> max_of(rs.Bernoulli(0.5), copies=3).pdf(1).expr
    7/8
    """
    return _read("max_of", laws, copies)


def min_of(*laws: Law, copies: object = 1) -> Distribution:
    """The law of the smallest of independent readings, `copies` from each law.

    >>> import rocsym as rs
    >>> min_of(rs.Exponential(1), rs.Exponential(2)).sf(1).expr
    exp(-3)
    """
    return _read("min_of", laws, copies)
